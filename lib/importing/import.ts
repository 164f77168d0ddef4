import { checkFields } from '../actions/tasks/definition.js';
import { HandoffError, invalid } from '../errors.js';
import type { ImportReply } from '../generated/types.js';
import { admit, type WriteOptions } from '../ledger/admission.js';
import type { Step } from '../ledger/compose.js';
import type { Context } from '../ledger/context.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { transact } from '../ledger/transaction.js';
import { assertBytesWithin } from '../limits.js';
import type { Board } from '../model/board.js';
import { hasEnded } from '../model/state.js';
import { plural } from '../views/text.js';
import { beadsImporter } from './beads.js';
import { type Changes, type Importer, preview } from './changes.js';
import { FORMATS, type FormatName, IMPORT_FORMATS } from './formats.js';
import { planImporter } from './plans/importer.js';
import { STANDARD_INPUT } from './plans/plan.js';
import { Tally } from './unmapped.js';

export interface ImportRequest extends WriteOptions {
  from: FormatName;
  /** The file, or for Backlog.md the files of its folder. */
  content: Uint8Array | string | { path: string; content: Uint8Array | string }[];
  /** Where it was read from. Faults are named by it, and a later import knows the plan by it. */
  path?: string;
  /** Command lines that every task requires. No file brings any. */
  require?: string[];
  dryRun?: boolean;
}

const PROGRESS_EVERY = 50;
/** Thrown to leave a transaction that has nothing to write. */
const NOTHING_NEW = new Error('nothing new');

/** Adds a whole plan or tracker in one commit, or nothing. */
export async function importTasks(context: Context, request: ImportRequest): Promise<ImportReply> {
  const { from: _from, content: _content, path: _path, dryRun, ...options } = request;
  const importer = await importerFor(context, request);
  // The items are the request, so admission checks them like typed text, and names a fault by its place.
  const parts = Object.fromEntries([...importer.parts].map(([number, part]) => [`line_${number}`, part]));
  let changes: Changes | undefined;
  let tally = new Tally();
  const judge = (board: Board, size: number = board.store.size): Changes => {
    tally = new Tally();
    changes = importer.changes(board, size, tally);
    return changes;
  };
  const replyWith = (outcome: Pick<ImportReply, 'receipt' | 'plan'>): ImportReply => {
    const { tasks, notes, existing, updates, goal } = changes as Changes;
    warnOfMissingCommands(context, changes as Changes);
    const { tombstones, unmapped } = importer;
    return {
      imported: tasks.length,
      open: tasks.filter(({ imported }) => imported.state === 'open').length,
      done: tasks.filter(({ imported }) => imported.state === 'done').length,
      ...(goal && { goal }),
      notes,
      existing,
      updated: updates.length,
      ...(updates.length > 0 && { updates }),
      tombstones,
      unmapped: [...unmapped(tally), ...tally.summary()],
      ...outcome,
    };
  };
  try {
    if (dryRun) {
      await admit(context, { ...options, ...parts });
      const { board } = await readSnapshot(context);
      return replyWith({ plan: preview(board, judge(board), context.now().toISOString()), receipt: null });
    }
    const { board, entries, receipt } = await transact(context, {
      verb: 'import',
      request: { ...options, ...parts },
      decide: (scene) => {
        const { steps } = judge(scene.board);
        if (steps.length === 0) throw NOTHING_NEW;
        return withProgress(context, steps);
      },
    });
    if (receipt.replayed) judge(board, (entries[0]?.position as number) - 1);
    return replyWith({ receipt });
  } catch (error) {
    if (error === NOTHING_NEW) return replyWith({ receipt: null });
    throw withPlace(error, importer);
  } finally {
    context.progress('Importing', 1, 1);
  }
}

async function importerFor(context: Context, { from, content, path, require }: ImportRequest): Promise<Importer> {
  if (!IMPORT_FORMATS.includes(from))
    throw invalid('invalid-field', `from must be one of: ${IMPORT_FORMATS.join(', ')}`, { data: { field: 'from' } });
  const { load, readsFolder, mostBytes } = FORMATS[from];
  if (Array.isArray(content) && !readsFolder)
    throw invalid('invalid-field', `--from ${from} reads one file, not a folder`);
  const given = Array.isArray(content) ? content : [{ path: path ?? STANDARD_INPUT, content }];
  const files = given.map((file) => ({
    ...file,
    content: typeof file.content === 'string' ? Buffer.from(file.content) : file.content,
  }));
  const size = files.reduce((sum, file) => sum + file.content.length, 0);
  assertBytesWithin('the imported file', size, mostBytes);
  const shared = checkFields(context, { require });
  return load
    ? planImporter(context, (await load()).read, { format: from, path, files }, shared)
    : beadsImporter(context, files[0]?.content as Uint8Array, shared);
}

/** Without --require, a plan's new tasks could be finished untested while its earlier ones cannot. */
function warnOfMissingCommands(context: Context, { tasks, earlier }: Changes): void {
  const bare = tasks.filter(({ definition, imported }) => definition.commands.length === 0 && !hasEnded(imported));
  const tested = earlier.find(({ definition }) => definition.commands.length > 0);
  if (bare.length === 0 || !tested) return;
  context.warn(
    `no command is required of ${plural(bare.length, 'new task')}, unlike ${tested.name} from the same source. An import brings no commands of its own: give --require to each import, or to 'git handoff edit'`,
  );
}

/** Turns an admission error, which names a field by its path in the request, into one that names the file and line. */
function withPlace(error: unknown, { faultOf }: Importer): unknown {
  if (!(error instanceof HandoffError)) return error;
  const [step, part] = /line_(\d+)\.?/.exec(String(error.data.field)) ?? [];
  return step
    ? faultOf(Number(part), error, error.message.replace(step, step.endsWith('.') ? '' : 'the issue'))
    : error;
}

/**
 * Reports progress as the steps are made. Each is made just before it is signed, and signing takes most of the time.
 */
function withProgress(context: Context, steps: Step[]): Step[] {
  return steps.map((step, index) => (earlier, board) => {
    if (index > 0 && index % PROGRESS_EVERY === 0) context.progress('Importing', index, steps.length);
    return typeof step === 'function' ? step(earlier, board) : step;
  });
}
