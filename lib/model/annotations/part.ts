import type { PartAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Lets the number and the depth of the parts that agents make be bounded, on every machine alike. */
const part: AnnotationKind<PartAnnotation> = {
  on: ['add'],
};

export default part;
