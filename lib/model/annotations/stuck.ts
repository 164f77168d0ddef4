import type { StuckAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Tells a dispatcher's question from a worker's. */
const stuck: AnnotationKind<StuckAnnotation> = {
  on: ['block'],
};

export default stuck;
