// Joins another reports ref into the local one, and brings the result in line with the ledger: what is redacted goes,
// what may not be plain is sealed or made private, and every trusted key gets access.
import { rmSync } from 'node:fs';
import { readFileIfPresent, savePrivateFile } from '../../files.js';
import type { Git } from '../../git/git.js';
import { diffTrees } from '../../git/history.js';
import type { FileEdit } from '../../git/object-batch.js';
import { EMPTY_TREE, readObjects } from '../../git/objects.js';
import { readRef, readRefs, swapRefs } from '../../git/refs.js';
import type { Board } from '../../model/board.js';
import { FETCHED_REFS, LOCAL_REFS, REPORTS_REF } from '../../model/layout.js';
import { digestOf } from '../../signing/canonical.js';
import { readKey } from '../../signing/key-file.js';
import { type Context, privatePath } from '../context.js';
import { withLock } from '../lock.js';
import { type Chooser, choose } from './choose.js';
import { historyBreaks, privateReportPath, type ReportRules } from './policy.js';
import { commitReports, FORMS, listReports, readStored, reportAt, reportPath, treeOf } from './reports-ref.js';

export interface Merge {
  board: Board;
  policy: ReportRules;
  theirs: string | null;
  /** The home remote's ref, whose history is kept and to which the result goes, or that of some other copy. */
  source: { fetchedRef: string } | 'copy';
}

export interface Merged {
  /** Null when there is no report to share. */
  tip: string | null;
  /** For the local ref: `tip`, and on top of it any reports that are not to leave. */
  local: string | null;
  /** The commit that was merged into, and the files in which `tip` differs from it. */
  base: string | null;
  edits: Map<string, FileEdit>;
  /** The history of `base` holds what it must not, so `tip` has no parent. */
  afresh: boolean;
}

/** Names the latest local tip that was found to be in line, and with what. Without it, every report is looked at again. */
export const REVIEWED_FILE = 'reports-reviewed';

export async function merge(context: Context, request: Merge): Promise<Merged> {
  const { repository } = context;
  const { board, policy, source } = request;
  const own = readKey(context.keyPath);
  const key = own && board.trusts(own.publicKey.fingerprint) ? own : undefined;
  const rules = rulesOf(request, key?.publicKey.fingerprint);
  return withLock(repository, 'local', async () => {
    const reviewed = reviewedUnder(context, rules);
    if (reviewed === undefined) await dropRedacted(context, policy, source === 'copy' ? null : source.fetchedRef);
    for (;;) {
      const from = await readRef(repository.git, REPORTS_REF);
      const merged = await combine({ context, board, policy, key, keyLists: new Map() }, request, from, reviewed);
      if (merged.local !== from && !(await swapRefs(repository.git, { ref: REPORTS_REF, from, to: merged.local })))
        continue;
      savePrivateFile(privatePath(repository, REVIEWED_FILE), `${rules} ${merged.local ?? ''}`, { durable: false });
      return merged;
    }
  });
}

/** Whether merging could change nothing, as both refs are at a tip that was already found to be in line. */
export function isInLine(context: Context, request: Merge, ours: string | null): boolean {
  const own = readKey(context.keyPath)?.publicKey.fingerprint;
  const rules = rulesOf(request, own && request.board.trusts(own) ? own : undefined);
  return ours === request.theirs && reviewedUnder(context, rules) === (ours ?? '');
}

function rulesOf({ board: { store }, policy }: Merge, key: string | undefined): string {
  return digestOf([store.trust, policy.mode, [...policy.redacted], key ?? null]);
}

function reviewedUnder({ repository }: Context, rules: string): string | undefined {
  const [was, tip] = readFileIfPresent(privatePath(repository, REVIEWED_FILE))?.toString().split(' ') ?? [];
  return was === rules ? tip : undefined;
}

async function combine(
  chooser: Chooser,
  { theirs, source }: Merge,
  ours: string | null,
  reviewed: string | undefined,
): Promise<Merged> {
  const { context, board, policy, key, keyLists } = chooser;
  const { git } = context.repository;
  const base = source === 'copy' ? ours : theirs;
  const [reviewedTree] = reviewed ? await readObjects(git, [`${reviewed}^{tree}`]) : [];
  const digests = await touchedReports(git, reviewedTree?.oid ?? EMPTY_TREE, ours, theirs);
  const [own, other] = await Promise.all([listReports(git, ours, digests), listReports(git, theirs, digests)]);
  const lists = [...new Set([...own.values(), ...other.values()].flatMap(({ keys }) => keys ?? []))];
  for (const [index, text] of (await readStored(git, lists)).entries()) keyLists.set(lists[index] as string, text);

  const edits = new Map<string, FileEdit>();
  const keptBack = new Map<string, FileEdit>();
  for (const digest of digests) {
    const copies = { digest, ours: own.get(digest) ?? {}, theirs: other.get(digest) ?? {} };
    const choice = await choose(chooser, { ...copies, isLeaving: source !== 'copy' && !copies.theirs.sealed });
    const present = source === 'copy' ? copies.ours : copies.theirs;
    // A report that no envelope names is of a capture that failed, or that is still running. Nobody could redact it.
    const mayLeave = source === 'copy' || other.has(digest) || board.entriesBy('report', digest).length > 0;
    for (const form of FORMS) {
      const edit = choice[form] ?? null;
      const isSame = edit === null ? !present[form] : (edit as { oid?: string }).oid === (present[form] ?? '');
      if (!isSame) (mayLeave ? edits : keptBack).set(reportPath(digest, form), edit);
    }
  }
  const enforced: ReportRules = key ? policy : { ...policy, mode: 'plain' };
  const afresh = base !== null && (await historyBreaks(git, enforced, base, reviewedTree && reviewed));
  const tip = base || edits.size > 0 ? await commitReports(context, base, edits, { afresh }) : null;
  const local = keptBack.size > 0 ? await commitReports(context, tip, keptBack) : tip;
  return { tip, local, base, edits, afresh };
}

/** The reports that are new here since the last review, or on which the two sides differ. */
async function touchedReports(
  git: Git,
  reviewed: string,
  ours: string | null,
  theirs: string | null,
): Promise<Set<string>> {
  const [own, other] = await Promise.all([treeOf(git, ours), treeOf(git, theirs)]);
  const changes = await diffTrees(git, [
    [reviewed, own],
    [own, other],
  ]);
  return new Set(changes.flat().flatMap(({ path }) => reportAt(path.toString())?.digest ?? []));
}

/** From the private folder, and from the refs of other remotes and earlier stores. The home remote's follows a push. */
async function dropRedacted(context: Context, { redacted }: ReportRules, homeRef: string | null): Promise<void> {
  const { repository } = context;
  if (redacted.size === 0) return;
  for (const digest of redacted) rmSync(privateReportPath(repository, digest), { force: true });
  const edits = new Map(
    [...redacted].flatMap((digest) => FORMS.map((form) => [reportPath(digest, form), null] as const)),
  );
  for (const [ref, from] of await readRefs(repository.git, FETCHED_REFS, LOCAL_REFS)) {
    if (!ref.endsWith('/reports') || ref === homeRef) continue;
    if (!(await historyBreaks(repository.git, { mode: 'plain', redacted }, from))) continue;
    await swapRefs(repository.git, { ref, from, to: await commitReports(context, from, edits, { afresh: true }) });
  }
}
