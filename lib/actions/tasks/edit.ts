import { invalid } from '../../errors.js';
import type { TaskWriteReply } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { transact } from '../../ledger/transaction.js';
import { assertRevision } from '../../model/rules/definition.js';
import { findMeant } from '../find-task.js';
import { lifecycle, type TaskRequest, taskReply } from '../task-write.js';
import { checkFields, type DefinitionFields, resolveLinks } from './definition.js';

export interface EditRequest extends TaskRequest, DefinitionFields {
  /** Refuse the edit unless the task is still at this revision. */
  expectRevision?: number;
}

export async function edit(context: Context, request: EditRequest): Promise<TaskWriteReply> {
  const fields = checkFields(context, request);
  if (Object.keys(fields).length === 0 && request.after === undefined && request.parent === undefined) {
    throw invalid('nothing-to-change', 'the edit names no field to change', { hint: "run 'git handoff edit -h'" });
  }
  const written = await transact(context, {
    verb: 'edit',
    request,
    decide: ({ board, caller }) => {
      const task = findMeant(board, caller, request.task);
      const { expectRevision = task.revision.number } = request;
      assertRevision(task, expectRevision === task.revision.number ? task.revision.id : '');
      const definition = { ...task.definition, ...fields, ...resolveLinks(board, request) };
      const { reason } = lifecycle(task, request);
      return [
        {
          type: 'edit',
          subject: task.uid,
          preconditions: { revision: task.revision.id },
          body: { definition, reason },
        },
      ];
    },
  });
  return taskReply(context, written);
}
