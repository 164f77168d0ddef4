import type { StoppedAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Tells a task that was stopped from one that its worker blocked. The takeover that it marks stands for no work. */
const stopped: AnnotationKind<StoppedAnnotation> = {
  on: ['claim', 'block'],
  fold(_, { task }) {
    if (task.block) task.block.stopped = true;
  },
};

export default stopped;
