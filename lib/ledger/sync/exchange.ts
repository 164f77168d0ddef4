// Taking in what the home remote has, and sending it what it lacks.

import { HandoffError, unavailable } from '../../errors.js';
import { type RefUpdate, readRef, swapRefs } from '../../git/refs.js';
import { type PushOutcome, pushRefs, type RefPush } from '../../git/transport.js';
import { NOTES_REF } from '../../model/layout.js';
import type { Entry } from '../../model/state.js';
import { Cache, type Ledger } from '../cache/cache.js';
import type { Context } from '../context.js';
import { withLock } from '../lock.js';
import { regenerateNotes } from '../notes.js';
import { readSnapshot, remoteTrouble, type Snapshot } from '../snapshot.js';
import { readdressedHome, recordAddress } from './address.js';
import { type BranchOutcome, pushAlongside } from './alongside.js';
import { backOff } from './back-off.js';
import { operationsMissingFrom } from './compare.js';
import { backfill, fetchHome } from './fetch.js';
import { type Home, homeOf, recordSync, type Scope } from './home.js';
import { type Integrated, integrate } from './integrate.js';
import { pushLargeFiles } from './large-files.js';

/** Each lost race is a write by another clone, so this outlasts a burst of that many. */
const MAX_ATTEMPTS = 100;

/** Fetches, and takes in what came. The local lock is held only for the second half. */
export async function pull(
  context: Context,
  home: Home,
  { scope = 'all', quiet }: { scope?: Scope; quiet?: boolean } = {},
): Promise<Integrated> {
  await fetchHome(context, home, scope);
  const takeIn = (): Promise<Integrated> =>
    withLock(context.repository, 'local', () => integrate(context, { home, quiet }));
  const snapshot = await takeIn().catch(async (error: unknown) => {
    if (!(error instanceof HandoffError && error.code === 'missing-objects')) throw error;
    await backfill(context, home, scope);
    return takeIn();
  });
  const readdressed = snapshot.incoming?.kind === 'rewound' && readdressedHome(context.repository, home);
  if (readdressed) throw readdressed;
  if (snapshot.incoming) return snapshot;
  recordSync(context.repository);
  recordAddress(context.repository, home);
  if (!context.repository.config.has('handoff.email')) return snapshot;
  const { recommitUnpushed } = await import('./recommit.js');
  return recommitUnpushed(context, home, snapshot);
}

/** The store as the home remote has it now, or as this clone has it if there is none. */
export async function freshSnapshot(context: Context): Promise<Snapshot> {
  const home = homeOf(context.repository);
  if (!home) return readSnapshot(context);
  const snapshot = await home.inTurn(context.repository, () => pull(context, home, { scope: 'ledger' }));
  const trouble = remoteTrouble(snapshot);
  if (trouble) throw trouble;
  return snapshot;
}

/** Sends the work that these entries hand off. Such a handoff is of no use without it, so a failure stops the command. */
export async function pushWork({ repository }: Context, home: Home, entries: Entry[]): Promise<void> {
  for (const entry of entries) {
    const carry = entry.type === 'yield' ? entry.body.handoff.carry : null;
    // A lander passes on work that it fetched from this very remote.
    const { queued, returned, held } = entry.annotations ?? {};
    if (!carry?.shared || queued || returned || held) continue;
    await pushLargeFiles(repository, home, carry.commit);
    const push = { ref: home.remoteRef(`work/${carry.commit}`), to: carry.commit };
    const [{ status, detail }] = (await pushRefs(repository.git, home.remote, [push], home.timeoutMs)) as [PushOutcome];
    if (status !== 'accepted') throw home.declined(push.ref, detail);
  }
}

export interface LedgerPush {
  /** Replace the remote's ledger, provided that it is still what was fetched. */
  overwrite?: boolean;
  /** Check every note, not only those of the evidence that is on its way. */
  allNotes?: boolean;
  /** A branch that must move in the same step. */
  alongside?: RefUpdate;
}

