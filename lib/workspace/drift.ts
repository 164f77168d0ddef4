import { HandoffError } from '../errors.js';
import type { Drift, Handoff, PathChange } from '../generated/types.js';
import type { Git } from '../git/git.js';
import { diffTrees, type TreeChange } from '../git/history.js';
import { EMPTY_TREE, requireObjects } from '../git/objects.js';
import { toPathChange, type Workspace } from './fingerprint.js';

/**
 * How the working files differ from those that a handoff saw. Only content counts: a commit, an amend or another
 * branch with the same files is no drift.
 */
export async function driftSince(
  git: Git,
  then: Pick<Handoff, 'fingerprint' | 'changes'>,
  now: Workspace,
): Promise<Drift> {
  const old = then.fingerprint;
  const current = now.fingerprint;
  if (old.content === null || current.content === null) return { status: 'unknown', paths: [], complete: false };
  if (old.content === current.content) return { status: 'none', paths: [], complete: true };

  // Each side is its HEAD with its own changes laid over it.
  const committed = await diffHeads(git, old.head, current.head);
  const reversed = (committed ?? []).map((change) => ({ ...change, after: change.before }));
  const before = versions([...reversed.map(toPathChange), ...then.changes.paths]);
  const after = versions([...(committed ?? []).map(toPathChange), ...now.changes]);
  // Past the last path that the handoff lists, nothing is known of its side.
  const lastKnown = then.changes.omitted > 0 ? (then.changes.paths.at(-1)?.path ?? '') : undefined;
  const paths = [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => before.get(path) !== after.get(path) && (lastKnown === undefined || path <= lastKnown))
    .sort();
  return { status: 'drifted', paths, complete: committed !== undefined && lastKnown === undefined };
}

function versions(changes: PathChange[]): Map<string, string> {
  return new Map(changes.map(({ path, mode, blob }) => [path, `${mode} ${blob}`]));
}

/** Undefined when the older commit never reached this clone. */
async function diffHeads(git: Git, old: string | null, current: string | null): Promise<TreeChange[] | undefined> {
  if (old === current) return [];
  try {
    const trees = await requireObjects(
      git,
      [old, current].map((head) => `${head ?? EMPTY_TREE}^{tree}`),
    );
    return (await diffTrees(git, [trees.map(({ oid }) => oid) as [string, string]]))[0];
  } catch (error) {
    if (error instanceof HandoffError && error.code === 'missing-objects') return undefined;
    throw error;
  }
}
