import { refused, unavailable } from '../../errors.js';
import type { Receipt, ShareStatement } from '../../generated/types.js';
import { readRefs } from '../../git/refs.js';
import { type PushOutcome, pushRefs } from '../../git/transport.js';
import type { Ledger } from '../../ledger/cache/cache.js';
import type { Context } from '../../ledger/context.js';
import { readSnapshot, remoteTrouble } from '../../ledger/snapshot.js';
import { fetchHome } from '../../ledger/sync/exchange.js';
import { type Home, homeOf } from '../../ledger/sync/home.js';
import type { SigningKey } from '../../signing/keys.js';
import { reissueSteps } from '../tasks/bulk.js';
import { appendUnpublished, foundLedger } from './found.js';
import { switchStore } from './switch-store.js';

export interface RefoundRequest {
  name: string;
  reports?: ShareStatement['body']['reports'];
  operation?: string;
}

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
  if (home) await fetchHome(context, home);
  const snapshot = await readSnapshot(context, { quiet: true });
  if (snapshot.incoming?.kind === 'other-store') throw remoteTrouble(snapshot);
  const { board, local } = snapshot;
  const { appender, receipt } = await foundLedger(context, key, { ...request, predecessor: board.store.id });
  const steps = reissueSteps(board, appender.board, { withNotes: false });
  if (steps.length > 0) await appendUnpublished(context, key, appender, steps);
  if (home) {
    const body = { reports: request.reports ?? board.store.reports ?? 'plain' };
    await appendUnpublished(context, key, appender, [{ type: 'share', subject: null, preconditions: {}, body }]);
  }
  const ledger = await appender.finish();
  if (home) await replaceAt(context, home, ledger);
  const kept = await switchStore(context, local.tip, ledger, home && ledger.tip);
  return {
    receipt,
    changes: [
      'reissued the tasks, without their notes, claims or evidence',
      `kept the old ledger as ${kept}`,
      ...(home
        ? [
            `replaced the store at '${home.remote}'; each other clone must run 'git handoff init --expect ${ledger.board.store.id}' and be trusted again`,
          ]
        : []),
    ],
  };
}

async function replaceAt(context: Context, home: Home, ledger: Ledger): Promise<void> {
  const { git } = context.repository;
  const fetched = await readRefs(git, home.fetchedRef(''));
  const ref = home.remoteRef('ledger');
  const push = { ref, to: ledger.tip, lease: fetched.get(home.fetchedRef('ledger')) ?? null };
  const [{ status, detail }] = (await pushRefs(git, home.remote, [push], home.timeoutMs)) as [PushOutcome];
  if (status === 'declined') throw home.declined(ref, detail);
  if (status === 'outrun')
    throw refused('remote-moved', `'${home.remote}' changed meanwhile`, { hint: 'run the command again' });
  if (status === 'unknown') {
    throw unavailable(
      'outcome-unknown',
      `'${home.remote}' did not answer, so it may or may not hold the new store: ${detail}`,
      {
        hint: `run 'git handoff init --expect ${ledger.board.store.id}'; if that is refused, refound again`,
      },
    );
  }
  const leftovers = [...fetched]
    .map(([name, lease]) => ({ ref: home.remoteRef(name.slice(home.fetchedRef('').length)), to: null, lease }))
    .filter((each) => each.ref !== ref);
  const outcomes = leftovers.length > 0 ? await pushRefs(git, home.remote, leftovers, home.timeoutMs) : [];
  for (const [index, outcome] of outcomes.entries()) {
    if (outcome.status !== 'accepted')
      context.warn(`could not delete the old store's ${leftovers[index]?.ref} at '${home.remote}': ${outcome.detail}`);
  }
}
