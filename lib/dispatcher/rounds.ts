// The rounds within which a task's starts are counted.
import { pastAttemptsOf } from '../model/attempts.js';
import type { Board } from '../model/board.js';
import type { Task } from '../model/state.js';
import { isPersonsWord } from '../model/steering.js';
import type { Settings } from './settings.js';
import type { Round } from './start-limits.js';

/** A reopening by one of the run's own agents begins no new round, or an agent could have itself started for ever. */
export function workRound(board: Board, { uid }: Task, { workers, reviewers, escalate }: Settings): Round {
  const history = board.effectiveHistory(uid);
  const { charged, conflicts } = pastAttemptsOf(history);
  const agents = [...workers, ...reviewers, escalate].map((seat) => seat?.name);
  const answer = history.findLast(
    (entry) => isPersonsWord(entry) || (entry.type === 'reopen' && !agents.includes(entry.author.agent)),
  );
  return { id: answer?.id ?? uid, charged: charged + conflicts };
}

export function reviewRound({ uid, submission }: Task): Round {
  return { id: submission?.id ?? uid, charged: 0 };
}
