// What a task's next attempt may be, within the limits on attempts and on cost. It is pure.
import type { PastAttempts } from '../../model/attempts.js';
import type { CapUse } from '../../model/task-cost.js';
import { costQuestion } from '../../views/cost-text.js';
import type { Candidate } from '../plan.js';
import type { Settings } from '../settings.js';
import { MOST } from '../start-limits.js';

type Allotment = Pick<Candidate, 'stuck' | 'isLastAttempt' | 'cap'>;

/** `stuck` is the question that another limit has already raised. */
export function allotmentOf(
  { charged, unchanged, setback = '' }: Pick<PastAttempts, 'charged' | 'unchanged'> & { setback?: string },
  { family, leftUsd, totalUsd }: CapUse,
  stuck: string | null,
  { attempts, maxTaskCostUsd }: Pick<Settings, 'attempts' | 'maxTaskCostUsd'>,
): Allotment {
  const onCost = leftUsd > 0 ? null : costQuestion(totalUsd, maxTaskCostUsd, family.length > 1);
  return {
    stuck: onCost ? `${onCost} ${stuck ?? `Should it go on? ${setback}`}`.trim() : stuck,
    isLastAttempt: charged + 1 >= attempts || unchanged + 1 >= MOST.unchanged,
    cap: { family, leftUsd },
  };
}
