// Which branches are ours to write, and the commit that brings one up to date.
import { refused } from '../errors.js';
import type { Git } from '../git/git.js';
import { type FileEdit, ObjectBatch } from '../git/object-batch.js';
import { EMPTY_TREE, hashObject } from '../git/objects.js';
import { listFiles, readStamp, type Stamp } from '../git/revisions.js';
import type { Context } from '../ledger/context.js';
import type { Snapshot } from '../ledger/snapshot.js';
import type { Store } from '../model/state.js';
import { commitAuthor } from '../views/commit-message.js';
import type { EvidenceEntry } from '../views/entries.js';
import { publishedPages, publishedReportPath, REPORTS_FOLDER } from '../views/pages/published.js';
import { plainReports, readPlainReports } from './plain-reports.js';

const TRAILER = 'Published-Store';
const PUBLISHER = commitAuthor('git-handoff');

export interface Edition {
  commit: string;
  reports: number;
  restarted: boolean;
}

/** The tip of a ref, which `publish` must have made for this store or for the one that it succeeds. Null if it has none. */
export async function ourTip(git: Git, ref: string, store: Store, name: string): Promise<Stamp | null> {
  const stamp = await readStamp(git, ref, TRAILER);
  if (!stamp) return null;
  if (stamp.committer === PUBLISHER.name && [store.id, store.predecessor].includes(stamp.trailer)) return stamp;
  throw refused(
    'foreign-branch',
    `cannot publish to ${name}: its latest commit was not made by 'publish' for this store`,
    {
      hint: "name another branch with 'git handoff publish --branch NAME'",
    },
  );
}

/**
 * A commit of the whole board on `base`, or `base` itself if nothing changed. Within one history reports are only ever
 * added, so the tip shows all that the history holds. When one must go, the history goes with it.
 *
 * `checked` is a commit made in this clone, whose reports need not be read again.
 */
export async function commitEdition(
  context: Context,
  snapshot: Snapshot,
  base: Stamp | null,
  checked: Stamp | null,
): Promise<Edition> {
  const { git } = context.repository;
  const { board } = snapshot;
  const filesOf = async (tip: Stamp | null): Promise<Map<string, string>> =>
    tip ? listFiles(git, tip.commit) : new Map();
  const old = await filesOf(base);
  const files = await reportFiles(context, snapshot, checked?.commit === base?.commit ? old : await filesOf(checked));
  const reports = files.size;
  const lost = [...old].some(([path, oid]) => path.startsWith(REPORTS_FOLDER) && files.get(path) !== oid);
  // A store is refounded to get rid of something, so its successor does not keep the published history either.
  const restarted = base !== null && (lost || base.trailer !== board.store.id);

  const edits = new Map<string, FileEdit>([...old.keys()].map((path) => [path, null]));
  const put = (path: string, oid: string, edit: FileEdit): void => {
    if (old.get(path) === oid) edits.delete(path);
    else edits.set(path, edit);
  };
  for (const [path, oid] of files) put(path, oid, { oid });
  for (const [path, page] of publishedPages(board, (sha256) => files.has(publishedReportPath(sha256))))
    put(path, hashObject('blob', Buffer.from(page)), page);
  if (base && edits.size === 0) return { commit: base.commit, reports, restarted };

  const objects = new ObjectBatch(git);
  const commit = await objects.commit({
    tree: await objects.editTree(base?.tree ?? EMPTY_TREE, edits),
    parent: base && !restarted ? base.commit : null,
    message: `Publish the board after command ${board.store.sequence} [skip ci]\n\n${TRAILER}: ${board.store.id}\n`,
    author: PUBLISHER,
    time: context.now(),
  });
  await objects.save();
  return { commit, reports, restarted };
}

/** The blob of each report to publish, by its path. */
async function reportFiles(
  context: Context,
  snapshot: Snapshot,
  checked: Map<string, string>,
): Promise<Map<string, string>> {
  const { board } = snapshot;
  const files = new Map<string, string>();
  const unread: EvidenceEntry[] = [];
  for (const [sha256, entry] of plainReports(board, board.entriesByPrefix('report', '') as Iterable<EvidenceEntry>)) {
    const oid = checked.get(publishedReportPath(sha256));
    if (oid) files.set(publishedReportPath(sha256), oid);
    else unread.push(entry);
  }
  // A plain report is a blob in the reports ref already, so the branch shares it.
  for await (const { entry, bytes } of readPlainReports(context, snapshot, unread))
    files.set(publishedReportPath(entry.body.report.sha256), hashObject('blob', bytes));
  return files;
}
