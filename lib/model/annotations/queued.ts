import type { QueuedAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';
import { liveSubmission, MERGE_QUEUE, waitingStage } from '../stage.js';

/**
 * Keeps a submission and its approvals alive while a lander claims the task, renews the claim or puts the task back.
 */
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
