import { board, boardPage } from '../../actions/review/board.js';
import { invalid, isSystemError } from '../../errors.js';
import { replaceFile } from '../../files.js';
import { boardText } from '../../views/review-text.js';
import { defineCommand } from '../command.js';
import { text, wholeNumber } from '../flags.js';

export default defineCommand({
  group: 'Review',
  summary: 'Show what is claimed, waiting, blocked, ready and just finished',
  description:
    "With --html it writes one page that works offline, with filters, the dependency graph, each task's timeline and the text of plain reports.",
  flags: {
    html: text("Write the board as a web page to this file, or '-'"),
    limit: wholeNumber('Show at most this many tasks in each part (default 10, or 2000 in a page); 0 shows all'),
  },
  reads: 'the ledger, and with --html the plain reports',
  writes: 'nothing but the file that --html names',
  examples: ['git handoff board', 'git handoff board --html /tmp/board.html'],
  async run({ flags: { html, limit } }, invocation) {
    if (html === '-' && invocation.output.json) throw invalid('usage', "--json and '--html -' cannot be used together");
    const context = await invocation.connect();
    if (html === undefined) {
      const data = await board(context, { limit });
      return { data, text: boardText(data, context.now(), invocation.output.columns) };
    }
    const { page, ...data } = await boardPage(context, { limit });
    if (html === '-') return { data, text: Buffer.from(page) };
    try {
      replaceFile(html, page);
    } catch (cause) {
      if (!isSystemError(cause, 'ENOENT', 'ENOTDIR', 'EISDIR', 'EACCES')) throw cause;
      throw invalid('unwritable-file', `cannot write '${html}': ${cause.message}`, { data: { field: 'html' }, cause });
    }
    return { data: { ...data, html }, text: `Wrote the board to ${html}.` };
  },
});
