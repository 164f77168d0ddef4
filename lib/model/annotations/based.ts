import type { BasedAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Tells the target's commits from the task's own, even after the target has lost them. */
const based: AnnotationKind<BasedAnnotation> = {
  on: ['note'],
};

export default based;
