import type { SubmissionAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';
import { approvedStage, MERGE_QUEUE } from '../stage.js';

/** Starts a round of review. Approvals of an earlier round do not carry over. */
const submission: AnnotationKind<SubmissionAnnotation> = {
  on: ['yield'],
  fold({ commit, base, tip, target, result, pushed, gate }, { board, entry, task }) {
    if (task.handoff?.to !== MERGE_QUEUE) return;
    const { id, author, position } = entry;
    const earlier = task.submission?.landing ? [] : (task.submission?.authors ?? []);
    if (!pushed || task.submission?.landing || task.pullRequest?.isClosed) delete task.pullRequest;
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
      stage: gate.approvals > 0 ? 'review' : approvedStage({ pushed }),
      ownership: id,
      landing: null,
    };
    board.index('submitted', commit, position);
  },
};

export default submission;
