import type { ReplannedAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Tells an import's edit from a person's, which a later import must not undo. */
const replanned: AnnotationKind<ReplannedAnnotation> = {
  on: ['edit'],
};

export default replanned;
