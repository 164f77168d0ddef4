import pMap from 'p-map';
import { asHandoffError } from '../errors.js';
import type { Changes, Fingerprint, PathChange } from '../generated/types.js';
import { type Head, NESTED_AT_ONCE, readHead, readWorkingTree } from '../git/content.js';
import type { TreeChange } from '../git/history.js';
import { pathLabel } from '../git/paths.js';
import type { Repository } from '../git/repository.js';
import { LIMITS } from '../limits.js';
import { digestOf } from '../signing/canonical.js';

export interface Workspace {
  fingerprint: Fingerprint;
  /** Every path that differs from HEAD. */
  changes: PathChange[];
  /** Why the content is unknown, if it is. */
  problem: string | null;
}

/** Looks at the working files as they are now. It writes nothing to the repository, unless it `remembers` hashes. */
export async function observeWorkspace(repository: Repository, { remembers = false } = {}): Promise<Workspace> {
  const head = await readHead(repository.git);
  const position = { head: head.commit, branch: head.branch };
  try {
    const { content, changes } = await contentOf(repository, head, remembers);
    return { fingerprint: { ...position, content, dirty: content !== head.tree }, changes, problem: null };
  } catch (error) {
    const problem = asHandoffError(error)?.message;
    if (problem === undefined) throw error;
    return { fingerprint: { ...position, content: null, dirty: true }, changes: [], problem };
  }
}

/** As many changed paths as an envelope takes, and a count of the rest. */
export function boundedChanges({ changes }: Workspace): Changes {
  return { paths: changes.slice(0, LIMITS.changedPaths), omitted: Math.max(0, changes.length - LIMITS.changedPaths) };
}

export function toPathChange({ path, after }: TreeChange): PathChange {
  return { path: pathLabel(path), mode: after?.mode ?? null, blob: after?.oid ?? null };
}

async function contentOf(
  repository: Repository,
  head: Head,
  remembers = false,
): Promise<{ content: string; changes: PathChange[] }> {
  const working = await readWorkingTree(repository, head, { remembers, skipsUntouched: true });
  const changes = working.changes.map(toPathChange);
  const dirty: [path: string, content: string][] = [];
  const inner = await pMap(working.nested, (each) => contentOf(each.repository, each.head), {
    concurrency: NESTED_AT_ONCE,
  });
  for (const [index, { path, head: innerHead }] of working.nested.entries()) {
    const { content } = inner[index] as { content: string };
    if (content === innerHead.tree) continue;
    dirty.push([path, content]);
    const label = `${pathLabel(Buffer.from(path))}/`;
    changes.push({ path: label, mode: '040000', blob: digestOf(content).slice(0, 40) });
  }
  return { content: dirty.length === 0 ? working.tree : `${working.tree}+${digestOf(dirty).slice(0, 16)}`, changes };
}
