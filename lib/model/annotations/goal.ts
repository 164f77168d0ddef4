import type { GoalAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Keeps the task out of the ready queue for good. A later one replaces the acceptance list. */
const goal: AnnotationKind<GoalAnnotation> = {
  on: ['add', 'note'],
  fold({ acceptance }, { task }) {
    task.goal = { acceptance };
  },
};

export default goal;
