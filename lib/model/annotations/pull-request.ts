import type { PullRequestAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Ties a task to its pull request. The tie outlasts a round, as the next submission updates the same one. */
const pullRequest: AnnotationKind<PullRequestAnnotation> = {
  on: ['note'],
  fold(value, { task }) {
    if (task.submission?.id === value.submission) task.pullRequest = value;
  },
};

export default pullRequest;
