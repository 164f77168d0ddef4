import type { ReturnedAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';
import { liveSubmission } from '../stage.js';

/** Ends a round. The task is a handoff to anyone, until a worker takes it up. */
const returned: AnnotationKind<ReturnedAnnotation> = {
  on: ['redirect', 'yield'],
  fold(value, { entry, task, before }) {
    if (!task.submission || !liveSubmission(before, value.submission)) return;
    task.submission.stage = 'returned';
    task.submission.ownership = entry.id;
  },
};

export default returned;
