// The rounds within which a task's starts are counted.
import { pastAttemptsOf } from '../model/attempts.js';
import type { Board } from '../model/board.js';
import type { Task } from '../model/state.js';
import { wordsFor } from '../model/steering.js';
import type { Settings } from './settings.js';
import type { Round } from './start-limits.js';

/** A reopening by one of the run's own agents begins no new round, or an agent could have itself started for ever. */
export function workRound(board: Board, task: Task, { workers, reviewers, escalate }: Settings): Round {
  const history = board.effectiveHistory(task.uid);
  const { charged, conflicts } = pastAttemptsOf(history);
  const agents = [...workers, ...reviewers, escalate].map((seat) => seat?.name);
  const answer = history.findLast(({ type, author }) => type === 'reopen' && !agents.includes(author.agent));
  return { id: [task.uid, answer?.id, wordsFor(board, task).at(-1)?.id].join(), charged: charged + conflicts };
}

export function reviewRound({ uid, submission }: Task): Round {
  return { id: submission?.id ?? uid, charged: 0 };
}
