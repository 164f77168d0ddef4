import type { AttemptAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Counts an agent's run in the ledger, so that no restart resets the count. */
const attempt: AnnotationKind<AttemptAnnotation> = {
  on: ['note'],
};

export default attempt;
