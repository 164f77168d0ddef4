import type { FoundAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Links a follow-up to the task that led to it. */
const found: AnnotationKind<FoundAnnotation> = {
  on: ['note'],
  fold({ during }, { board, task }) {
    if (board.task(during)) task.foundDuring = during;
  },
};

export default found;
