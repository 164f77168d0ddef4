import type { HeldAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';
import { liveSubmission, MERGE_QUEUE, waitingStage } from '../stage.js';

/**
 * Puts a submission back to wait for a reviewer. It stands in place of `queued`, so that a program which does not know of
 * holds sees a handoff with no submission, and neither approves nor lands it.
 */
const held: AnnotationKind<HeldAnnotation> = {
  on: ['yield'],
  fold(value, { board, entry, task, before }) {
    const { submission } = task;
    if (!submission || !liveSubmission(before, value.submission) || task.handoff?.to !== MERGE_QUEUE) return;
    submission.ownership = entry.id;
    submission.gate = { ...value.gate, hold: entry.id };
    submission.stage = waitingStage(board, submission);
  },
};

export default held;
