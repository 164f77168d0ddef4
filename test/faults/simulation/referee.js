// The guarantees, stated again without the product's code. It never believes an envelope's author, claim id,
// fingerprints or exit status: who acted, on which files, and whether a command passed are what the simulation saw.
import assert from 'node:assert/strict';

/** The commands that a task may require, and what each does on a working file with this text. */
export const COMMANDS = {
  'cat work.txt': (work) => ({ passed: true, output: `${work}\n` }),
  'grep good work.txt': (work) =>
    work.includes('good') ? { passed: true, output: `${work}\n` } : { passed: false, output: '' },
};

export const OPENING = { tasks: new Map(), revoked: new Set(), redacted: new Set(), operations: new Set() };

/** The state after one command. Throws if the command has an effect that it must not have. */
export function judge(before, envelopes) {
  const [{ attempt, setAside, type }] = envelopes;
  const { worker, request } = attempt;
  assert(!before.revoked.has(worker.clone.name), `revoked key: #${attempt.number} comes after its key's revocation`);
  const operation = request.operation && `${worker.clone.name} ${worker.agent} ${request.operation}`;
  const isRepeat = before.operations.has(operation);
  const after = { ...before, operations: operation ? new Set(before.operations).add(operation) : before.operations };
  if (setAside) {
    const dependsOnNothing = type === 'note' && before.tasks.has(envelopes[0].task) && !isRepeat;
    assert(!dependsOnNothing, `nothing lost: the note #${attempt.number} was set aside`);
    return after;
  }
  assert(!isRepeat, `exactly once: #${attempt.number} took effect a second time`);
  if (type.startsWith('trust-')) {
    after.revoked = new Set(before.revoked);
    if (type === 'trust-add') after.revoked.delete(request.name);
    else after.revoked.add(request.fingerprint);
    return after;
  }
  if (type === 'redact') return { ...after, redacted: new Set(before.redacted).add(request.sha256) };
  after.tasks = new Map(before.tasks);
  for (const envelope of envelopes) {
    const task = after.tasks.get(envelope.task);
    after.tasks.set(envelope.task, { ...task, ...CHANGES[envelope.type](task, envelope, after) });
  }
  return after;
}

const CHANGES = {
  add: (_, { id, attempt, definition }) => ({
    uid: id,
    label: `#${attempt.number}`,
    ...defined(definition),
    ...unheld('open'),
  }),
  edit: (_, { definition }) => defined(definition),
  note: (task, { attempt }) => ({ notes: [...(task.notes ?? []), attempt.request.text] }),
  claim(task, envelope) {
    const { request, time } = envelope.attempt;
    const free = task.holder ? request.takeover || task.expiresAt <= time : ['open', 'blocked'].includes(task.state);
    demand(free, 'one holder', task, envelope);
    return held(envelope);
  },
  resume(task, envelope) {
    demand(waitsFor(task, envelope.attempt.worker), 'one holder', task, envelope);
    return { ...held(envelope), resumed: true };
  },
  renew: byHolder((_, { expiresAt }) => ({ expiresAt })),
  release: byHolder(() => unheld('open')),
  yield: byHolder((_, { attempt }) => ({ ...unheld('waiting'), to: attempt.request.to })),
  block: byHolderIfHeld(() => unheld('blocked')),
  abandon: byHolderIfHeld(() => unheld('abandoned')),
  reopen(task, envelope) {
    demand(['blocked', 'done', 'abandoned'].includes(task.state), 'one holder', task, envelope);
    return unheld('open');
  },
  capture(task, envelope) {
    const { request, work, worker } = envelope.attempt;
    // A run that outlived its claim is kept, and counts for nothing.
    if (envelope.unclaimed && task.holder !== worker) return {};
    demand(task.holder === worker, 'one holder', task, envelope);
    return { runs: { ...task.runs, [request.command.join(' ')]: work } };
  },
  done: byHolder((task, envelope, state) => {
    demand(hasEvidence(task, envelope.attempt.work), 'evidence', task, envelope);
    demand(!isHeldUp(task, state), 'dependencies first', task, envelope);
    return unheld('done');
  }),
};

/** The required commands whose latest run under this claim was not a pass on this very text. */
export function unproven({ requires, runs }, work) {
  return requires.filter((command) => !(runs[command] === work && COMMANDS[command](work).passed));
}

export function hasEvidence(task, work) {
  return unproven(task, work).length === 0 && !(task.resumed && Object.keys(task.runs).length === 0);
}

export function hasEnded({ state }) {
  return state === 'done' || state === 'abandoned';
}

export function isHeldUp({ after }, { tasks }) {
  return after.some((uid) => !hasEnded(tasks.get(uid)));
}

export function waitsFor({ state, to }, { agent }) {
  return state === 'waiting' && (to ?? agent) === agent;
}

function defined({ title, after, commands }) {
  return { title, after, requires: commands.map(({ words }) => words.join(' ')) };
}

function held({ attempt, expiresAt }) {
  return { state: 'claimed', holder: attempt.worker, expiresAt, runs: {} };
}

function unheld(state) {
  return { state, holder: null, runs: {} };
}

function byHolder(change) {
  return (task, envelope, state) => {
    demand(task.holder === envelope.attempt.worker, 'one holder', task, envelope);
    return change(task, envelope, state);
  };
}

function byHolderIfHeld(change) {
  return (task, envelope) => (task.holder ? byHolder(change) : change)(task, envelope);
}

function demand(holds, guarantee, { label, state, holder }, { type, attempt: { number, worker } }) {
  const standing = holder ? `held by ${holder.name}` : state;
  assert(
    holds,
    `${guarantee}: the ${type} #${number} by ${worker.name} took effect on task ${label}, which was ${standing}`,
  );
}
