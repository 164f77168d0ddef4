import type { AdviceAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Keeps an agent's verdict apart from approvals, which a program that knows nothing of persons would count. */
const advice: AnnotationKind<AdviceAnnotation> = {
  on: ['note'],
};

export default advice;
