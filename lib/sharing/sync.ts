import { invalid, refused, unavailable } from '../errors.js';
import type { SyncReply } from '../generated/types.js';
import { orWarn } from '../ledger/aftermath.js';
import type { Ledger } from '../ledger/cache/cache.js';
import { keepCheckpoint } from '../ledger/checkpoints/make.js';
import type { Context } from '../ledger/context.js';
import { withLock } from '../ledger/lock.js';
import { type Incoming, readSnapshot, remoteTrouble, type Snapshot, writeStopper } from '../ledger/snapshot.js';
import { exchangeAttachments, tryAttachments } from '../ledger/sync/attachments.js';
import { hasBacklog, pushInParts } from '../ledger/sync/backlog.js';
import { operationsMissingFrom } from '../ledger/sync/compare.js';
import { confirmPush, pull, pushLedger, untilWon } from '../ledger/sync/exchange.js';
import { backfill } from '../ledger/sync/fetch.js';
import { type Home, homeOf } from '../ledger/sync/home.js';
import { adopt, keepLedger } from '../ledger/sync/integrate.js';
import { assertExtends } from '../ledger/sync/judge-update.js';
import { settlePushes } from '../ledger/sync/push-intents.js';
import type { Rebased } from '../ledger/sync/rebase.js';
import { repairedLedger } from '../ledger/sync/repair.js';
import type { Board } from '../model/board.js';
import { toEntryView } from '../views/entries.js';
import { followSync } from './publish.js';
import { takeInCopy } from './take-in-copy.js';

export interface SyncRequest {
  /** After a rewind, put back what the remote has lost. */
  repair?: boolean;
  /** A bundle, a repository or a ref that holds another copy of this ledger. */
  from?: string;
  /** With `from`, do not go on to the home remote. */
  offline?: boolean;
  /** Fetch the remote's reports only if some are to be sent. */
  leavesReports?: boolean;
}

/** Fetches from the home remote and pushes to it. It is always safe to run again. */
export async function sync(
  context: Context,
  request: SyncRequest = {},
  home: Home | null = homeOf(context.repository),
): Promise<SyncReply> {
  if (request.offline && request.from === undefined)
    throw invalid('usage', 'sync talks to the home remote, so --offline needs --from');
  const reply: SyncReply = {
    remote: null,
    received: 0,
    sent: 0,
    restored: 0,
    setAside: [],
    displaced: [],
    leftOut: 0,
    reportsLeft: [],
  };
  if (request.from !== undefined) {
    const taken = await takeInCopy(context, request.from);
    reply.received += taken.received;
    countSetAside(reply, taken.board, taken);
    if (!home || request.offline) return reply;
  }
  if (!home) {
    await readSnapshot(context);
    throw refused('no-home-remote', 'this clone names no home remote to sync with', {
      hint: "run 'git handoff init --remote NAME'",
    });
  }
  reply.remote = home.remote;
  const snapshot = await home.inTurn(context.repository, async () => {
    await backfill(context, home, 'ledger');
    return untilWon(home, async (attempt) => {
      if (attempt > 2 && hasBacklog(await readSnapshot(context, { home, quiet: true, withoutPreview: true })))
        reply.sent += await pushInParts(context, home);
      return exchange(context, home, request, reply);
    });
  });
  // Under a deadline, as in the pre-push hook, running out of time for reports and carried work is not a failure.
  const share = home.hasDeadline ? tryAttachments : exchangeAttachments;
  reply.reportsLeft = await share(context, home, snapshot, { fetch: !request.leavesReports });
  if (!home.hasDeadline)
    await orWarn(context, 'new clones will join more slowly, as no checkpoint was shared', () =>
      keepCheckpoint(context),
    );
  await followSync(context, home);
  return reply;
}

/** Tries once to fetch, merge and push the ledger. Undefined if another writer got there first. */
async function exchange(
  context: Context,
  home: Home,
  { repair }: SyncRequest,
  reply: SyncReply,
): Promise<Snapshot | undefined> {
  const snapshot = await pull(context, home, { scope: 'ledger', quiet: true });
  const { incoming, local, verified, board } = snapshot;
  reply.received += snapshot.received;
  countSetAside(reply, board, snapshot);
  if (repair && incoming?.kind === 'rewound')
    return (await putBack(context, home, snapshot, incoming, reply)) && exchange(context, home, {}, reply);
  const stopper = writeStopper(board);
  const trouble = remoteTrouble(snapshot) ?? (incoming || stopper?.code === 'invalid-commit' ? stopper : undefined);
  if (trouble) throw trouble;
  assertExtends(verified, local);
  if (!(await send(context, home, snapshot, local))) return undefined;
  reply.sent += operationsMissingFrom(verified?.board, board).length;
  if (local.tip !== verified?.tip) await confirmPush(context, snapshot, home, local);
  await settlePushes(context, await readSnapshot(context, { home }));
  return snapshot;
}

async function putBack(
  context: Context,
  home: Home,
  snapshot: Snapshot,
  incoming: Incoming & { kind: 'rewound' },
  reply: SyncReply,
): Promise<true | undefined> {
  const moved = await repairedLedger(context, snapshot, incoming);
  const overwritten = snapshot.refs.get(home.fetchedRef('ledger'));
  const { remote } = incoming;
  if (
    remote &&
    moved.leftOut.some(
      ([first]) => first && remote.board.entry(first.id) && moved.ledger.board.trusts(first.author.key),
    )
  ) {
    throw refused(
      'untrusted-key',
      'the remote has gained operations since the rewind, and only a trusted key can put them in order',
      {
        hint: "run 'git handoff sync --repair' in a clone that may write",
      },
    );
  }
  if (overwritten && (!remote || moved.leftOut.length > 0)) await keepLedger(context, overwritten);
  if (!(await send(context, home, snapshot, moved.ledger, true))) return undefined;
  // If a local write got in between, the next integration finds the repaired remote and appends that write to it.
  await withLock(context.repository, 'local', () =>
    adopt(context, snapshot, moved, moved.ledger, remote ? [snapshot.local, remote] : undefined),
  );
  reply.restored += incoming.lost.filter(({ id }) => moved.ledger.board.entry(id)).length;
  countSetAside(reply, moved.ledger.board, moved);
  reply.displaced = reply.setAside.filter(({ type }) => type === 'claim' || type === 'resume');
  return true;
}

async function send(
  context: Context,
  home: Home,
  snapshot: Snapshot,
  ledger: Ledger,
  overwrite = false,
): Promise<boolean> {
  const { status, detail } = await pushLedger(context, snapshot, home, ledger, { allNotes: !overwrite, overwrite });
  if (status === 'declined') throw home.declined(home.remoteRef('ledger'), detail);
  if (status === 'unknown')
    throw unavailable('remote-unreachable', `'${home.remote}' did not answer the push: ${detail}`, {
      hint: "run 'git handoff sync' again",
    });
  return status === 'accepted';
}

function countSetAside(reply: SyncReply, board: Board, { setAside, leftOut }: Rebased): void {
  reply.setAside.push(...setAside.map((entry) => toEntryView(board, entry)));
  reply.leftOut += leftOut.length;
}
