import type { CommentsAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Holds no code: the ledger can never forget a line, and the one commented on may be a password. */
const comments: AnnotationKind<CommentsAnnotation> = {
  on: ['note'],
};

export default comments;
