// Carries over the fields of a set-aside edit that nobody else changed. The merge is an ordinary new edit, so every
// version of the program reads it alike.
import { randomUUID } from 'node:crypto';
import { annotate } from '../../model/annotation.js';
import type { Board, Draft } from '../../model/board.js';
import { asksMore, changedFields, type Merge, marksOf, mergeOf } from '../../model/edit-conflicts.js';
import { objectionTo } from '../../model/fold.js';
import { saveTask } from '../../model/indexes.js';
import { edit as applyEdit } from '../../model/rules/definition.js';
import type { EntryOf } from '../../model/state.js';
import { askedChanges } from '../../model/steering.js';
import { digestOf } from '../../signing/canonical.js';
import type { SigningKey } from '../../signing/keys.js';
import { shortId } from '../../views/text.js';
import type { Appender } from '../appender.js';
import { asVerdict } from '../commits.js';
import { compose, type Proposal } from '../compose.js';
import { type Context, callerOf } from '../context.js';

type Edit = EntryOf<'edit'>;

/** Signs and appends the merge. False if there is none, or if the rules refuse it, as they do a cycle. */
export async function appendMerge(context: Context, key: SigningKey, appender: Appender, edit: Edit): Promise<boolean> {
  const { board } = appender;
  const merge = mergeBy(key.publicKey.fingerprint, board, edit);
  const task = board.task(edit.subject);
  if (!task) return false;
  const isOwn = edit.author.key === key.publicKey.fingerprint;
  const marks = isOwn && !edit.annotations?.pinned ? marksOf(board, edit, (merge ?? task).definition) : [];
  const isWord = edit.annotations?.word && merge && askedChanges(task.definition, merge.definition).length > 0;
  const statement = merge && {
    type: 'edit' as const,
    subject: edit.subject,
    preconditions: { revision: task.revision.id },
    body: { definition: merge.definition, reason: edit.body.reason ?? `merges edit ${shortId(edit.id)}` },
    ...annotate({ resolves: merge.resolves, ...(isWord && { word: {} }) }),
  };
  const statements = [...(statement ? [statement] : []), ...marks.map(noteAgain)];
  if (statements.length === 0) return false;
  const envelopes = compose(board, statements, {
    key,
    author: isOwn ? edit.author : callerOf(context, key),
    time: context.now().toISOString(),
    operation: { id: randomUUID(), digest: digestOf({ verb: 'merge', request: { edit: edit.id } }) },
  });
  if (objectionTo(board, envelopes) !== undefined) return false;
  await appender.append({ envelopes, setAside: false });
  return true;
}

function noteAgain({ subject, body, annotations = {} }: EntryOf<'note'>): Proposal {
  return { type: 'note', subject, preconditions: {}, body, ...annotate(annotations) };
}

/** Shows the merge on a board in memory. It has no envelope yet, so the task keeps its revision. */
export function previewMerge(board: Draft, edit: Edit): void {
  const merge = mergeOf(board, edit);
  if (!merge) return;
  const trial = board.draft();
  const task = trial.requireTask(edit.subject);
  const { revision } = task;
  const body = { ...edit.body, definition: merge.definition };
  try {
    applyEdit(task, { ...edit, preconditions: { revision: revision.id }, body }, trial);
  } catch (error) {
    asVerdict(error);
    return;
  }
  saveTask(trial, { ...task, revision });
  board.absorb(trial);
}

/** A key does not put its own name to another key's dropping of a requirement, which reviewers trace to its author. */
function mergeBy(key: string, board: Board, edit: Edit): Merge | undefined {
  const merge = mergeOf(board, edit);
  if (!merge || edit.author.key === key) return merge;
  const { definition } = board.requireTask(edit.subject);
  const weakens = changedFields(definition, merge.definition).some((field) =>
    asksMore(field, definition, merge.definition),
  );
  return weakens ? undefined : merge;
}
