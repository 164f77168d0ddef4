import type { ProposedAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** In format 1 only an imported task can start out blocked, so a proposal is stored as an import from this source. */
export const PROPOSAL_SOURCE = 'a proposal';

/** Gives a new, blocked task the stage `proposed`, which lasts until an envelope changes its state. */
const proposed: AnnotationKind<ProposedAnnotation> = {
  on: ['add'],
  fold(_, { task }) {
    task.wasProposed = true;
    if (task.imported?.source === PROPOSAL_SOURCE) task.imported = null;
  },
};

export default proposed;
