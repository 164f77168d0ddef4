import type { WordAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Tells what a person says to a task's worker from agents' notes and from our own bookkeeping. */
const word: AnnotationKind<WordAnnotation> = {
  on: ['note', 'edit'],
};

export default word;
