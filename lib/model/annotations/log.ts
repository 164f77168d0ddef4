import type { LogAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Tells `tail` whose words a shared report holds. */
const log: AnnotationKind<LogAnnotation> = {
  on: ['capture'],
};

export default log;
