import type { ResolvesAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Names the conflicts that an edit settles. Without it, a decision to keep the present value would leave no trace. */
const resolves: AnnotationKind<ResolvesAnnotation> = {
  on: ['edit'],
};

export default resolves;
