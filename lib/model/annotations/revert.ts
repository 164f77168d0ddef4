import type { RevertAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Tells a later landing that the task's earlier commits are no longer on the target, and must be merged again. */
const revert: AnnotationKind<RevertAnnotation> = {
  on: ['reopen'],
};

export default revert;