/** Pushes a ledger and its notes. The outcome is the ledger's, except that `allNotes` also minds a race for the notes. */
export async function pushLedger(
  context: Context,
  snapshot: Snapshot,
  home: Home,
  ledger: Ledger,
  { overwrite, allNotes, alongside }: LedgerPush = {},
): Promise<BranchOutcome> {
  const { git } = context.repository;
  const [fetched = null, fetchedNotes = null] = ['ledger', 'notes'].map((name) =>
    snapshot.refs.get(home.fetchedRef(name)),
  );
  const pushes: RefPush[] = [];
  if (ledger.tip !== fetched)
    pushes.push({ ref: home.remoteRef('ledger'), to: ledger.tip, [overwrite ? 'lease' : 'from']: fetched });
  // The notes go by themselves, so that their refusal cannot stop the branch.
  const together = alongside && (await pushAlongside(git, home, pushes.pop() as RefPush, alongside));
  if (together && together.status !== 'accepted') return together;
  const news = operationsMissingFrom(snapshot.verified?.board, ledger.board).flat();
  const observed = new Set(
    news.flatMap(({ type, body }) => ((type === 'capture' || type === 'scan') && body.after.head) || []),
  );
  if (allNotes || (observed.size > 0 && !(together && context.sharesLater))) {
    await regenerateNotes(context, ledger.board, fetchedNotes, allNotes ? undefined : observed);
    const notes = await readRef(git, NOTES_REF);
    if (notes && notes !== fetchedNotes) pushes.push({ ref: home.remoteRef('notes'), to: notes, from: fetchedNotes });
  }
  const outcomes = pushes.length > 0 ? await pushRefs(git, home.remote, pushes, home.timeoutMs) : [];
  const notes = pushes.at(-1)?.to === ledger.tip ? undefined : outcomes.pop();
  if (notes?.status === 'declined')
    context.warn(`'${home.remote}' refused the notes, which only point at the ledger: ${notes.detail}`);
  const outcome = outcomes[0] ?? { status: 'accepted', detail: 'up to date' };
  return allNotes && outcome.status === 'accepted' && notes?.status === 'outrun' ? notes : outcome;
}

/** Notes that the remote now has `ledger`, and moves the local ledger onto it. */
export async function confirmPush(
  context: Context,
  snapshot: Snapshot,
  home: Home,
  ledger: Ledger,
): Promise<Integrated> {
  const { repository } = context;
  const ref = home.fetchedRef('ledger');
  return withLock(repository, 'local', async () => {
    const cache = new Cache(repository);
    if (!cache.tips().has(ledger.tip)) cache.save(ledger, [snapshot.local.tip, snapshot.verified?.tip ?? null]);
    let confirmed = await integrate(context, { home, quiet: true });
    // git moves the fetched ref itself when it pushes, unless the fetch refspec has been taken out of the config.
    const fetched = confirmed.refs.get(ref) ?? null;
    if (
      !confirmed.verified?.board.entry(ledger.board.entryAt(ledger.board.store.size)?.id ?? '') &&
      fetched === (snapshot.refs.get(ref) ?? null)
    ) {
      await swapRefs(repository.git, { ref, from: fetched, to: ledger.tip });
      confirmed = await integrate(context, { home, quiet: true });
    }
    recordSync(repository);
    return confirmed;
  });
}

/** Runs `attempt` until it gives a result, waiting a little, at random, after each race that it loses. */
export async function untilWon<Result>(
  home: Home,
  attempt: (number: number) => Promise<Result | undefined>,
): Promise<Result> {
  for (let number = 1; number <= MAX_ATTEMPTS; number++) {
    const result = await attempt(number);
    if (result !== undefined) return result;
    await backOff(number);
  }
  throw unavailable('contended', `other clones changed '${home.remote}' first, ${MAX_ATTEMPTS} times in a row`, {
    hint: 'nothing was written; run the command again',
  });
}
