import { HandoffError, invalid } from '../errors.js';
import type { InitReply, Receipt, ShareStatement } from '../generated/types.js';
import { readRef, swapRefs } from '../git/refs.js';
import { admit, assertLabel, type WriteOptions } from '../ledger/admission.js';
import { afterwards, mayHaveHappened } from '../ledger/aftermath.js';
import { Cache } from '../ledger/cache/cache.js';
import { type Context, callerOf, ensureCloneId } from '../ledger/context.js';
import { findSnapshot, readSnapshot, type Snapshot } from '../ledger/snapshot.js';
import { assertSameHome, confirmAddress, formerUrl, recordAddress } from '../ledger/sync/address.js';
import { keepAttachments, warnOfAttachments } from '../ledger/sync/attachments.js';
import { type Home, homeOf } from '../ledger/sync/home.js';
import { sharingOf } from '../ledger/sync/standing.js';
import { transact, userName } from '../ledger/transaction.js';
import { LEDGER_REF, VERIFIED_REF } from '../model/layout.js';
import { suggestPolicy } from '../project/suggest-policy.js';
import { configureHome, missingRefspecs } from '../sharing/configure.js';
import { findLedger, lookAt, type Sighting } from '../sharing/discover.js';
import { assertExpected, join } from '../sharing/join.js';
import { foundLedger } from '../sharing/new-ledger.js';
import { sync } from '../sharing/sync.js';
import { readOrCreateKey } from '../signing/key-file.js';
import type { SigningKey } from '../signing/keys.js';
import { keyName, trustCommand } from '../views/trust.js';
import { refound } from './refound.js';

export interface InitRequest extends WriteOptions {
  /** Names the home remote, which shares the store. */
  remote?: string;
  /** Look at no remote. */
  local?: boolean;
  reports?: ShareStatement['body']['reports'];
  /** The id that the store must have, or at least 12 digits of it. */
  expect?: string;
  adopt?: boolean;
  refound?: boolean;
  /** What to call this machine's key. */
  name?: string;
}

type Result = Pick<InitReply, 'outcome' | 'changes' | 'receipt'>;

const UNCHANGED: Result = { outcome: 'unchanged', changes: [], receipt: null };

/** Creates, joins or shares a store. Running it again changes only what has come undone. */
export async function init(context: Context, request: InitRequest = {}): Promise<InitReply> {
  const name = request.name ?? userName(context);
  assertLabel('the name of the key', name);
  if (request.expect !== undefined && !/^[0-9a-f]{12,64}$/i.test(request.expect)) {
    throw invalid('invalid-field', 'expect must be a store id, or at least its first 12 hex digits', {
      data: { field: 'expect' },
    });
  }
  await admit(context, request);
  const key = await readOrCreateKey(context.keyPath);
  const existing = await findSnapshot(context, { home: null, quiet: true });
  const result =
    (existing && repeated(context, existing, request)) ?? (await setUp(context, key, existing, { ...request, name }));
  ensureCloneId(context.repository);
  const snapshot = await readSnapshot(context);
  const { fingerprint, line } = key.publicKey;
  const trusted = snapshot.board.trusts(fingerprint);
  const sharing = sharingOf(context, snapshot);
  return {
    store: snapshot.board.store.id,
    ...result,
    fingerprint,
    trusted,
    suggestedPolicy: suggestPolicy(context.repository),
    trustCommand: trusted ? null : trustCommand(line, request.name ?? keyName(snapshot.board, fingerprint, name)),
    sharing,
  };
}

function repeated(context: Context, { board }: Snapshot, { operation, remote }: InitRequest): Result | undefined {
  const [entry] = operation === undefined || remote !== undefined ? [] : board.operation(callerOf(context), operation);
  if (entry?.type !== 'init') return undefined;
  return {
    ...UNCHANGED,
    receipt: { operation: entry.operation.id, sequence: 1, envelopes: [entry.id], replayed: true, provisional: false },
  };
}

async function setUp(
  context: Context,
  key: SigningKey,
  existing: Snapshot | undefined,
  request: InitRequest & { name: string },
): Promise<Result> {
  if (request.refound) return { outcome: 'refounded', ...(await refound(context, key, request)) };
  const sighting = await chooseHome(context, existing, request);
  if (!sighting?.hasLedger) {
    assertExpected(
      request.expect,
      existing?.board.store.id,
      sighting ? `'${sighting.home.remote}'` : 'this repository',
    );
    if (request.adopt)
      throw invalid('nothing-to-adopt', 'no remote has a store to adopt', {
        hint: "to share this clone's, run 'git handoff init --remote NAME'",
      });
    if (request.reports && !sighting)
      throw invalid('usage', '--reports says how reports replicate, so it needs --remote');
  }
  let result = UNCHANGED;
  if (sighting?.hasLedger)
    result = { ...(await join(context, key, sighting.home, existing?.local, request)), receipt: null };
  else if (!existing)
    result = await create(context, key, { ...request, operation: sighting ? undefined : request.operation });
  if (!sighting) return result;
  const shared = await share(context, key, sighting, request);
  const outcome =
    result.outcome === 'unchanged' && (shared.receipt || shared.changes.length > 0) ? 'shared' : result.outcome;
  return { outcome, changes: [...result.changes, ...shared.changes], receipt: shared.receipt ?? result.receipt };
}

