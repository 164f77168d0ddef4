// What happens to a world between operations. Each gives a few words on what it did, or nothing if it could not.
import { deliverLate } from './mishaps.js';
import { perform } from './perform.js';
import { LEDGER } from './places.js';
import { checkCache, takeInKept, trustAgain } from './settle.js';
import { HOUR } from './world.js';

const fault = (name, weight, happen) => ({ name, weight, happen, group: 'faults' });
const routine = (name, weight, happen) => ({ name, weight, happen, group: 'other events' });

export const EVENTS = [
  routine('working file edited', 30, ({ dice }, clone) => {
    // Few texts, so that an edit often brings back one on which a command has passed.
    clone.edit(dice.pick(['good 0', 'good 1', 'good 2', 'bad']));
    return clone.work;
  }),

  fault('offline spell', 8, (_, clone) => {
    if (!clone.online) return undefined;
    clone.online = false;
    return 'begins';
  }),
  routine('back online', 30, (_, clone) => {
    if (clone.online) return undefined;
    clone.online = true;
    return 'again';
  }),

  routine('delayed push arrives', 150, deliverLate),

  fault('clock skewed', 5, ({ dice }, clone) => {
    const hours = dice.pick([0, 0, -1, 1, -6, 6, -72, 72, -9000, 9000]);
    clone.skewMs = hours * HOUR;
    return `by ${hours} h`;
  }),

  fault('cache deleted', 2, async (world, clone) => {
    await checkCache(world, clone);
    clone.deleteCache();
    return 'whole';
  }),

  fault('gc', 2, (world, clone) => {
    const place = world.dice.chance(30) ? world.remote : clone;
    place.git('gc', '-q', '--prune=now');
    return `in ${place.name}`;
  }),

  fault('key revoked', 3, async (world, clone) => {
    if (clone === world.admin || world.ledgers.of(world.admin).state.revoked.size > 0) return undefined;
    const { outcome } = await perform(world, world.admin.owner, 'revokeKey', { fingerprint: clone.name });
    return outcome === 'ok' ? 'by the admin' : undefined;
  }),
  routine('key trusted again', 12, async (world) => ((await trustAgain(world)) ? 'by the admin' : undefined)),
  routine('kept work taken in', 6, async (world, clone) =>
    (await takeInKept(world, clone)) ? 'from its ref' : undefined,
  ),

  fault('remote rewound', 2, (world) => {
    const { dice, remote } = world;
    const steps = 1 + dice.below(12);
    const earlier = world.ledgers.of(remote).history()[steps];
    if (!earlier) return undefined;
    world.rewound = true;
    world.confirmed.clear();
    for (const push of world.inTransit) push.denied = false;
    if (dice.chance(30)) remote.git('update-ref', '-d', 'refs/handoff/reports');
    if (dice.chance(15)) {
      remote.git('update-ref', '-d', LEDGER);
      return 'to nothing';
    }
    remote.git('update-ref', LEDGER, earlier.tip);
    return `by ${steps} commits`;
  }),
];
