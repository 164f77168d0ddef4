import type { DeferredAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Keeps a task out of the ready queue for a while. It can still be claimed by name. */
const deferred: AnnotationKind<DeferredAnnotation> = {
  on: ['note'],
  fold({ until }, { task }) {
    task.deferredUntil = until ?? undefined;
  },
};

export default deferred;
