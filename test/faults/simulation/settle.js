// Ends all faults, has every clone sync, and checks what must hold of a world at rest.
import assert from 'node:assert/strict';
import * as handoff from '../../../dist/index.js';
import { assertShows } from './invariants.js';
import { deliverLate } from './mishaps.js';
import { perform } from './perform.js';
import { LEDGER, VERIFIED } from './places.js';

const MAX_ROUNDS = 6;
const CHECKPOINT = 'refs/handoff/checkpoint';
const REPORTS = 'refs/handoff/reports';

export async function settle(world) {
  world.tell('everyone goes online and syncs');
  for (const clone of world.clones) clone.online = true;
  while (deliverLate(world));
  await converge(world);
  await trustAgain(world);
  for (const clone of world.clones) await takeInKept(world, clone, { syncFirst: true });
  await converge(world);
  world.rewound = false;

  const ledger = world.ledgers.of(world.remote);
  const contents = ledger.contents();
  const lost = world.clones.flatMap(({ acknowledged }) => [...acknowledged]).filter((id) => !contents.has(id));
  assert.deepEqual(lost, [], 'nothing lost: the remote lacks acknowledged envelopes after everyone has synced');
  world.tally.count('checks', 'at rest: the remote has all that was acknowledged');

  for (const place of [world.remote, ...world.clones]) {
    const objects = place.ref(REPORTS) ? place.git('rev-list', '--objects', REPORTS) : '';
    const left = [...ledger.state.redacted].filter((sha256) => objects.includes(sha256));
    assert.deepEqual(left, [], `redaction: ${place.name} still has the report after everyone has synced`);
  }
  if (ledger.state.redacted.size > 0) world.tally.count('checks', 'at rest: nobody has a redacted report');

  const [board, ...others] = await Promise.all(world.clones.map((clone) => boardAt(world, clone)));
  // Whether an expired claim is offered depends on what the caller's own clock can prove.
  const common = (seen) => ({ ...seen, ready: seen.ready.filter(({ claim }) => !claim) });
  for (const other of others)
    assert.deepEqual(common(other), common(board), 'same board: two clones differ after syncing');
  assert.equal(board.list.tasks.length, ledger.state.tasks.size);
  for (const view of board.list.tasks) assertShows(view, ledger.state.tasks.get(view.uid));
  world.tally.count('checks', "at rest: every clone has the referee's board");
}

/** The costly checks, for the end of a world. */
export async function audit(world) {
  for (const clone of world.clones) {
    const { problems, reports } = await clone.library.verify(clone.owner.context);
    assert.deepEqual(problems, [], `verify fails in ${clone.name}`);
    const { redacted } = world.ledgers.of(clone).state;
    if (world.reports === 'plain')
      assert.equal(reports.unavailable, redacted.size, `nothing lost: ${clone.name} lacks reports`);
    world.tally.count('checks', 'verify passes');
  }
  await checkCache(world, world.dice.pick(world.clones));
  for (const place of [world.remote, world.dice.pick(world.clones)]) {
    place.git('fsck', '--strict', '--no-dangling');
    world.tally.count('checks', 'git fsck passes');
  }
}

/** Reads the board from the cache as it has grown, then again with none. */
export async function checkCache(world, clone) {
  const cached = await boardAt(world, clone);
  clone.deleteCache();
  if (clone.ref(CHECKPOINT)) world.tally.count('checks', 'the cache is rebuilt beside a checkpoint');
  assert.deepEqual(await boardAt(world, clone), cached, `the cache of ${clone.name} differs from a full replay`);
  world.tally.count('checks', 'the cache equals a full replay');
}

/** Whether the admin knew of a revoked key. */
export async function trustAgain(world) {
  const { revoked } = world.ledgers.of(world.admin).state;
  for (const { name, publicKey } of world.clones) {
    if (revoked.has(name)) await perform(world, world.admin.owner, 'trustKey', { publicKey, name });
  }
  return revoked.size > 0;
}

/** Whether the clone kept work from when a key was revoked, and has not taken it in. */
export async function takeInKept(world, clone, { syncFirst } = {}) {
  const isWanted = (kept) => {
    const here = world.ledgers.of(clone).contents();
    return [...kept.contents().keys()].some((id) => !here.has(id));
  };
  const wanted = world.ledgers.keptBy(clone).filter(isWanted);
  if (syncFirst && wanted.length > 0) await perform(world, clone.owner, 'sync', { repair: world.rewound || undefined });
  for (const { tip } of wanted) await perform(world, clone.owner, 'sync', { from: `refs/handoff-local/kept/${tip}` });
  return wanted.length > 0;
}

async function converge(world) {
  const { remote } = world;
  const sameReports = (clone) =>
    clone.ref(REPORTS) === remote.ref(REPORTS) || namedReports(world, clone) === namedReports(world, remote);
  const shared = (clone) => clone.ref(LEDGER) === remote.ref(LEDGER) && sameReports(clone);
  const isBehind = (clone) => !shared(clone) || clone.ref(VERIFIED) !== clone.ref(LEDGER);
  for (let round = 1; world.clones.some(isBehind); round++) {
    assert(round <= MAX_ROUNDS, `same board: the clones still differ after ${MAX_ROUNDS} rounds of syncing`);
    for (const clone of world.clones) {
      if (isBehind(clone)) await perform(world, clone.owner, 'sync', { repair: world.rewound || undefined });
    }
  }
}

/** A clone keeps back the reports that the ledger does not name, such as those of a revoked key's work. */
function namedReports(world, place) {
  const named = new Set([...world.ledgers.of(world.remote).contents().values()].map(({ report }) => report));
  const files = place.ref(REPORTS) ? place.git('ls-tree', '-r', REPORTS).split('\n') : [];
  return files.filter((line) => named.has(/[0-9a-f]{64}/.exec(line)?.[0])).join('\n');
}

/** As any clone should show it to the same agent at the same time. */
async function boardAt(world, clone) {
  const context = {
    ...(await handoff.connect({ cwd: clone.path, env: clone.env, agent: 'claude' })),
    now: () => new Date(world.clock),
  };
  return {
    list: await handoff.list(context, { all: true, limit: 0 }),
    log: await handoff.log(context, { limit: 0 }),
    ready: (await handoff.ready(context, { limit: 0 })).tasks,
    keys: await handoff.listKeys(context),
  };
}
