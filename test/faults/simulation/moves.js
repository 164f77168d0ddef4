// What agents do. Each move looks at the worker's own clone, which may be out of date, and mostly picks a task that
// suits it. It gives a verb and a request, or nothing if there is nothing to do it to.
import { COMMANDS, hasEnded, hasEvidence, isHeldUp, unproven, waitsFor } from './referee.js';
import { HOUR, MINUTE } from './world.js';

const MAX_UNFINISHED = 10;
/** Few, as a world has few distinct reports. */
const MAX_REDACTIONS = 2;
const CARELESS_PERCENT = 12;
const COMMAND_LINES = Object.keys(COMMANDS);
const reason = 'Because';

/** What one worker can see, and the ways to choose from it. */
export class Outlook {
  constructor(world, worker) {
    const ledger = world.ledgers.of(worker.clone);
    Object.assign(this, { world, worker, ledger, dice: world.dice, tasks: [...ledger.state.tasks.values()] });
    this.number = world.attempts.length;
  }

  /** Now and then the worker is careless, and picks a task that it once held, or any at all. */
  on(suits, request = () => ({})) {
    const { dice, tasks } = this;
    const careless = () => (dice.chance(60) ? this.#onceHeld() : tasks);
    const task = dice.pick(dice.chance(CARELESS_PERCENT) ? careless() : tasks.filter(suits));
    return task && { task: task.uid, ...request(task) };
  }

  onHeld(request, suits = () => true) {
    return this.on((task) => task.holder === this.worker && suits(task), request);
  }

  ttl() {
    return { ttlMs: this.dice.pick([10 * MINUTE, HOUR, 8 * HOUR, 24 * HOUR]) };
  }

  requirements() {
    return COMMAND_LINES.filter(() => this.dice.chance(45));
  }

  dependencies() {
    return this.tasks.length > 0 && this.dice.chance(20) ? [this.dice.pick(this.tasks).uid] : undefined;
  }

  /** The envelopes of this worker's machine, newest first. */
  own(...types) {
    const isOwn = ({ type, attempt }) => types.includes(type) && attempt.worker.clone === this.worker.clone;
    return [...this.ledger.contents().values()].filter(isOwn);
  }

  #onceHeld() {
    const claims = this.own('claim', 'resume').filter(({ attempt }) => attempt.worker === this.worker);
    return this.tasks.filter(({ uid }) => claims.slice(0, 3).some(({ task }) => task === uid));
  }
}

const unfinished = (task) => !hasEnded(task);
const read = (verb, weight, request) => ({ verb, weight, request, kind: 'read' });
const write = (verb, weight, request) => ({ verb, weight, request, kind: 'write' });
const ownership = (verb, weight, request) => ({ verb, weight, request, kind: 'ownership' });
const exchange = (verb, weight) => ({ verb, weight, request: () => ({}), kind: 'exchange' });

function newTask(see, more) {
  if (see.tasks.filter(unfinished).length >= MAX_UNFINISHED) return undefined;
  // Clones that are apart choose the same names.
  const id = see.dice.chance(50) ? `task-${see.tasks.length}` : undefined;
  return { title: `Task ${see.number}`, id, require: see.requirements(), after: see.dependencies(), ...more };
}

export const READS = [
  read('show', 150, (see) => see.on(unfinished)),
  read('list', 90, () => ({ all: true, limit: 0 })),
  read('ready', 60, () => ({})),
  read('status', 20, () => ({})),
  read('log', 30, (see) => see.on(unfinished)),
  read('cat', 20, (see) => {
    const capture = see.dice.pick(see.own('capture'));
    return capture && { sha256: capture.report };
  }),
];

export const MOVES = [
  write('add', 30, newTask),
  write('edit', 20, (see) =>
    see.on(unfinished, () =>
      see.dice.chance(50)
        ? { title: `Title ${see.number}`, after: see.dependencies() }
        : { require: see.requirements() },
    ),
  ),
  write('note', 40, (see) => see.on(unfinished, () => ({ text: `Note ${see.number}` }))),
  write('capture', 70, (see) => {
    const { work } = see.worker.clone;
    const command = (task) => ({ command: (unproven(task, work)[0] ?? see.dice.pick(COMMAND_LINES)).split(' ') });
    return see.onHeld(command, (task) => !hasEvidence(task, work) || see.dice.chance(20));
  }),

  ownership('add', 4, (see) => newTask(see, { claim: true })),
  ownership('claim', 22, (see) => {
    const now = see.world.timeAt(see.worker.clone);
    const isFree = ({ state, holder, expiresAt }) =>
      state === 'open' || state === 'blocked' || (holder && expiresAt < now);
    return see.on(isFree, () => see.ttl());
  }),
  ownership('claimReady', 8, (see) => see.ttl()),
  ownership('claim', 14, (see) =>
    see.on(
      ({ holder }) => holder && holder !== see.worker,
      () => (see.dice.chance(60) ? { takeover: true, reason } : {}),
    ),
  ),
  ownership('renew', 10, (see) => see.onHeld(() => see.ttl())),
  ownership('release', 8, (see) => see.onHeld()),
  ownership('block', 6, (see) => see.onHeld(() => ({ reason }))),
  ownership('abandon', 4, (see) => see.onHeld(() => ({ reason }))),
  ownership('reopen', 4, (see) => see.on((task) => task.state === 'blocked' || hasEnded(task))),
  ownership('done', 45, (see) => {
    const isReady = (task) => hasEvidence(task, see.worker.clone.work) && !isHeldUp(task, see.ledger.state);
    return see.onHeld(
      undefined,
      (task) => isReady(task) || see.dice.chance(Object.keys(task.runs).length > 0 ? 50 : 10),
    );
  }),
  ownership('done', 20, (see) => {
    const { clone } = see.worker;
    const afterOneLastEdit = () => clone.edit(`good ${see.number}`);
    return see.onHeld(afterOneLastEdit, (task) => task.requires.length > 0 && hasEvidence(task, clone.work));
  }),
  ownership('yieldTask', 14, (see) =>
    see.onHeld(() => ({ next: 'Go on', to: see.dice.pick([undefined, 'claude', 'codex']) })),
  ),
  ownership('resume', 25, (see) => {
    const acknowledge = see.dice.chance(80) ? ['drift', 'stale', 'degraded'] : undefined;
    return see.on(
      (task) => waitsFor(task, see.worker),
      () => ({ acknowledge }),
    );
  }),
  ownership('redact', 4, ({ world, worker, ledger, dice }) => {
    if (worker.clone !== world.admin || ledger.state.redacted.size >= MAX_REDACTIONS) return undefined;
    const capture = dice.pick([...ledger.contents().values()].filter(({ report }) => report));
    return capture && { sha256: capture.report, reason };
  }),

  exchange('sync', 14),
  exchange('git fetch', 12),
  exchange('git push', 2),
  exchange('git push refs', 1),
];
