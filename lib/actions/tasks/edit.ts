import { invalid, refused } from '../../errors.js';
import type { WordReply } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { annotate } from '../../model/annotation.js';
import { conflictsOf, marksOf } from '../../model/edit-conflicts.js';
import { assertRevision } from '../../model/rules/definition.js';
import { askedChanges } from '../../model/steering.js';
import { findMeant } from '../find-task.js';
import { lifecycle, type TaskRequest } from '../task-write.js';
import { editedAcceptance } from './acceptance.js';
import { checkFields, type DefinitionFields, resolveLinks } from './definition.js';
import { hasMarks, markStatements, type TaskMarks } from './marks.js';
import { writeWord } from './word.js';

export interface EditRequest extends TaskRequest, DefinitionFields, TaskMarks {
  /** For a goal: all that must be true for it to be met. */
  acceptance?: string[];
  /** Refuse the edit unless the task is still at this revision. */
  expectRevision?: number;
  /** Settle the task's conflicts: `keep` its present values, or `take` those that were set aside. */
  resolve?: 'keep' | 'take';
}

/** A person's change to what the task asks for also reaches an agent that `run` has started on it. */
export async function edit(context: Context, request: EditRequest): Promise<WordReply> {
  const fields = checkFields(context, request);
  const { after, parent, acceptance, resolve } = request;
  if (resolve !== undefined && resolve !== 'keep' && resolve !== 'take')
    throw invalid('invalid-field', 'resolve must be keep or take', { data: { field: 'resolve' } });
  if (
    Object.keys(fields).length === 0 &&
    after === undefined &&
    parent === undefined &&
    !acceptance &&
    !resolve &&
    !hasMarks(request)
  ) {
    throw invalid('nothing-to-change', 'the edit names no field to change', { hint: "run 'git handoff edit -h'" });
  }
  return writeWord(context, {
    verb: 'edit',
    request,
    decide: ({ board, caller }) => {
      const task = findMeant(board, caller, request.task);
      const { expectRevision = task.revision.number } = request;
      assertRevision(task, expectRevision === task.revision.number ? task.revision.id : '');
      const given = { ...fields, ...resolveLinks(board, request) };
      // Giving a field a value decides any conflict over it.
      const settled = conflictsOf(board, task).filter(({ field }) => resolve || field in given);
      if (resolve && settled.length === 0)
        throw refused('no-conflict', `no edits of '${task.name}' conflict`, { data: { task: task.name } });
      const taken =
        resolve === 'take' ? settled.map(({ edit: { body }, field }) => [field, body.definition[field]]) : [];
      const definition = { ...task.definition, ...Object.fromEntries(taken), ...given };
      const annotations = {
        ...(settled.length > 0 && { resolves: settled.map(({ edit: { id }, field }) => ({ edit: id, field })) }),
        ...(request.expectRevision !== undefined && { pinned: { revision: expectRevision } }),
        ...(context.isSandboxed && fields.commands && { sandboxed: {} }),
        ...(!context.isAgent && askedChanges(task.definition, definition).length > 0 && { word: {} }),
      };
      const takenScan = resolve === 'take' && !('scan' in fields) && settled.findLast(({ field }) => field === 'scan');
      const takenPaths =
        takenScan &&
        marksOf(board, takenScan.edit, definition).find(({ annotations }) => annotations?.repositories)?.annotations
          ?.repositories?.paths;
      const { reason } = lifecycle(task, request);
      return [
        {
          type: 'edit',
          subject: task.uid,
          preconditions: { revision: task.revision.id },
          body: { definition, reason },
          ...(Object.keys(annotations).length > 0 && annotate(annotations)),
        },
        ...(acceptance ? [editedAcceptance(context, task, acceptance)] : []),
        // Requiring a scan anew also clears the old requirement's list of repositories.
        ...markStatements(board, task.uid, {
          ...request,
          scanRepositories: request.scanRepositories ?? (takenPaths || ('scan' in fields ? [] : undefined)),
        }),
      ];
    },
  });
}
