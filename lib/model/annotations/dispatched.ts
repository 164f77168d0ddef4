import type { DispatchedAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Marks a claim that a dispatcher keeps. Its task is done only when it has landed. */
const dispatched: AnnotationKind<DispatchedAnnotation> = {
  on: ['claim', 'resume'],
};

export default dispatched;
