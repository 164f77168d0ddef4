// What must hold after every operation. The referee has the invariants of a single ledger, and settle.js those of a
// world in which everyone has synced.
import assert from 'node:assert/strict';
import { COMMANDS } from './referee.js';
import { BY_BOARD, BY_CIRCUMSTANCE } from './refusals.js';

/** Each gives false where it does not apply. */
const INVARIANTS = {
  'an error is the right refusal'({ world, attempt, clone, local }) {
    const { error, request } = attempt;
    if (!error) return false;
    const facts = { ...attempt, world, state: local.state, task: local.state.tasks.get(request.task) };
    const { code } = error;
    const isRight =
      code in BY_BOARD ? world.ledgers.hasNews(clone) || BY_BOARD[code](facts) : BY_CIRCUMSTANCE[code]?.(facts);
    assert(isRight, error.stack);
  },

  'a refusal writes nothing'({ world, attempt, here, there }) {
    if (!attempt.error || ['outcome-unknown', 'redaction-pending'].includes(attempt.error.code)) return false;
    for (const push of world.inTransit) push.denied ||= push.attempt === attempt && !attempt.verb.includes('sync');
    assert(![...here.values(), ...there.values()].some((envelope) => envelope.attempt === attempt));
  },

  'nothing acknowledged is lost'({ world, clone, here }) {
    const missing = [...clone.acknowledged].filter((id) => !here.has(id));
    const kept = missing.length > 0 ? world.ledgers.keptBy(clone).map((ledger) => ledger.contents()) : [];
    assert.deepEqual(
      missing.filter((id) => !kept.some((contents) => contents.has(id))),
      [],
    );
  },

  'the remote has each change of ownership that is not provisional'({ attempt: { receipt }, here, there }) {
    if (!receipt || receipt.replayed || receipt.provisional) return false;
    if (receipt.envelopes.every((id) => ['add', 'edit', 'note', 'capture'].includes(here.get(id).type))) return false;
    assert(receipt.envelopes.every((id) => there.get(id)?.setAside === false));
  },

  'what the remote accepted stays in effect'({ world, there }) {
    if (world.rewound) return false;
    assert.deepEqual(
      [...world.confirmed].filter((id) => there.get(id)?.setAside !== false),
      [],
    );
    for (const { id, setAside } of there.values()) if (!setAside) world.confirmed.add(id);
  },

  'a repeat gives the first receipt'({ attempt, here }) {
    const { request, receipt } = attempt;
    if (!request.operation || !receipt) return false;
    const ofOperation = [...here.values()].filter((envelope) => envelope.attempt.request === request);
    const first = ofOperation.at(-1)?.attempt;
    // A read of fetched news may have given the receipt, before the clone's own ledger has the command.
    if (!first || ofOperation.some(({ setAside }) => setAside)) return false;
    assert.equal(receipt.replayed, first !== attempt);
    assert.deepEqual(
      receipt.envelopes,
      ofOperation.map(({ id }) => id),
    );
  },

  'a sync leaves the clone and the remote alike'({ world, attempt, local }) {
    if (attempt.verb !== 'sync' || attempt.error) return false;
    assert.equal(local.tip, world.ledgers.of(world.remote).tip);
  },

  'reconcile tells the truth'({ world, attempt: { verb, reply, request }, here, there }) {
    if (verb !== 'reconcile' || world.rewound) return false;
    const has = (contents) =>
      [...contents.values()].some((each) => each.attempt.request.operation === request.operation && !each.setAside);
    const [{ outcome }] = reply.operations;
    const mayBeMerged = [...here.values(), ...there.values()].some(
      (each) => each.type === 'edit' && each.attempt.request.operation === request.operation,
    );
    if (outcome === 'happened') assert(has(there) || has(here) || mayBeMerged);
    if (outcome !== 'did-not-happen') return;
    assert(!has(there));
    for (const push of world.inTransit) push.denied ||= push.attempt.request.operation === request.operation;
  },

  "a reply shows the referee's board"({ world, attempt: { verb, reply, request }, clone, local }) {
    const views = reply?.tasks ?? (reply?.task && [reply.task]);
    if (!views || world.ledgers.hasNews(clone)) return false;
    const { tasks } = local.state;
    if (verb === 'list' && request.all) assert.equal(views.length, tasks.size);
    for (const view of views) assertShows(view, tasks.get(view.uid));
  },

  'a report is the bytes that the command wrote'({ attempt: { verb, reply, request }, here, local }) {
    if (verb !== 'cat' || !reply) return false;
    assert(!local.state.redacted.has(request.sha256));
    const { attempt } = [...here.values()].find(({ report }) => report === request.sha256);
    assert.equal(reply.content.toString(), COMMANDS[attempt.request.command.join(' ')](attempt.work).output);
  },
};

export function checkInvariants(world, attempt) {
  const { clone } = attempt.worker;
  const local = world.ledgers.of(clone);
  const facts = {
    world,
    attempt,
    clone,
    local,
    here: local.contents(),
    there: world.ledgers.of(world.remote).contents(),
  };
  for (const [name, invariant] of Object.entries(INVARIANTS)) {
    try {
      if (invariant(facts) !== false) world.tally.count('checks', name);
    } catch (cause) {
      throw new Error(`not so: ${name}`, { cause });
    }
  }
}

export function assertShows({ title, state, claim, notes }, task) {
  assert.deepEqual(
    { title, state, agent: claim?.agent, key: claim?.key },
    { title: task.title, state: task.state, agent: task.holder?.agent, key: task.holder?.clone.fingerprint },
  );
  if (notes)
    assert.deepEqual(
      notes.map(({ text }) => text),
      task.notes ?? [],
    );
}
