import type { UsageAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';
import { sumOfCosts } from '../cost.js';

/** Records one start of an agent, and adds its cost to the task's. */
const usage: AnnotationKind<UsageAnnotation> = {
  on: ['note'],
  fold({ agent, costUsd }, { board, entry, task }) {
    task.costUsd = sumOfCosts([task.costUsd, costUsd]) ?? undefined;
    board.index('usage', encodeURIComponent(agent.toWellFormed()), entry.position);
  },
};

export default usage;
