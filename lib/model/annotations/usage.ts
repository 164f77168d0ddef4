import type { UsageAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';
import { sumOfCosts } from '../cost.js';
import { endOf, usageOrder } from '../usage.js';

/** Records one start of an agent, and adds its cost to the task's. */
const usage: AnnotationKind<UsageAnnotation> = {
  on: ['note'],
  fold(used, { board, entry, task }) {
    task.costUsd = sumOfCosts([task.costUsd, used.costUsd]) ?? undefined;
    board.index('usage', usageOrder(endOf(used, entry.time)), entry.position);
  },
};

export default usage;
