import type { LandingAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';
import { liveSubmission } from '../stage.js';

/** Marks a `done` as a landing, as opposed to a task that was only finished. */
const landing: AnnotationKind<LandingAnnotation> = {
  on: ['done'],
  fold(value, { board, entry, task, before }) {
    if (!task.submission || !liveSubmission(before, value.submission)) return;
    task.submission.stage = 'landed';
    task.submission.ownership = entry.id;
    task.submission.landing = value;
    board.index('landed', value.commit, entry.position);
  },
};

export default landing;
