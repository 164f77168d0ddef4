import { readdirSync, rmSync, statSync } from 'node:fs';
import { ifPresent } from '../files.js';
import type { PruneReply } from '../generated/types.js';
import { readRefs, swapRefs } from '../git/refs.js';
import { pushRefs } from '../git/transport.js';
import { type Context, privatePath } from '../ledger/context.js';
import { dropIntent, listIntents } from '../ledger/intents.js';
import { withLock } from '../ledger/lock.js';
import { privateReportPath } from '../ledger/reports/policy.js';
import { readSnapshot, remoteTrouble } from '../ledger/snapshot.js';
import { pull } from '../ledger/sync/exchange.js';
import { type Home, homeOf } from '../ledger/sync/home.js';
import { assertFullyRead } from '../ledger/too-new.js';
import { workRef } from '../ledger/work-refs.js';
import { DAY } from '../limits.js';
import { workIn } from '../model/attempts.js';
import type { Board } from '../model/board.js';
import { WORK_REFS } from '../model/layout.js';
import { hasEnded } from '../model/state.js';
import { isEvidence } from '../views/entries.js';

export interface PruneRequest {
  /** Only say what would go, judging by what was last fetched. */
  dryRun?: boolean;
  /** Also remove private reports that were last captured longer ago than this. */
  reportsOlderThanMs?: number;
  /** Leave the home remote alone. */
  offline?: boolean;
}

/** Whether each piece of carried work (by commit) and each report (by digest) is still needed, and its last use. */
type Uses = Map<string, { needed: boolean; time: number }>;

/** Work or a report that no envelope names is kept this long, as the command that made it may still be running. */
const ORPHAN_GRACE_MS = DAY;

/** Removes what no unfinished task points at. The ledger and the shared reports are never pruned. */
export async function prune(context: Context, request: PruneRequest = {}): Promise<PruneReply> {
  const { repository } = context;
  const dryRun = request.dryRun === true;
  const home = request.offline ? null : homeOf(repository);
  // Fetch first: another clone may have reopened a task, whose work is then needed again.
  const snapshot =
    home && !dryRun ? await withLock(repository, 'remote', () => pull(context, home)) : await readSnapshot(context);
  const trouble = remoteTrouble(snapshot);
  if (trouble) throw trouble;
  assertFullyRead(snapshot.board);
  const uses = usesOf(snapshot.board);
  const work = await spentWork(context, home, uses);
  const intents = listIntents(repository, 'settled');
  const reports = request.reportsOlderThanMs === undefined ? [] : oldReports(context, uses, request.reportsOlderThanMs);
  if (!dryRun) {
    await removeWork(context, home, work);
    for (const intent of intents) dropIntent(repository, intent);
    for (const digest of reports) rmSync(privateReportPath(repository, digest), { force: true });
  }
  return { dryRun, work: [...new Set(work.values())], intents: intents.map(({ operation }) => operation), reports };
}

function usesOf(board: Board): Uses {
  const uses: Uses = new Map();
  for (const entry of board.entries()) {
    const name = isEvidence(entry) ? entry.body.report.sha256 : workIn(entry);
    if (!name) continue;
    const earlier = uses.get(name);
    const task = board.task(entry.subject as string);
    const needed = earlier?.needed || !task || !hasEnded(task);
    uses.set(name, { needed, time: Math.max(earlier?.time ?? 0, Date.parse(entry.time)) });
  }
  return uses;
}

/** The local and fetched work refs that are no longer needed, with their commits. */
async function spentWork(
  { repository: { git }, now }: Context,
  home: Home | null,
  uses: Uses,
): Promise<Map<string, string>> {
  const spent = new Map<string, string>();
  const refs = await readRefs(git, WORK_REFS, ...(home ? [home.fetchedRef('work/')] : []));
  for (const [ref, commit] of refs) {
    const use = uses.get(commit);
    // Only a local ref can be judged an orphan. Another clone may yet push the envelope that names a fetched one.
    const isOrphan = async (): Promise<boolean> =>
      refs.has(workRef({ commit })) &&
      now().getTime() -
        1000 * Number(await git.text(['log', '-1', '--no-show-signature', '--format=%ct', commit, '--'])) >
        ORPHAN_GRACE_MS;
    if (use ? !use.needed : await isOrphan()) spent.set(ref, commit);
  }
  return spent;
}

async function removeWork(
  { repository: { git } }: Context,
  home: Home | null,
  work: Map<string, string>,
): Promise<void> {
  const fetched = [...work].filter(([ref]) => !ref.startsWith(WORK_REFS));
  if (home && fetched.length > 0) {
    const pushes = fetched.map(([ref, lease]) => ({
      ref: home.remoteRef(ref.slice(home.fetchedRef('').length)),
      to: null,
      lease,
    }));
    const outcomes = await pushRefs(git, home.remote, pushes, home.timeoutMs);
    for (const [index, { status, detail }] of outcomes.entries()) {
      if (status === 'unknown') throw home.unreachable(detail);
      if (status === 'declined') throw home.declined(pushes[index]?.ref as string, detail);
    }
  }
  if (work.size === 0) return;
  // Deleting refs at the remote has already removed some of their fetched copies.
  const left = [...(await readRefs(git, WORK_REFS, ...(home ? [home.fetchedRef('work/')] : [])))].filter(([ref]) =>
    work.has(ref),
  );
  await swapRefs(git, ...left.map(([ref, from]) => ({ ref, from, to: null })));
}

function oldReports({ repository, now }: Context, uses: Uses, ageMs: number): string[] {
  const digests = ifPresent(() => readdirSync(privatePath(repository, 'reports'))) ?? [];
  return digests.filter((digest) => {
    if (!/^[0-9a-f]{64}$/.test(digest)) return false;
    const use = uses.get(digest);
    if (use) return !use.needed && now().getTime() - use.time >= ageMs;
    return now().getTime() - statSync(privateReportPath(repository, digest)).mtimeMs > Math.max(ageMs, ORPHAN_GRACE_MS);
  });
}
