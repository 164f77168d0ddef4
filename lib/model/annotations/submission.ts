import type { SubmissionAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';
import { MERGE_QUEUE } from '../stage.js';

/** Starts a round of review. Approvals of an earlier round do not carry over. */
const submission: AnnotationKind<SubmissionAnnotation> = {
  on: ['yield'],
  fold({ commit, base, tip, target, result, pushed, gate }, { board, entry, task }) {
    if (task.handoff?.to !== MERGE_QUEUE) return;
    const { id, author, position } = entry;
    const earlier = task.submission?.landing ? [] : (task.submission?.authors ?? []);
    task.submission = {
      id,
      commit,
      base,
      tip,
      target,
      result,
      pushed,
      gate,
      authors: [...earlier, author],
      approvals: [],
      stage: gate.approvals > 0 ? 'review' : 'queued',
      ownership: id,
      landing: null,
    };
    board.index('submitted', commit, position);
  },
};

export default submission;
