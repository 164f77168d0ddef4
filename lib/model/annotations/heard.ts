import type { HeardAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Names the words by their ids, since a sync can put a word behind a note that was written without knowing of it. */
const heard: AnnotationKind<HeardAnnotation> = {
  on: ['note'],
};

export default heard;
