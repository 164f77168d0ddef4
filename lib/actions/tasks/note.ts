import { invalid } from '../../errors.js';
import type { TaskWriteReply } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { transact } from '../../ledger/transaction.js';
import { findMeant } from '../find-task.js';
import { requireText, type TaskRequest, taskReply } from '../task-write.js';

export interface NoteRequest extends Omit<TaskRequest, 'reason'> {
  text: string;
}

export async function note(context: Context, request: NoteRequest): Promise<TaskWriteReply> {
  const text = requireText('note', request.text);
  const written = await transact(context, {
    verb: 'note',
    request,
    decide: ({ board, caller }) => {
      if (request.task === undefined && /^[\w.-]+$/.test(text) && board.uidNamed(text)) {
        throw invalid('usage', `the note for '${text}' has no text`, { hint: `run: git handoff note ${text} TEXT` });
      }
      return [{ type: 'note', subject: findMeant(board, caller, request.task).uid, preconditions: {}, body: { text } }];
    },
  });
  return taskReply(context, written);
}
