import { reissueSteps } from '../actions/tasks/bulk.js';
import { refused } from '../errors.js';
import { readRef, readRefs, swapRefs } from '../git/refs.js';
import { Appender } from '../ledger/appender.js';
import type { Ledger } from '../ledger/cache/cache.js';
import { usesCheckpoints } from '../ledger/checkpoints/form.js';
import type { Context } from '../ledger/context.js';
import { readLedger } from '../ledger/read.js';
import { otherStore } from '../ledger/snapshot.js';
import { backfill, fetchHome } from '../ledger/sync/fetch.js';
import { type Home, homeOf } from '../ledger/sync/home.js';
import { assertTrusted } from '../ledger/transaction.js';
import type { SigningKey } from '../signing/keys.js';
import { appendUnpublished } from './new-ledger.js';
import { switchStore } from './switch-store.js';

export interface JoinRequest {
  expect?: string;
  adopt?: boolean;
}

export interface Joined {
  outcome: 'joined' | 'adopted' | 'unchanged';
  changes: string[];
}

/** Makes the store at `home` this clone's store. A refusal leaves every ref as it was. */
export async function join(
  context: Context,
  key: SigningKey,
  home: Home,
  local: Ledger | undefined,
  request: JoinRequest,
): Promise<Joined> {
  const { git } = context.repository;
  const before = await readRefs(git, home.fetchedRef(''));
  try {
    const scope = usesCheckpoints(context.repository) && !local ? 'join' : 'ledger';
    await fetchHome(context, home, scope);
    await backfill(context, home, scope);
    const tip = await readRef(git, home.fetchedRef('ledger'));
    if (!tip) throw home.unreachable('its ledger went away while it was being fetched');
    return await take(
      context,
      key,
      home,
      local,
      await readLedger(context, tip, { keep: [local?.tip ?? null] }),
      request,
    );
  } catch (error) {
    if (homeOf(context.repository)?.remote !== home.remote) {
      const fetched = [...(await readRefs(git, home.fetchedRef('')))];
      await swapRefs(git, ...fetched.map(([ref, from]) => ({ ref, from, to: before.get(ref) ?? null })));
    }
    throw error;
  }
}

export function assertExpected(expect: string | undefined, id: string | undefined, where: string): void {
  if (expect === undefined || id?.startsWith(expect.toLowerCase())) return;
  throw refused('unexpected-store', `expected store ${expect}, but ${where} has ${id ?? 'none'}`, {
    data: { store: id ?? null },
    hint: "check the id with an admin, who sees it in 'git handoff whoami'",
  });
}

async function take(
  context: Context,
  key: SigningKey,
  home: Home,
  local: Ledger | undefined,
  remote: Ledger,
  { expect, adopt }: JoinRequest,
): Promise<Joined> {
  const { id, predecessor } = remote.board.store;
  assertExpected(expect, id, `'${home.remote}'`);
  if (local?.board.store.id === id) return { outcome: 'unchanged', changes: [] };
  // Anyone who can push could claim that their store succeeds ours, so joining a successor needs `--expect`.
  const isSuccessor = predecessor !== null && predecessor === local?.board.store.id;
  if (local && !(isSuccessor ? expect : adopt)) throw otherStore(home, remote.board, local.board);

  const steps = local && adopt ? reissueSteps(local.board, remote.board, { withNotes: true }) : [];
  let ledger = remote;
  if (steps.length > 0) {
    assertTrusted(context, remote.board, key, 'run this command again');
    const appender = new Appender(context, key, remote);
    await appendUnpublished(context, key, appender, steps);
    ledger = await appender.finish();
  }
  const kept = await switchStore(context, local?.tip ?? null, ledger, remote.tip);
  const reissued =
    steps.length > 0 ? ["reissued this clone's tasks and notes there, without their claims or evidence"] : [];
  return {
    outcome: local && adopt ? 'adopted' : 'joined',
    changes: [...reissued, ...(kept ? [`kept the old ledger as ${kept}`] : [])],
  };
}
