// Who made a submission's work: a person, an agent, or an agent under `run`.
import { presentLife } from './attempts.js';
import type { Board } from './board.js';
import type { EntryOf, Task } from './state.js';

/** `run` is also an agent's work. */
export type Maker = 'person' | 'agent' | 'run';

/** A person who claims a task and submits it vouches for all of it, whoever began it. */
export function makerOf(board: Board, { uid, submission }: Task): Maker {
  const submitted = submission && (board.entry(submission.id) as EntryOf<'yield'>);
  if (!submitted) return 'person';
  if (board.entry(submitted.preconditions.claim)?.annotations?.dispatched) return 'run';
  // Where a submission does not say, its session does: a coding agent has one, and a person's shell has none.
  const isAgent = submitted.annotations?.submission?.byAgent ?? submitted.author.session !== null;
  if (!isAgent) return 'person';
  // An agent that `run` started may have given its claim up and made another.
  const earlier = board.effectiveHistory(uid).filter(({ position }) => position < submitted.position);
  return presentLife(earlier).some(({ annotations }) => annotations?.dispatched) ? 'run' : 'agent';
}
