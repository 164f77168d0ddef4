// Decides when `tail --follow` ends: once nothing more will be printed for a task until a person acts.
import type { Stage } from '../../generated/types.js';
import type { Task } from '../../model/state.js';

export interface Standing {
  state: Task['state'];
  stage: Stage | null;
  /** An agent or a command is running for it in this clone. */
  hasOpenLog: boolean;
  /** A lander or a living run holds it, here or elsewhere. */
  isHeldUnattended: boolean;
  /** Its run has a reviewer, whose approval would count. */
  expectsReviewer: boolean;
  isRunHere: boolean;
  /** The last run that held it was another machine's, which cannot be asked whether it goes on. */
  wasRunElsewhere: boolean;
  /** Since its last envelope, or the end of its last log here. */
  quietMs: number;
}

/** How long the step from one of a task's jobs to the next may take. */
const GAP_MS = { here: 1000, elsewhere: 30_000 };

export function isAtRest(standing: Standing): boolean {
  const { state, stage, quietMs } = standing;
  if (standing.hasOpenLog || standing.isHeldUnattended) return false;
  const needsPerson =
    !['open', 'waiting'].includes(state) ||
    stage === 'proposed' ||
    stage === 'pull-request' ||
    (stage === 'review' && !standing.expectsReviewer);
  if (needsPerson) return quietMs >= GAP_MS.here;
  return !standing.isRunHere && quietMs >= (standing.wasRunElsewhere ? GAP_MS.elsewhere : GAP_MS.here);
}
