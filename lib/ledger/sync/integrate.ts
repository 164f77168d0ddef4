// Takes what was fetched into the local ledger. The remote's order is the base, and local operations go after it.
import { type RefUpdate, swapRefs } from '../../git/refs.js';
import type { Board } from '../../model/board.js';
import { isSettledEdit } from '../../model/edit-conflicts.js';
import { KEPT_REFS, LEDGER_REF, VERIFIED_REF } from '../../model/layout.js';
import type { Entry } from '../../model/state.js';
import { readKey } from '../../signing/key-file.js';
import { clockWarnings } from '../../views/clock-text.js';
import { describeSetAside } from '../../views/entries.js';
import { Appender } from '../appender.js';
import { Cache, type Ledger } from '../cache/cache.js';
import type { Context } from '../context.js';
import { readSnapshot, type Snapshot, type SnapshotOptions, writeStopper } from '../snapshot.js';
import { assertFullyRead, unreadCommits } from '../too-new.js';
import { contains, setAsideBy } from './compare.js';
import { renamings } from './name-clash.js';
import { type Destination, type Rebased, rebase } from './rebase.js';

export interface Integrated extends Snapshot, Rebased {
  /** How many operations were new to the local ledger. */
  received: number;
}

/** Call it under the local lock. Afterwards `incoming` is null, unless what came in cannot be taken in yet. */
export async function integrate(context: Context, options: SnapshotOptions = {}): Promise<Integrated> {
  for (;;) {
    const snapshot = await readSnapshot(context, { ...options, partial: true });
    const { incoming, local } = snapshot;
    const unchanged = { ...snapshot, setAside: [], leftOut: [], received: 0 };
    // What this program cannot read never counts as verified, and is never left behind by a rebase.
    if (incoming?.kind !== 'news' || unreadCommits(snapshot.board)) return unchanged;
    const { remote, unpushed } = incoming;
    const ahead = await contains(context.repository.git, local, remote);
    // Nothing may follow an invalid commit, so local operations wait where they are until it is voided.
    if (!ahead && unpushed.length > 0 && writeStopper(remote.board)) return unchanged;
    const moved = ahead ? { ...unchanged, ledger: local } : await appendAll(context, remote, [[local, unpushed]]);
    const elsewhere = ahead ? [] : setAsideBy(remote.board, local.board);
    const setAside = [...elsewhere.filter((entry) => !isSettledEdit(remote.board, entry)), ...moved.setAside];
    const taken = await adopt(context, snapshot, { ...moved, setAside }, remote);
    if (!taken) continue;
    for (const warning of ahead ? [] : renamings(local.board, taken.board, unpushed)) context.warn(warning);
    return taken;
  }
}

export interface Moved extends Rebased {
  ledger: Ledger;
  /** How many edits this machine signed to merge others. */
  merges?: number;
}

/** Appends the operations of each source to `base`, as far as this machine's key allows. */
export async function appendAll(context: Context, base: Ledger, sources: [Ledger, Entry[][]][]): Promise<Moved> {
  assertFullyRead(base.board);
  for (const [source] of sources) {
    const unread = unreadCommits(source.board);
    if (unread && !(await contains(context.repository.git, base, source))) throw unread;
  }
  const operations = sources.flatMap(([, each]) => each);
  const key = operations.length > 0 ? readKey(context.keyPath) : undefined;
  if (!key || !base.board.trusts(key.publicKey.fingerprint)) return { ledger: base, setAside: [], leftOut: operations };
  const appender = new Appender(context, key, base);
  let merges = 0;
  const destination: Destination = {
    board: appender.board,
    append: (operation) => appender.append(operation),
    merge: async (edit) => {
      const { appendMerge } = await import('./merge-edit.js');
      if (await appendMerge(context, key, appender, edit)) merges++;
    },
  };
  const all: Rebased = { setAside: [], leftOut: [] };
  for (const [source, each] of sources) {
    const fresh = each.filter(([first]) => !appender.board.entry((first as Entry).id));
    const { setAside, leftOut } = await rebase(context.repository.git, source, fresh, destination);
    all.setAside.push(...setAside);
    all.leftOut.push(...leftOut);
  }
  return { ledger: await appender.finish(), ...all, merges };
}

/**
 * Makes `moved` the local ledger and `verified` the remote's known tip, in one step. Any ledger in `sources` that holds
 * operations which were left out gets a ref of its own. Undefined if another process moved a ref first.
 */
export async function adopt(
  context: Context,
  snapshot: Snapshot,
  moved: Moved,
  verified: Ledger | null,
  sources: Ledger[] = [snapshot.local],
): Promise<Integrated | undefined> {
  const { ledger, setAside, leftOut, merges = 0 } = moved;
  const kept = sources.filter(({ board }) => leftOut.some(([first]) => board.entry((first as Entry).id)));
  for (const { tip } of kept) await keepLedger(context, tip);
  const updates: RefUpdate[] = [{ ref: LEDGER_REF, from: snapshot.local.tip, to: ledger.tip }];
  if (verified) updates.push({ ref: VERIFIED_REF, from: snapshot.refs.get(VERIFIED_REF) ?? null, to: verified.tip });
  const cache = new Cache(context.repository);
  if (!cache.tips().has(ledger.tip))
    cache.save(ledger, [snapshot.local.tip, snapshot.verified?.tip ?? null, verified?.tip ?? null]);
  if (!(await swapRefs(context.repository.git, ...updates))) return undefined;

  tell(context, ledger.board, moved, kept);
  if (ledger.tip !== snapshot.local.tip) {
    const isNews = ({ id }: Entry): boolean => !snapshot.local.board.entry(id);
    for (const warning of clockWarnings(ledger.board, context.now(), isNews)) context.warn(warning);
  }
  const refs = new Map([...snapshot.refs, ...updates.map(({ ref, to }): [string, string] => [ref, to as string])]);
  const local = cache.load(ledger.tip) ?? ledger;
  const received = ledger.board.store.sequence - snapshot.local.board.store.sequence + leftOut.length - merges;
  return {
    ...snapshot,
    received,
    board: local.board,
    local,
    verified: verified ?? snapshot.verified,
    incoming: null,
    refs,
    setAside,
    leftOut,
  };
}

/** Gives a ledger that is about to be replaced a ref of its own, so that nothing in it is lost. */
export async function keepLedger(context: Context, tip: string): Promise<string> {
  const ref = `${KEPT_REFS}${tip}`;
  await swapRefs(context.repository.git, { ref, from: null, to: tip });
  return ref;
}

function tell(context: Context, board: Board, { setAside, leftOut }: Rebased, kept: Ledger[]): void {
  for (const entry of setAside) {
    const task = entry.type === 'edit' && board.task(entry.subject);
    context.warn(`${describeSetAside(board, entry)}${task ? "; run 'git handoff status' to see what conflicts" : ''}`);
  }
  if (leftOut.length === 0) return;
  const refs = kept.map(({ tip }) => `${KEPT_REFS}${tip}`);
  context.warn(
    `${leftOut.length} operation(s) could not be appended, as a key is not trusted; they are kept in ${refs.join(' and ')}; ` +
      `once it is trusted again, run 'git handoff sync --from ${refs[0]}'`,
  );
}