async function chooseHome(
  { repository, warn }: Context,
  existing: Snapshot | undefined,
  request: InitRequest,
): Promise<Sighting | undefined> {
  if (request.local || (request.offline && request.remote === undefined)) return undefined;
  if (request.remote !== undefined) {
    const sighting = await lookAt(repository, request.remote);
    confirmAddress(repository, sighting.home);
    return sighting;
  }
  const home = homeOf(repository);
  if (home) {
    await assertSameHome(repository, home);
    return lookAt(repository, home.remote);
  }
  const found = await findLedger(repository).catch((error: unknown) => {
    // An unreachable remote may already have a store. That matters only to a clone that would create or adopt one.
    if (!(existing && !request.adopt && error instanceof HandoffError && error.code === 'remote-unreachable'))
      throw error;
    warn(error.message);
    return undefined;
  });
  if (found) confirmAddress(repository, found.home);
  return found;
}

async function create(
  context: Context,
  key: SigningKey,
  options: { name: string; operation?: string },
): Promise<Result> {
  const { appender, receipt } = await foundLedger(context, key, options);
  const ledger = await appender.finish();
  new Cache(context.repository).save(ledger, []);
  // Of two that create a store at once, the second takes the first one's.
  const won = await swapRefs(context.repository.git, { ref: LEDGER_REF, from: null, to: ledger.tip });
  return won ? { outcome: 'created', changes: [], receipt } : UNCHANGED;
}

/** The remote takes the ledger before the config names it, so a host that refuses leaves the clone as it was. */
async function share(
  context: Context,
  key: SigningKey,
  { home, hasLedger }: Sighting,
  request: InitRequest,
): Promise<Omit<Result, 'outcome'>> {
  const { repository } = context;
  await forgetOtherHome(context, home, hasLedger);
  const config = new Map([...repository.config, ['handoff.remote', home.remote], ['handoff.refprefix', home.prefix]]);
  const atHome = { ...context, repository: { ...repository, config } };
  const { board } = await readSnapshot(atHome, { quiet: true });
  const reports = request.reports ?? board.store.reports ?? 'plain';
  const mustRecord =
    reports !== board.store.reports && (request.reports || !hasLedger || board.key(key.publicKey.fingerprint)?.admin);
  let receipt: Receipt | null = null;
  try {
    if (mustRecord) {
      const statement: ShareStatement = { type: 'share', subject: null, preconditions: {}, body: { reports } };
      const given = { reports, operation: request.operation };
      ({ receipt } = await transact(atHome, {
        verb: 'share',
        request: given,
        ownership: true,
        decide: () => [statement],
      }));
    }
  } catch (error) {
    // The push may have arrived, so the remote is recorded for `reconcile` to ask.
    if (mayHaveHappened(error)) await configureHome(context, home);
    throw error;
  }
  const shared = {
    happened: `the store is at '${home.remote}', for all who can read it`,
    finish: 'run the command again',
  };
  const settleIn = (): Promise<string[]> => makeHome(context, { home, hasLedger }, receipt !== null);
  return { changes: await (receipt ? afterwards(shared, settleIn) : settleIn()), receipt };
}

/** Records the home remote and syncs. Reports are fetched only if a new policy for sharing them must be carried out. */
async function makeHome(context: Context, { home, hasLedger }: Sighting, hasNewPolicy: boolean): Promise<string[]> {
  const changes = await configureHome(context, home);
  recordAddress(context.repository, home);
  await sync(context, { leavesReports: !hasNewPolicy }).catch((error: unknown) => {
    // A store that is in trouble can still be joined, and the snapshot's warnings say what is wrong.
    if (!(error instanceof HandoffError && hasLedger && ['invalid-commit', 'format-too-new'].includes(error.code)))
      warnOfAttachments(context, error);
  });
  return changes;
}

/** When the store moves to another remote or prefix, forgets what the old home was seen to hold. */
async function forgetOtherHome(context: Context, home: Home, hasLedger: boolean): Promise<void> {
  const { repository, warn } = context;
  const isSame =
    homeOf(repository)?.remote === home.remote &&
    formerUrl(repository, home) === undefined &&
    (await missingRefspecs(repository, home)).length === 0;
  const verified = await readRef(repository.git, VERIFIED_REF);
  if (!verified || isSame || hasLedger) return;
  await keepAttachments(context);
  await swapRefs(repository.git, { ref: VERIFIED_REF, from: verified, to: null });
  warn(
    `the store is moving to '${home.remote}'; any clone that does not move with it goes on granting claims in the old place`,
  );
}
