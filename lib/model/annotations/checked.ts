import type { CheckedAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Counts the checks of a goal in the ledger, so that no restart gives it more rounds. */
const checked: AnnotationKind<CheckedAnnotation> = {
  on: ['done', 'release', 'block'],
};

export default checked;
