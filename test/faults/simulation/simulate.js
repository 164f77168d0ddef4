// Plays one world from its seed.
import { createHash } from 'node:crypto';
import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { EVENTS } from './events.js';
import { group, NETWORK_MISHAPS, networkMishap, race } from './mishaps.js';
import { MOVES, Outlook, READS } from './moves.js';
import { perform } from './perform.js';
import { CURRENT } from './programs.js';
import { audit, settle } from './settle.js';
import { Tally } from './tally.js';
import { MINUTE, World } from './world.js';

const OPERATIONS_BETWEEN_RESTS = 500;
const MOVES_SHOWN = 40;
const SCRATCH = !process.env.TMPDIR && existsSync('/dev/shm') ? '/dev/shm' : tmpdir();
const RIVAL_MOVES = MOVES.filter(({ kind }) => kind === 'ownership');
/** These change one task, and nothing that a move on another task depends on. */
const FOLLOWER_MOVES = MOVES.filter(({ verb }) => ['claim', 'renew', 'release'].includes(verb));

/** About `reads` percent of the operations only read. A world that fails keeps its repositories, and says where. */
export async function simulate({ seed, operations, reads }) {
  const root = realpathSync(mkdtempSync(join(SCRATCH, 'handoff-simulation-')));
  const world = new World(root, seed, new Tally());
  // Each world has its own plague, as some defects show only when one kind of fault comes thick and fast.
  const choices = [
    ...MOVES,
    ...EVENTS.map((event) => ({ ...event, weight: event.weight * world.dice.pick([1, 1, 1, 4]) })),
  ];
  let failure;
  try {
    await world.populate();
    while (world.attempts.length < operations) {
      const rest = Math.min(operations, world.attempts.length + OPERATIONS_BETWEEN_RESTS);
      while (world.attempts.length < rest) {
        const before = world.attempts.length;
        await step(world, choices);
        if (world.attempts.length > before) while (world.dice.chance(reads)) await look(world);
      }
      await settle(world);
    }
    await audit(world);
    rmSync(root, { recursive: true });
  } catch (error) {
    failure = [...world.story.slice(-MOVES_SHOWN), inspect(error), `The repositories are in ${root}`].join('\n');
  }
  const { story, tally, attempts } = world;
  const digest = createHash('sha256').update(story.join('\n')).digest('hex').slice(0, 12);
  return { seed, operations: attempts.length, counts: tally.counts, story, digest, failure };
}

function look(world) {
  return move(world, world.dice.pick(world.workers), world.dice.weighted(READS));
}

async function step(world, choices) {
  const { dice } = world;
  world.clock += dice.below(4) * MINUTE;
  world.rewound &&= !world.ledgers.isRemoteWhole();
  const worker = dice.pick(world.workers);
  const { clone } = worker;
  if (clone.sawRewind && clone.online && dice.chance(30))
    return perform(world, worker, 'sync', { repair: true }, trouble(world, worker));
  if (dice.chance(2)) return followUp(world, worker);
  const choice = dice.weighted(choices);
  if (choice.kind === 'ownership' && clone.library === CURRENT.library && dice.chance(15))
    return move(world, worker, choice, withFollower(world, worker));
  if (choice.verb) return move(world, worker, choice, trouble(world, worker));
  const what = await choice.happen(world, clone);
  if (!what) return;
  world.tell(`  ${clone.name}: ${choice.name}, ${what}`);
  world.tally.count(choice.group, choice.name);
}

async function move(world, worker, { verb, kind, request: choose }, meddle) {
  const { dice } = world;
  const request = choose(new Outlook(world, worker));
  if (!request) return undefined;
  if (kind === 'ownership' && dice.chance(worker.clone.online ? 10 : 80)) request.offline = true;
  if (['write', 'ownership'].includes(kind) && dice.chance(30)) request.operation = `op-${world.attempts.length}`;
  return perform(world, worker, verb, request, meddle);
}

/** What will go wrong if the next operation pushes the ledger. */
function trouble(world, worker) {
  const { dice } = world;
  if (dice.chance(75)) return undefined;
  if (dice.chance(60)) return networkMishap(world, dice.pick(NETWORK_MISHAPS));
  return race(world, async () => {
    const { task } = world.attempts.at(-1).request;
    const rival = dice.pick(world.workers.filter(({ clone }) => clone !== worker.clone));
    if (task && dice.chance(60)) return perform(world, rival, 'claim', { task, takeover: true, reason: 'Mine' });
    return (await move(world, rival, dice.weighted(RIVAL_MOVES))) ?? perform(world, rival, 'sync');
  });
}

/** The clone's other worker joins the next operation's push, and shares whatever befalls it. */
function withFollower(world, worker) {
  const { dice } = world;
  const sibling = world.workers.find((each) => each.clone === worker.clone && each !== worker);
  const { verb, request: choose } = dice.weighted(FOLLOWER_MOVES);
  const request = choose(new Outlook(world, sibling));
  const mishap = dice.chance(30) ? networkMishap(world, dice.pick(NETWORK_MISHAPS)) : (context) => context;
  const follow = (leader) =>
    perform(world, sibling, verb, { ...request, operation: `op-${world.attempts.length}` }, (context, attempt) => {
      Object.defineProperty(attempt, 'mishap', { enumerable: true, get: () => leader.mishap });
      return context;
    });
  return (context, attempt) => {
    const isApart = request && attempt.request.task && attempt.request.task !== request.task;
    return isApart ? group(world, follow)(mishap(context, attempt), attempt) : context;
  };
}

/** Goes back to one of the worker's commands that had an operation id, and first to any whose outcome was unknown. */
function followUp(world, worker) {
  const earlier = world.attempts.filter(
    (each) => each.worker === worker && each.request.operation && each.verb !== 'reconcile',
  );
  const isLatest = (attempt) => earlier.findLast(({ request }) => request === attempt.request) === attempt;
  const inDoubt = earlier.findLast((attempt) => attempt.outcome === 'outcome-unknown' && isLatest(attempt));
  const { verb, request } = inDoubt ?? world.dice.pick(earlier.slice(-5)) ?? {};
  if (!verb) return undefined;
  if (world.dice.chance(inDoubt ? 50 : 10))
    return perform(world, worker, 'reconcile', { operation: request.operation });
  return perform(world, worker, verb, request, trouble(world, worker));
}
