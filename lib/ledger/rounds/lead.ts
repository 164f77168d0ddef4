// Leads one round: fetches, builds this write's commit, lets the followers add theirs, and pushes.
import { Cache, type Ledger } from '../cache/cache.js';
import { readLedger } from '../read.js';
import { holdBackReports } from '../reports/replicate.js';
import { remoteTrouble, type Snapshot } from '../snapshot.js';
import type { BranchOutcome } from '../sync/alongside.js';
import { bringsAttachments } from '../sync/attachments.js';
import { bearingOn, fetchAndAppend, hasBacklog } from '../sync/backlog.js';
import { pull, pushLedger, pushWork } from '../sync/exchange.js';
import { gather, Ticket } from '../sync/group.js';
import { pushLargeFiles } from '../sync/large-files.js';
import { type Round, staysWithin, whatGoesAhead } from './decide.js';
import { type Built, type Offered, type PendingWrite, tipsOf } from './pending-write.js';

export interface LedRound {
  round: Round;
  outcome: BranchOutcome;
  offered: Offered;
  /** The ledger that was pushed, with the followers' commits. */
  pushed: Ledger;
}

/** What the fetch gives a round to build on. */
interface Footing {
  snapshot: Snapshot;
  base: Ledger;
  /** Set if `base` has only the unpushed operations that bear on these tasks. */
  narrowedTo?: Set<string | null>;
}

/** The caller holds the remote lock. Undefined if the round was given up before its push, and must be led again. */
export async function leadRound<Written>(
  write: PendingWrite<Written>,
): Promise<LedRound | { earlier: Written } | undefined> {
  const footing = (await fetchNarrowly(write)) ?? (await fetchWhole(write));
  const { snapshot, narrowedTo } = footing;
  write.latest = snapshot;
  // The snapshot of a narrowed round shows the local board, so a receipt is looked for on the remote's.
  const remote = narrowedTo && snapshot.incoming?.kind === 'news' ? snapshot.incoming.remote : undefined;
  const earlier = write.lookUp(remote ? { ...snapshot, board: remote.board } : snapshot);
  if (earlier) return { earlier };
  const trouble = remoteTrouble(snapshot);
  if (trouble) throw trouble;

  write.approach = { ...write.approach, narrowTo: undefined };
  const built = await build(write, footing);
  if (!built) return undefined;
  await sendAhead(write, snapshot, built);
  const offered = write.offer(built, snapshot.refs.get(write.home.fetchedRef('ledger')) ?? null);
  const { outcome, pushed } = await push(write, footing, built.ledger);
  const round: Round = {
    role: 'leader',
    status: outcome.status,
    hadFollowers: pushed !== built.ledger,
    hasBacklog: narrowedTo !== undefined || hasBacklog(snapshot),
    entries: built.entries,
  };
  return { round, outcome, offered, pushed };
}

async function fetchWhole<Written>(write: PendingWrite<Written>): Promise<Footing> {
  const snapshot = await pull(write.context, write.home, { scope: 'ledger' });
  write.lacksAttachments ||= bringsAttachments(snapshot);
  return { snapshot, base: snapshot.incoming?.remote ?? snapshot.local };
}

async function fetchNarrowly<Written>(write: PendingWrite<Written>): Promise<Footing | undefined> {
  const { narrowTo } = write.approach;
  if (!narrowTo) return undefined;
  const narrow = await fetchAndAppend(write.context, write.home, (unpushed, board) =>
    bearingOn(narrowTo, unpushed, board),
  );
  return narrow && { snapshot: narrow.snapshot, base: narrow.ledger, narrowedTo: narrowTo };
}

/** Undefined if a narrowed round cannot be trusted with the decision. Its refusal, too, may come from what was left out. */
async function build<Written>(
  { decision }: PendingWrite<Written>,
  { snapshot, base, narrowedTo }: Footing,
): Promise<Built | undefined> {
  if (!narrowedTo) return decision.build(snapshot, base);
  const built = await decision.build(snapshot, base).catch(() => undefined);
  return built && staysWithin(narrowedTo, built.entries) ? built : undefined;
}

/** Sends what cannot wait until the remote has accepted the operation. No report can make this fail. */
async function sendAhead<Written>(write: PendingWrite<Written>, snapshot: Snapshot, built: Built): Promise<void> {
  const { context, home } = write;
  const { holdsBackReports, sharesReports } = whatGoesAhead(built.entries);
  if (holdsBackReports) await holdBackReports(context, snapshot, home, built.ledger.board);
  await pushWork(context, home, built.entries);
  const branchTip = write.decision.alongside?.to;
  if (branchTip) await pushLargeFiles(context.repository, home, branchTip);
  if (sharesReports) await write.shareAttachments(snapshot, { isInTurn: true });
}

/** Pushes `own`, with the commits of the processes that wait where the round takes followers. */
async function push<Written>(
  { context, home, decision, approach }: PendingWrite<Written>,
  { snapshot, narrowedTo }: Footing,
  own: Ledger,
): Promise<Pick<LedRound, 'outcome' | 'pushed'>> {
  const { repository } = context;
  const send = (ledger: Ledger): Promise<BranchOutcome> =>
    pushLedger(context, snapshot, home, ledger, { alongside: decision.alongside });
  if (narrowedTo || approach.mustPushAlone || Ticket.waiting(repository).length === 0)
    return { outcome: await send(own), pushed: own };

  const keep = [...tipsOf(snapshot), own.tip];
  new Cache(repository).save(own, keep);
  const group = await gather(repository, { base: snapshot.refs.get(home.fetchedRef('ledger')) ?? null, tip: own.tip });
  let pushed = own;
  try {
    if (group.tip !== own.tip) pushed = await readLedger(context, group.tip, { keep });
  } catch (error) {
    group.end({ status: 'unsent', detail: '' });
    throw error;
  }
  const outcome = await send(pushed);
  group.end({ status: outcome.status, detail: outcome.detail });
  return { outcome, pushed };
}
