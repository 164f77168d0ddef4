import type { FlakyAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Links a pass to the failure that it did not repeat. */
const flaky: AnnotationKind<FlakyAnnotation> = {
  on: ['capture'],
};

export default flaky;
