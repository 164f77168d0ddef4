import type { GateAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';
import { liveSubmission, waitingStage } from '../stage.js';

/**
 * Records a submission's new gate, so that its stage shows right. It decides nothing: a lander works the gate out
 * afresh.
 */
const gate: AnnotationKind<GateAnnotation> = {
  on: ['note'],
  fold(value, { board, task }) {
    const submission = liveSubmission(task, value.submission);
    if (!submission) return;
    submission.gate = value.gate;
    if (submission.stage !== 'landing') submission.stage = waitingStage(board, submission);
  },
};

export default gate;
