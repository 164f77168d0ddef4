import type { ResolvesAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Says which conflicts are settled, as a decision to keep a value changes nothing else. */
const resolves: AnnotationKind<ResolvesAnnotation> = {
  on: ['edit'],
};

export default resolves;
