import { reissueSteps } from '../actions/tasks/bulk.js';
import { invalid, refused, unavailable } from '../errors.js';
import type { Intent, PushEffect, Receipt, ShareStatement } from '../generated/types.js';
import { readRefs } from '../git/refs.js';
import { type PushOutcome, pushRefs } from '../git/transport.js';
import { afterwards } from '../ledger/aftermath.js';
import type { Ledger } from '../ledger/cache/cache.js';
import type { Context } from '../ledger/context.js';
import { dropIntent, listIntents, saveIntent, settleIntent } from '../ledger/intents.js';
import { readSnapshot, remoteTrouble, type Snapshot } from '../ledger/snapshot.js';
import { fetchHome } from '../ledger/sync/fetch.js';
import { type Home, homeOf } from '../ledger/sync/home.js';
import type { Board } from '../model/board.js';
import { shellLine } from '../model/command-line.js';
import type { Entry } from '../model/state.js';
import { assertExpected } from '../sharing/join.js';
import { appendUnpublished, foundLedger } from '../sharing/new-ledger.js';
import { switchStore } from '../sharing/switch-store.js';
import type { SigningKey } from '../signing/keys.js';

export interface RefoundRequest {
  name: string;
  reports?: ShareStatement['body']['reports'];
  operation?: string;
  remote?: string;
  local?: boolean;
  offline?: boolean;
  expect?: string;
}

const VERB = 'refound';

/**
 * Starts a successor store from the tasks as they are now. No key, note or history comes along, since any of them may
 * be the reason for starting again.
 */
export async function refound(
  context: Context,
  key: SigningKey,
  request: RefoundRequest,
): Promise<{ receipt: Receipt; changes: string[] }> {
  const home = homeOf(context.repository);
  assertStaysAt(home, request);
  if (home) await fetchHome(context, home);
  const snapshot = await readSnapshot(context, { quiet: true });
  assertExpected(request.expect, snapshot.board.store.id, 'this repository');
  const landed = landedEarlier(context, snapshot);
  const ledger = landed ?? (await successorOf(context, key, snapshot.board, request, home !== null));
  if (home && !landed) await replaceLedger(context, home, snapshot, ledger);
  const moveOver = async (): ReturnType<typeof switchStore> => {
    if (home) await deleteOldRefs(context, home);
    const kept = await switchStore(context, snapshot.local.tip, ledger, home && ledger.tip);
    settleOldPushes(context, [snapshot.board, ledger.board]);
    return kept;
  };
  const replaced = { happened: `the store at '${home?.remote}' was replaced`, finish: 'run the command again' };
  const kept = await (home ? afterwards(replaced, moveOver) : moveOver());
  const { id, operation, sequence } = ledger.board.entryAt(1) as Entry;
  return {
    receipt: { operation: operation.id, sequence, envelopes: [id], replayed: landed !== undefined, provisional: false },
    changes: [
      'reissued the tasks, without their notes, claims or evidence',
      `kept the old ledger as ${kept}`,
      ...(home
        ? [
            `replaced the store at '${home.remote}'; each other clone must run 'git handoff init --expect ${id}' and be trusted again`,
          ]
        : []),
    ],
  };
}

function assertStaysAt(home: Home | null, { remote, local, offline }: RefoundRequest): void {
  if (home && (local || offline))
    throw invalid('usage', `--refound replaces the store at '${home.remote}', so it cannot be local or offline`);
  if (remote === undefined || remote === home?.remote) return;
  throw invalid('usage', '--refound does not change the home remote', {
    hint: `run 'git handoff init --refound', and then 'git handoff init --remote ${shellLine([remote])}'`,
  });
}

/** The successor that an earlier, interrupted run of this command already pushed, if there is one. */
function landedEarlier(context: Context, snapshot: Snapshot): Ledger | undefined {
  const { incoming } = snapshot;
  if (incoming?.kind !== 'other-store') return undefined;
  if (intentsToPush(context, incoming.remote).length === 0) throw remoteTrouble(snapshot);
  return incoming.remote;
}

function intentsToPush({ repository }: Context, { tip }: Ledger): Intent[] {
  return listIntents(repository, 'open').filter(({ verb, effect }) => verb === VERB && effect.commit === tip);
}

/** Settles the pushes that were in doubt. The ledger that they were built on is gone, so none can still arrive. */
function settleOldPushes({ repository }: Context, boards: Board[]): void {
  for (const intent of listIntents(repository, 'open').filter(({ effect }) => effect.kind === 'push')) {
    const [first] = (intent.effect as unknown as PushEffect).envelopes;
    if (boards.some((board) => board.entry(first as string))) dropIntent(repository, intent);
    else settleIntent(repository, intent, 'did-not-happen');
  }
}

async function successorOf(
  context: Context,
  key: SigningKey,
  board: Board,
  request: RefoundRequest,
  shared: boolean,
): Promise<Ledger> {
  const { appender } = await foundLedger(context, key, { ...request, predecessor: board.store.id });
  const steps = reissueSteps(board, appender.board, { withNotes: false });
  if (steps.length > 0) await appendUnpublished(context, key, appender, steps);
  if (shared) {
    const body = { reports: request.reports ?? board.store.reports ?? 'plain' };
    await appendUnpublished(context, key, appender, [{ type: 'share', subject: null, preconditions: {}, body }]);
  }
  return appender.finish();
}

async function replaceLedger({ repository }: Context, home: Home, { refs }: Snapshot, ledger: Ledger): Promise<void> {
  const { id, author, operation, time } = ledger.board.entryAt(1) as Entry;
  const base = refs.get(home.fetchedRef('ledger')) ?? null;
  const effect = { kind: 'push', base, commit: ledger.tip, envelopes: [id] } satisfies PushEffect;
  const { key, agent } = author;
  const intent = saveIntent(repository, { operation: operation.id, key, agent, verb: VERB, time, effect });
  const push = { ref: home.remoteRef('ledger'), to: ledger.tip, lease: base };
  const [{ status, detail }] = (await pushRefs(repository.git, home.remote, [push], home.timeoutMs)) as [PushOutcome];
  if (status === 'accepted') return;
  if (status === 'declined') {
    settleIntent(repository, intent, 'did-not-happen');
    throw home.declined(push.ref, detail);
  }
  if (status === 'outrun')
    throw refused('remote-moved', `'${home.remote}' changed meanwhile`, { hint: 'run the command again' });
  throw unavailable(
    'outcome-unknown',
    `'${home.remote}' did not answer, so it may or may not hold the new store: ${detail}`,
    {
      data: { operation: operation.id },
      hint: `run: git handoff reconcile ${shellLine([operation.id])}\neither way, running this command again finishes it`,
    },
  );
}

/**
 * Deletes the old store's refs by name, because on a host that takes only branches the folder may hold the user's too.
 */
async function deleteOldRefs(context: Context, home: Home): Promise<void> {
  const { git } = context.repository;
  const fetched = await readRefs(git, ...['reports', 'notes', 'work/'].map((name) => home.fetchedRef(name)));
  const deletions = [...fetched].map(([name, lease]) => ({
    ref: home.remoteRef(name.slice(home.fetchedRef('').length)),
    to: null,
    lease,
  }));
  const outcomes = deletions.length > 0 ? await pushRefs(git, home.remote, deletions, home.timeoutMs) : [];
  for (const [index, { status, detail }] of outcomes.entries()) {
    if (status !== 'accepted')
      context.warn(`could not delete the old store's ${deletions[index]?.ref} at '${home.remote}': ${detail}`);
  }
  // Fetch again, or the old store's fetched reports would be taken for the new store's.
  await fetchHome(context, home);
}
