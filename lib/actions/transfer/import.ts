import { HandoffError, invalid } from '../../errors.js';
import type { ImportReply, NoteStatement } from '../../generated/types.js';
import type { WriteOptions } from '../../ledger/admission.js';
import type { Step } from '../../ledger/compose.js';
import type { Context } from '../../ledger/context.js';
import { transact } from '../../ledger/transaction.js';
import { assertBytesWithin, LIMITS } from '../../limits.js';
import type { Board } from '../../model/board.js';
import type { EntryOf } from '../../model/state.js';
import { addSteps, type IncomingTask, importedFrom } from '../tasks/bulk.js';
import { faultAt, readBeadsFile } from './beads-file.js';
import { linkIssues } from './beads-links.js';
import { type MappedIssue, mapIssue, SOURCE } from './beads-task.js';
import { Tally } from './unmapped.js';

export interface ImportRequest extends WriteOptions {
  from: 'beads';
  /** The exported file. */
  content: Uint8Array | string;
}

interface Plan extends Pick<ImportReply, 'imported' | 'notes' | 'existing' | 'unmapped'> {
  steps: Step[];
}

const PROGRESS_EVERY = 50;
/** Leaves a transaction that has nothing to write. */
const NOTHING_NEW = new Error('nothing new');

/** Adds a whole tracker in one commit, or nothing. An issue that came before gains only its new comments. */
export async function importTasks(context: Context, request: ImportRequest): Promise<ImportReply> {
  const { from, content, ...options } = request;
  if (from !== SOURCE) throw invalid('invalid-field', `from must be '${SOURCE}'`, { data: { field: 'from' } });
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  assertBytesWithin('the imported file', bytes.length, LIMITS.importedFile);
  const file = readBeadsFile(bytes);
  const issues = file.issues.map((issue) => mapIssue(context, issue));

  let plan: Plan | undefined;
  // The issues are the request, so admission checks them like typed text, and names a fault by its line.
  const lines = Object.fromEntries(issues.map(({ line, issue }) => [`line_${line}`, issue]));
  const written = await transact(context, {
    verb: 'import',
    request: { ...options, ...lines },
    decide: ({ board }) => {
      plan = planImport(board, issues, board.store.size);
      if (plan.steps.length === 0) throw NOTHING_NEW;
      return withProgress(context, plan.steps);
    },
  })
    .catch((error: unknown) => {
      if (error !== NOTHING_NEW) throw withLineNumber(error);
    })
    .finally(() => context.progress('Importing', 1, 1));

  if (written?.receipt.replayed) plan = planImport(written.board, issues, (written.entries[0]?.position as number) - 1);
  const { steps: _steps, unmapped, ...counts } = plan as Plan;
  return {
    ...counts,
    tombstones: file.tombstones,
    unmapped: [...file.unmapped, ...unmapped],
    receipt: written?.receipt ?? null,
  };
}

/** Admission names a field by its path in the request. */
function withLineNumber(error: unknown): unknown {
  if (!(error instanceof HandoffError)) return error;
  const [step, line] = /line_(\d+)\.?/.exec(String(error.data.field)) ?? [];
  return step
    ? faultAt(Number(line), error, error.message.replace(step, step.endsWith('.') ? '' : 'the issue'))
    : error;
}

/** Judged against the ledger's first `size` envelopes, so that a repeated operation reports what it did then. */
function planImport(board: Board, issues: MappedIssue[], size: number): Plan {
  const tally = new Tally();
  const known = importedFrom(board, SOURCE, size);
  const fresh = issues.filter(({ id }) => !known.has(id));
  const names = new Set<string | null>();
  for (const { line, issue, task, unmapped } of fresh) {
    for (const kind of unmapped) tally.add(kind, line);
    const holder = task.name === null ? undefined : board.uidNamed(task.name);
    const taken = names.has(task.name) || (holder !== undefined && (board.task(holder)?.position as number) <= size);
    if (issue.id && (task.name !== issue.id || taken)) tally.add('renamed', line);
    names.add(task.name);
  }

  const laterNotes = issues.flatMap(({ id, line, task }) => {
    const uid = known.get(id);
    if (!uid) return [];
    if (hasChanged(board.entry(uid) as EntryOf<'add'>, task)) tally.add('changed', line);
    return newNotes(board, uid, task, size);
  });
  const tasks = linkIssues(board, fresh, known, tally);
  return {
    imported: tasks.length,
    notes: tasks.reduce((sum, { notes }) => sum + notes.length, laterNotes.length),
    existing: issues.length - fresh.length,
    unmapped: tally.summary(),
    steps: [...addSteps(tasks, known), ...laterNotes],
  };
}

function hasChanged({ body }: EntryOf<'add'>, task: IncomingTask): boolean {
  const gist = ({ definition, imported }: Pick<typeof body, 'definition' | 'imported'>): string =>
    JSON.stringify([definition.title, definition.body, definition.priority, definition.labels, imported?.state]);
  return gist(body) !== gist(task);
}

/** A comment is known by its id, or else by its author and text, since beads has changed the form of those ids. */
function newNotes(board: Board, uid: string, { notes }: IncomingTask, size: number): NoteStatement[] {
  if (notes.length === 0) return [];
  const present = board
    .history(uid)
    .flatMap((entry) => (entry.type === 'note' && !entry.setAside && entry.position <= size ? [entry.body] : []));
  return notes.flatMap((body) => {
    const index = present.findIndex(
      ({ text, imported }) =>
        imported?.author === body.imported?.author &&
        (text === body.text || (imported?.id && imported.id === body.imported?.id)),
    );
    if (index < 0) return [{ type: 'note', subject: uid, preconditions: {}, body }];
    present.splice(index, 1);
    return [];
  });
}

/** Steps are made as they are signed, which is where the time goes. */
function withProgress(context: Context, steps: Step[]): Step[] {
  return steps.map((step, index) => (earlier, board) => {
    if (index > 0 && index % PROGRESS_EVERY === 0) context.progress('Importing', index, steps.length);
    return typeof step === 'function' ? step(earlier, board) : step;
  });
}
