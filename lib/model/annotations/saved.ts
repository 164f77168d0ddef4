import type { SavedAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Names the work from which another machine goes on, if this one vanishes. */
const saved: AnnotationKind<SavedAnnotation> = {
  on: ['renew', 'note'],
};

export default saved;
