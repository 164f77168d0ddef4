import { invalid } from '../../errors.js';
import type { WordReply } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { annotate } from '../../model/annotation.js';
import { findMeant } from '../find-task.js';
import { requireText, type TaskRequest } from '../task-write.js';
import { writeWord } from './word.js';

export interface NoteRequest extends Omit<TaskRequest, 'reason'> {
  text: string;
}

/** A person's note also reaches an agent that `run` has started on the task. */
export async function note(context: Context, request: NoteRequest): Promise<WordReply> {
  const text = requireText('note', request.text);
  return writeWord(context, {
    verb: 'note',
    request,
    decide: ({ board, caller }) => {
      if (request.task === undefined && /^[\w.-]+$/.test(text) && board.uidNamed(text)) {
        throw invalid('usage', `the note for '${text}' has no text`, { hint: `run: git handoff note ${text} TEXT` });
      }
      const subject = findMeant(board, caller, request.task).uid;
      return [
        { type: 'note', subject, preconditions: {}, body: { text }, ...(!context.isAgent && annotate({ word: {} })) },
      ];
    },
  });
}
