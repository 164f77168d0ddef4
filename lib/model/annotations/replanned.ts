import type { ReplannedAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Marks an edit as made by an import. A later import may replace such an edit, but never a person's. */
const replanned: AnnotationKind<ReplannedAnnotation> = {
  on: ['edit'],
};

export default replanned;
