import type { FlakyAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Links a run that passed on a retry to the run that failed before it. */
const flaky: AnnotationKind<FlakyAnnotation> = {
  on: ['capture'],
};

export default flaky;
