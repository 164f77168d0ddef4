// Names the files that keep a passing run from counting. An envelope has only the ids of the content before and after its
// run, so the paths are kept in the cache. They serve messages alone: without them a refusal is the same, but vaguer.

import { HandoffError } from '../../errors.js';
import { ignoring, readFileIfPresent, savePrivateFile } from '../../files.js';
import type { Changes } from '../../generated/types.js';
import { listPaths } from '../../git/path-list.js';
import { orWarn } from '../../ledger/aftermath.js';
import { type Context, privatePath } from '../../ledger/context.js';
import { LIMITS } from '../../limits.js';
import { evidenceFor, passed, type UnmetRequirement } from '../../model/rules/evidence.js';
import type { EntryOf, Task } from '../../model/state.js';
import { sha256 } from '../../signing/canonical.js';
import { lines } from '../../views/text.js';
import { driftSince } from '../../workspace/drift.js';
import { boundedChanges, type Workspace } from '../../workspace/fingerprint.js';
import { assertCovered } from './scan-coverage.js';

/** The working files on both sides of a run. */
export interface RunWorkspaces {
  before: Workspace;
  after: Workspace;
}

interface RunFiles {
  changedDuringRun: string[];
  /** How the working files differed from HEAD when the run ended. */
  after: Changes;
}

const WAY_OUT =
  "if every run writes them, add them to .gitignore (and 'git rm --cached' those that git tracks), or write them " +
  'outside the worktree; if it was a single change, such as an edit or a reformat, another run is enough';

/** Warns of the files that changed during a recorded run, and keeps what `requireEvidence` needs to name files later. */
export async function noteChangedFiles(
  context: Context,
  entry: EntryOf<'capture' | 'scan'>,
  run: RunWorkspaces,
): Promise<void> {
  await orWarn(context, 'the run is recorded, but its files could not be listed', () => note(context, entry, run));
}

async function note(
  context: Context,
  { id, body }: EntryOf<'capture' | 'scan'>,
  { before, after }: RunWorkspaces,
): Promise<void> {
  const { status, paths } = await driftSince(
    context.repository.git,
    { fingerprint: before.fingerprint, changes: { paths: before.changes, omitted: 0 } },
    after,
  );
  if (status === 'drifted')
    context.warn(`this run does not count for 'done', as files changed during it: ${listPaths(paths)}; ${WAY_OUT}`);
  if (!passed(body) || (status !== 'drifted' && !after.fingerprint.dirty)) return;
  const files: RunFiles = { changedDuringRun: paths.slice(0, LIMITS.changedPaths), after: boundedChanges(after) };
  const text = JSON.stringify(files);
  ignoring([], () => savePrivateFile(slotOf(context, id), `${sha256(id + text)}\n${text}`, { durable: false }));
}

/**
 * `evidenceFor`, for the caller's worktree. Where changed files are why a run does not count, the refusal names them in
 * its hint and as `paths` of the unmet requirement, and gives the way out.
 */
export async function requireEvidence(
  context: Context,
  task: Task,
  workspace: Workspace,
  verb?: string,
): Promise<string[]> {
  try {
    const evidence = evidenceFor(task, workspace.fingerprint.content, context.repository.folder, verb);
    assertCovered(task, verb);
    return evidence;
  } catch (error) {
    if (!(error instanceof HandoffError && error.code === 'evidence-missing')) throw error;
    const unmet = await Promise.all(
      (error.data.unmet as UnmetRequirement[]).map(async (each) => ({
        ...each,
        paths: await filesAtFault(context, task, each, workspace),
      })),
    );
    const named = unmet.flatMap(({ requirement, why, paths }) =>
      paths.length === 0
        ? []
        : `changed ${why === 'stale' ? 'since' : 'while'} ${requirement} ran: ${listPaths(paths)}`,
    );
    const wayOut = unmet.some(({ why }) => why === 'changed-during-run') && WAY_OUT;
    throw new HandoffError(error.kind, error.code, error.message, {
      data: { ...error.data, unmet },
      hint: lines(...named, wayOut, error.hint),
    });
  }
}

/** Empty where files are not the cause, or are no longer known. */
async function filesAtFault(
  context: Context,
  task: Task,
  { why, envelope }: UnmetRequirement,
  now: Workspace,
): Promise<string[]> {
  const run = task.observations.find((each) => each.envelope === envelope);
  if (!run || !(why === 'stale' || why === 'changed-during-run')) return [];
  const files = readRunFiles(context, run.envelope);
  if (why === 'changed-during-run') return files?.changedDuringRun ?? [];
  const fingerprint = run.observation.after;
  const changes = fingerprint.dirty ? files?.after : { paths: [], omitted: 0 };
  if (!changes) return [];
  return (await driftSince(context.repository.git, { fingerprint, changes }, now)).paths.slice(0, LIMITS.changedPaths);
}

/** The digest on the first line covers the envelope's id, so it rejects both a damaged file and another run's. */
function readRunFiles(context: Context, envelope: string): RunFiles | undefined {
  const [digest, text = ''] = String(ignoring([], () => readFileIfPresent(slotOf(context, envelope)))).split('\n');
  return digest === sha256(envelope + text) ? JSON.parse(text) : undefined;
}

/**
 * The cache file for a run. There are at most 4,096, and a later run overwrites an earlier one, so none needs pruning.
 */
function slotOf({ repository }: Context, envelope: string): string {
  return privatePath(repository, 'cache', 'runs', envelope.slice(0, 3));
}
