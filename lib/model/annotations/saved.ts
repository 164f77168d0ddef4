import type { SavedAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Names a snapshot of unfinished work, from which another machine can go on if this one is lost. */
const saved: AnnotationKind<SavedAnnotation> = {
  on: ['renew', 'note'],
};

export default saved;
