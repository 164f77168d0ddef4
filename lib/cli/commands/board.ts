import { invalid, isSystemError } from '../../errors.js';
import { replaceFile } from '../../files.js';
import { board } from '../../reporting/board.js';
import { boardText } from '../../views/review-text.js';
import { defineCommand, type Outcome } from '../command.js';
import { atMostOne, text, toggle, wholeNumber } from '../flags.js';
import type { Invocation } from '../invocation.js';

export default defineCommand({
  group: 'Review',
  summary: 'Show what is claimed, waiting, blocked, ready and just finished',
  description:
    "With --html it writes one page that works offline, with the morning report, lists, a search, each goal's graph, each task's history and the text of plain reports. With --serve it runs until it is stopped, and its first line of output holds the address. Whoever has that address can answer, review and steer under your name.",
  flags: {
    html: text("Write the board as a web page to this file, or '-'"),
    serve: toggle('Serve a live board on this machine, from which to answer, review and steer'),
    port: wholeNumber('The port for --serve (default: the last one, or else any free one)'),
    limit: wholeNumber('Show at most this many tasks in each part (default 10, or 2000 in a page); 0 shows all'),
  },
  reads: 'the ledger, and with --html the plain reports',
  writes: 'the file that --html names; with --serve, what you do on the board, and a private note of its port',
  examples: ['git handoff board', 'git handoff board --serve', 'git handoff board --html /tmp/board.html'],
  async run({ flags: { html, limit, serve, port } }, invocation) {
    atMostOne({ '--serve': serve, '--html': html });
    if (port !== undefined && !serve) throw invalid('usage', '--port needs --serve');
    if (serve) return serveUntilStopped(invocation, port);
    if (html === '-' && invocation.output.json) throw invalid('usage', "--json and '--html -' cannot be used together");
    if (html === undefined) {
      const data = await invocation.perform('board', board, { limit });
      return { data, text: boardText(data, new Date(), invocation.output.columns) };
    }
    const { boardPage } = await import('../../web/export.js');
    const { page, ...data } = await boardPage(await invocation.connect(), { limit });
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

async function serveUntilStopped(invocation: Invocation, port: number | undefined): Promise<Outcome> {
  const { output } = invocation;
  const { serveBoard } = await import('../../web/server.js');
  const context = await invocation.connect();
  const onListening = (url: string): void => {
    output.line(output.json ? JSON.stringify({ ok: true, data: { url }, warnings: [] }) : url);
    if (!output.json) output.tell(`Open that address to answer and review as ${context.agent}. Ctrl-C stops.`);
  };
  await serveBoard(context, { port }, { signal: invocation.interruptions(undefined, 300), onListening });
  // The JSON reply was printed with the address, so no second one follows.
  output.json = false;
  return { data: {}, text: '' };
}
