import type { PinnedAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Keeps a sync from merging an edit that was made with `--expect-revision`. */
const pinned: AnnotationKind<PinnedAnnotation> = {
  on: ['edit'],
};

export default pinned;
