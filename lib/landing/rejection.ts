// A rejection with its comments on lines, from the request to the statements.
import { posix } from 'node:path';
import { requireText } from '../actions/task-write.js';
import { invalid } from '../errors.js';
import type { LineComment } from '../generated/types.js';
import type { Proposal } from '../ledger/compose.js';
import type { Context } from '../ledger/context.js';
import type { Board } from '../model/board.js';
import { placeOf, withComments } from '../model/line-comments.js';
import type { Submission, Task } from '../model/state.js';
import { commentedLines } from '../project/commented-lines.js';
import { listOf, oneLine, shortId } from '../views/text.js';
import { portableText } from '../workspace/portable.js';
import { noteStatement, returnStatement } from './statements.js';

/** The comments as they are stored. */
export function checkComments({ repository, home }: Context, comments: LineComment[] = []): LineComment[] {
  const portable = (text: string): string => portableText(repository, home, text);
  return comments.map(({ file, line, side, text }) => {
    if (line !== null && !(Number.isSafeInteger(line) && line > 0))
      throw invalid('invalid-field', "a comment's line must be a whole number from 1", { data: { field: 'line' } });
    return {
      file: posix.normalize(portable(requireText("a comment's file", file))),
      line,
      ...(side === 'old' && { side }),
      text: portable(requireText("a comment's text", text)),
    };
  });
}

/** The note has all in words, for a program that knows no annotations, whose brief would not show a redirect's reason. */
export function rejectionStatements(board: Board, task: Task, reason: string, items: LineComment[]): Proposal[] {
  const { id, commit } = task.submission as Submission;
  const words = `Rejected commit ${shortId(commit)}: ${withComments(reason, items)}`;
  return [
    noteStatement(task, words, items.length > 0 ? { comments: { submission: id, items } } : undefined),
    returnStatement(board, task, reason, { why: 'rejected', evidence: null }),
  ];
}

/** A comment on a line that cannot be found is kept all the same, since its words may be right. */
export async function warnOfUnknownLines(
  context: Context,
  submission: { base: string; commit: string },
  comments: LineComment[],
): Promise<void> {
  const found = await commentedLines(context.repository.git, submission, comments).catch(() => []);
  const places = found.filter(({ line, code }) => line !== null && code === null).map(placeOf);
  if (places.length === 0) return;
  context.warn(
    `no line ${oneLine(listOf(places))} was found in commit ${shortId(submission.commit)}, so the worker gets those words without code`,
  );
}
