// The reports ref: unsigned commits whose tree has each report at a path made from its digest, which is its only proof.
import { HandoffError } from '../../errors.js';
import type { Git } from '../../git/git.js';
import { type FileEdit, ObjectBatch } from '../../git/object-batch.js';
import { EMPTY_TREE, readObjects, requireObjects } from '../../git/objects.js';
import { readRef, swapRefs } from '../../git/refs.js';
import { REPORTS_REF } from '../../model/layout.js';
import { commitAuthor } from '../../views/commit-message.js';
import type { Context } from '../context.js';
import { withLock } from '../lock.js';

export function reportPath(digest: string): string {
  return `${digest.slice(0, 2)}/${digest.slice(2, 4)}/${digest}`;
}

export async function addToReportsRef(context: Context, digest: string, bytes: Buffer): Promise<void> {
  const { git } = context.repository;
  // git compresses a large report many times faster than JavaScript does.
  const oid = await git.text(['hash-object', '-w', '--no-filters', '--stdin'], { input: bytes });
  await withLock(context.repository, 'local', async () => {
    for (;;) {
      const from = await readRef(git, REPORTS_REF);
      const to = await commitReports(context, from, new Map([[reportPath(digest), { oid }]]));
      if (to === from || (await swapRefs(git, { ref: REPORTS_REF, from, to }))) return;
    }
  });
}

/** A commit on `parent` with these changes, or `parent` itself if they change nothing. */
export async function commitReports(
  context: Context,
  parent: string | null,
  edits: Map<string, FileEdit>,
): Promise<string> {
  const objects = new ObjectBatch(context.repository.git);
  const before = await treeOf(context.repository.git, parent);
  const tree = await objects.editTree(before, edits);
  if (parent && tree === before) return parent;
  const message = 'Store reports [skip ci]\n';
  const commit = await objects.commit({
    tree,
    parent,
    message,
    author: commitAuthor('git-handoff'),
    time: context.now(),
  });
  await objects.save();
  return commit;
}

export async function treeOf(git: Git, commit: string | null): Promise<string> {
  return commit ? ((await requireObjects(git, [`${commit}^{tree}`]))[0]?.oid as string) : EMPTY_TREE;
}

/** What is stored under each digest, unchecked. 'unreadable' means that git's own copy is damaged. */
export async function readFromReportsRef(
  git: Git,
  tip: string,
  digests: string[],
): Promise<(Buffer | 'unreadable' | undefined)[]> {
  try {
    return (
      await readObjects(
        git,
        digests.map((digest) => `${tip}:${reportPath(digest)}`),
      )
    ).map((object) => object?.bytes);
  } catch (error) {
    if (!(error instanceof HandoffError && ['damaged-object', 'missing-objects'].includes(error.code))) throw error;
    if (digests.length === 1) return [error.code === 'damaged-object' ? 'unreadable' : undefined];
    const half = Math.ceil(digests.length / 2);
    return [
      ...(await readFromReportsRef(git, tip, digests.slice(0, half))),
      ...(await readFromReportsRef(git, tip, digests.slice(half))),
    ];
  }
}
