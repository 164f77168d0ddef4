// The reports ref: unsigned commits whose tree has each report at a path made from its digest, which is its only proof.
import { HandoffError } from '../../errors.js';
import type { Git } from '../../git/git.js';
import { listFiles } from '../../git/listing.js';
import { hashObject, writeLoose } from '../../git/loose-objects.js';
import { type FileEdit, ObjectBatch } from '../../git/object-batch.js';
import { EMPTY_TREE, readObjects, requireObjects } from '../../git/objects.js';
import { readRef, swapRefs } from '../../git/refs.js';
import { REPORTS_REF } from '../../model/layout.js';
import { commitAuthor } from '../../views/commit-message.js';
import type { Context } from '../context.js';
import { withLock } from '../lock.js';

export const FORMS = ['plain', 'sealed', 'keys'] as const;
export type Form = (typeof FORMS)[number];
/** The blobs that one tree has for one report. */
export type ReportFiles = Partial<Record<Form, string>>;
/** Bytes as they are stored, unchecked. 'unreadable' means that git's own copy is damaged. */
export type Stored = Buffer | 'unreadable' | undefined;

/** Past this, listing the whole tree is cheaper than naming its folders. */
const NAMED_FOLDERS = 200;

export function reportPath(digest: string, form: Form = 'plain'): string {
  return `${digest.slice(0, 2)}/${digest.slice(2, 4)}/${digest}${form === 'plain' ? '' : `.${form}`}`;
}

/** Undefined for a file that is no part of a report. */
export function reportAt(path: string): { digest: string; form: Form } | undefined {
  const [, digest, form = 'plain'] = /([0-9a-f]{64})(?:\.(sealed|keys))?$/.exec(path) ?? [];
  return digest && path === reportPath(digest, form as Form) ? { digest, form: form as Form } : undefined;
}

/** Returns the id of the stored blob. */
export async function writeBlob(git: Git, bytes: Buffer, { compress = true } = {}): Promise<string> {
  const oid = hashObject('blob', bytes);
  if (await writeLoose(git, [{ oid, type: 'blob', bytes }])) return oid;
  const settings = compress ? [] : ['-c', 'core.looseCompression=0'];
  return git.text([...settings, 'hash-object', '-w', '--no-filters', '--stdin'], { input: bytes });
}

export async function addToReportsRef(context: Context, edits: Map<string, FileEdit>): Promise<void> {
  const { git } = context.repository;
  await withLock(context.repository, 'local', async () => {
    for (;;) {
      const from = await readRef(git, REPORTS_REF);
      const to = await commitReports(context, from, edits);
      if (to === from || (await swapRefs(git, { ref: REPORTS_REF, from, to }))) return;
    }
  });
}

/** `base` with these changes: itself if they change nothing, or else its child. `afresh` leaves its history behind. */
export async function commitReports(
  context: Context,
  base: string | null,
  edits: Map<string, FileEdit>,
  { afresh = false } = {},
): Promise<string> {
  if (base && !afresh && edits.size === 0) return base;
  const objects = new ObjectBatch(context.repository.git);
  const before = await treeOf(context.repository.git, base);
  const tree = await objects.editTree(before, edits);
  if (base && !afresh && tree === before) return base;
  const commit = await objects.commit({
    tree,
    parent: afresh ? null : base,
    message: 'Store reports [skip ci]\n',
    author: commitAuthor('git-handoff'),
    time: context.now(),
  });
  await objects.save();
  return commit;
}

export async function treeOf(git: Git, commit: string | null): Promise<string> {
  return commit ? ((await requireObjects(git, [`${commit}^{tree}`]))[0]?.oid as string) : EMPTY_TREE;
}

/** The files that a commit has for these reports, and perhaps for others. */
export async function listReports(
  git: Git,
  commit: string | null,
  digests: Set<string>,
): Promise<Map<string, ReportFiles>> {
  const reports = new Map<string, ReportFiles>();
  if (!commit || digests.size === 0) return reports;
  const folders = digests.size > NAMED_FOLDERS ? [] : [...digests].map((digest) => reportPath(digest).slice(0, 5));
  for (const [path, oid] of await listFiles(git, commit, folders)) {
    const at = reportAt(path);
    if (at) reports.set(at.digest, { ...reports.get(at.digest), [at.form]: oid });
  }
  return reports;
}

/** `names` are ids or `COMMIT:PATH`. One damaged object does not keep the others from being read. */
export async function readStored(git: Git, names: string[]): Promise<Stored[]> {
  try {
    return (await readObjects(git, names)).map((object) => object?.bytes);
  } catch (error) {
    if (!(error instanceof HandoffError && ['damaged-object', 'missing-objects'].includes(error.code))) throw error;
    if (names.length === 1) return [error.code === 'damaged-object' ? 'unreadable' : undefined];
    const half = Math.ceil(names.length / 2);
    return [...(await readStored(git, names.slice(0, half))), ...(await readStored(git, names.slice(half)))];
  }
}
