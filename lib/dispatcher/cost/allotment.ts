// What a task's next attempt may be, within the limits on attempts and on cost. It is pure.
import type { PastAttempts } from '../../model/attempts.js';
import { roundCost } from '../../model/cost.js';
import { costQuestion } from '../../views/cost-text.js';
import type { Candidate } from '../plan.js';
import type { Settings } from '../settings.js';
import { MOST } from '../start-limits.js';

type Allotment = Pick<Candidate, 'stuck' | 'isLastAttempt' | 'leftUsd'>;

/** `costUsd` is what counts towards the task's cap, and `stuck` the question that another limit has already raised. */
export function allotmentOf(
  { charged, unchanged, setback = '' }: Pick<PastAttempts, 'charged' | 'unchanged'> & { setback?: string },
  costUsd: number,
  stuck: string | null,
  { attempts, maxTaskCostUsd }: Pick<Settings, 'attempts' | 'maxTaskCostUsd'>,
): Allotment {
  const leftUsd = roundCost(maxTaskCostUsd - costUsd);
  const onCost = leftUsd > 0 ? null : costQuestion(costUsd, maxTaskCostUsd);
  return {
    stuck: onCost ? `${onCost} ${stuck ?? `Should it go on? ${setback}`}`.trim() : stuck,
    isLastAttempt: charged + 1 >= attempts || unchanged + 1 >= MOST.unchanged,
    leftUsd,
  };
}
