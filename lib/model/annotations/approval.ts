import type { ApprovalAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';
import { liveSubmission, waitingStage } from '../stage.js';

/** An approval names its submission, so one that arrives after a new round has begun counts for nothing. */
const approval: AnnotationKind<ApprovalAnnotation> = {
  on: ['note'],
  fold(value, { board, entry, task }) {
    const submission = liveSubmission(task, value.submission);
    if (!submission) return;
    submission.approvals.push(entry.id);
    if (submission.stage !== 'landing') submission.stage = waitingStage(board, submission);
  },
};

export default approval;
