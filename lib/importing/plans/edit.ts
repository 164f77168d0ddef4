// The edit by which a repeated import brings a task up to date.
import type { Definition } from '../../generated/types.js';
import type { Step } from '../../ledger/compose.js';
import { annotate } from '../../model/annotation.js';
import type { Task } from '../../model/state.js';

export function editOf({ uid }: Task, definition: (uids: string[]) => Definition): Step {
  return (uids, board) => ({
    type: 'edit',
    subject: uid,
    preconditions: { revision: board.requireTask(uid).revision.id },
    body: { definition: definition(uids), reason: 'The plan was edited' },
    ...annotate({ replanned: {} }),
  });
}
