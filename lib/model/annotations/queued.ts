import type { QueuedAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';
import { liveSubmission, MERGE_QUEUE, waitingStage } from '../stage.js';

/** Carries a submission, with its approvals, through a lander's taking it, keeping it and putting it back. */
const queued: AnnotationKind<QueuedAnnotation> = {
  on: ['resume', 'claim', 'renew', 'yield'],
  fold(value, { board, entry, task, before }) {
    const { submission } = task;
    const keeper = task.claim?.holder.agent ?? task.handoff?.to;
    if (!submission || !liveSubmission(before, value.submission) || keeper !== MERGE_QUEUE) return;
    submission.ownership = entry.id;
    submission.stage = task.claim ? 'landing' : waitingStage(board, submission);
  },
};

export default queued;
