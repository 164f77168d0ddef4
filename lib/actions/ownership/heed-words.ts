// Keeps work from being submitted or finished past a person's word. These are checks of admission, not rules.
import { refused } from '../../errors.js';
import type { Context } from '../../ledger/context.js';
import type { Written } from '../../ledger/transaction.js';
import type { Board } from '../../model/board.js';
import { isSameAgent } from '../../model/holder.js';
import type { Entry, Task } from '../../model/state.js';
import { unseenWords, wordsSinceClaim } from '../../model/steering.js';
import { lines } from '../../views/text.js';
import { wordText } from '../../views/word-text.js';
import { writtenTask } from '../task-write.js';

/**
 * For work under `run`, which then gives its agent the words. `begun` is the board on which a slow command began: what the
 * agent has heard since then is not in the work that the command has read.
 */
export function assertWordsSeen(board: Board, task: Task, verb: string, begun: Board = board): void {
  const words = unseenWords(board, task, begun);
  if (words.length === 0) return;
  const problem = `cannot ${verb} '${task.name}': its work has not seen what a person has said since`;
  throw refused('unseen-word', lines(problem, ...words.map((word) => wordText(board, word, task))), {
    data: { task: task.name },
    hint: 'act on it and end your turn; the run goes on from there',
  });
}

/** Nothing can interrupt a worker that claimed its task by hand, so it is shown what others have said when it ends the claim. */
export function showMissedWords(context: Context, written: Written): void {
  const { board, entries } = written;
  const { uid, name } = writtenTask(written);
  const { author, position } = entries[0] as Entry;
  const before = board.effectiveHistory(uid).filter((entry) => entry.position < position);
  const heard = before.flatMap(({ annotations }) => annotations?.heard?.words ?? []);
  for (const word of wordsSinceClaim(before)) {
    if (isSameAgent(word.author, author) || heard.includes(word.id)) continue;
    context.warn(
      lines(`check that the work on '${name}' heeds this, which came after your claim`, wordText(board, word, { uid })),
    );
  }
}
