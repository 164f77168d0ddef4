import type { StuckAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Marks a question as asked by `run` about a task that is stuck, and not by a worker. */
const stuck: AnnotationKind<StuckAnnotation> = {
  on: ['block'],
};

export default stuck;
