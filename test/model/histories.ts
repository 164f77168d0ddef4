// Random histories for the rules. Workers mostly do what makes sense, but often on a board that is out of date, as
// after an offline spell. The envelopes fit the schema and are not signed, as the rules never look at a signature.
import fc from 'fast-check';
import { BLANK_DEFINITION } from '../../lib/actions/tasks/definition.js';
import { HandoffError } from '../../lib/errors.js';
import { validate } from '../../lib/generated/validators/stored/envelope.js';
import { Board } from '../../lib/model/board.js';
import { foldOperation } from '../../lib/model/fold.js';
import { NO_RECORDS } from '../../lib/model/records.js';
import { assertShape } from '../../lib/shapes.js';
import { sha256 } from '../../lib/signing/canonical.js';
import { toPublicKey } from '../../lib/signing/keys.js';

const KEYS = [1, 2, 3].map((byte) => toPublicKey(Buffer.alloc(32, byte)));
const AGENTS = ['claude', 'codex'];
const WORKTREES = ['a'.repeat(16), 'b'.repeat(16), null];
const COMMANDS = ['test', 'lint'].map((word) => ({ words: [word], folder: '.' }));
const [USUAL, EDITED] = ['1'.repeat(40), '2'.repeat(40)];
const UNKNOWN = sha256('unknown');
const REPORT = { sha256: sha256(''), bytes: 0, withheld: null };
const NO_CHANGES = { paths: [], omitted: 0 };
const WHY = { reason: 'Because', spec: null };

const timeAt = (minutes) => new Date(Date.UTC(2026, 0, 1, 0, minutes)).toISOString();
const fingerprint = (content) => ({ head: USUAL, branch: 'main', content, dirty: false });
const content = (dice) => dice.mostly(USUAL, EDITED, null);
const claimOf = ({ task, dice }) => dice.mostly(task.claim?.id, task.runs.at(-1)?.id) ?? UNKNOWN;
const held = (scene) => ({ claim: claimOf(scene) });
const unchanged = ({ task }) => ({ ownership: task.ownership });
const heldOrUnchanged = (scene) => (scene.task.claim ? held(scene) : unchanged(scene));
const sameHandoff = ({ task }) => ({ ownership: task.ownership, handoff: task.handoff?.id ?? UNKNOWN });
const sameTrust = ({ view }) => ({ trust: view.store.trust });

function definition({ view, dice }) {
  const link = () => dice.pick(view.tasks.slice(0, 4))?.uid ?? UNKNOWN;
  return {
    ...BLANK_DEFINITION,
    title: 'A task',
    priority: dice.pick([0, 1, 2]),
    after: Array.from({ length: dice.pick([0, 0, 0, 1, 2]) }, link),
    parent: dice.pick([null, null, link()]),
    commands: dice.mostly([COMMANDS[0]], [], COMMANDS),
    scan: dice.mostly(null, 'clear'),
  };
}

function lease({ task, dice, minute }) {
  const generation = task.generation + dice.mostly(1, 1, 0, 2) || 1;
  return { ...WHY, generation, expiresAt: timeAt(minute + dice.pick([2, 500])), branch: null };
}

function handoff({ task, dice, minute }) {
  return {
    to: dice.mostly(null, ...AGENTS),
    worktree: dice.pick(WORKTREES),
    revision: task.revision.id,
    generation: task.generation,
    fingerprint: fingerprint(USUAL),
    changes: NO_CHANGES,
    reports: [],
    observedAt: timeAt(minute),
    context: {},
    missing: [],
  };
}

function observed({ dice }) {
  const before = content(dice);
  return { before: fingerprint(before), after: fingerprint(dice.mostly(before, USUAL, EDITED)), report: REPORT };
}

function commandRun(scene) {
  const { dice } = scene;
  const ending = dice.mostly({}, { exitStatus: 1 }, { signal: 'SIGINT' }, { interruption: 'timeout' });
  const run = { command: dice.mostly(...COMMANDS), exitStatus: 0, signal: null, interruption: null, durationMs: 1 };
  return { kind: 'command', ...run, ...ending, ...observed(scene) };
}

function scanRun(scene) {
  const [coverage, conclusion] = scene.dice.mostly(
    ['complete', 'clear'],
    ['complete', 'overlap'],
    ['partial', 'clear'],
  );
  return { kind: 'scan', scanId: 'scan', coverage, conclusion, ...observed(scene) };
}

/** Names the runs that a finisher would, without asking whether they are good enough. That is for the rules. */
function finishing(scene) {
  const { definition, observations, revision } = scene.task;
  const wanted = [...definition.commands.map(({ words }) => words[0]), ...(definition.scan ? ['scan'] : [])];
  const runOf = (word) => observations.find(({ observation }) => (observation.command?.words[0] ?? 'scan') === word);
  const named = wanted.length > 0 ? wanted.flatMap((word) => runOf(word) ?? []) : observations.slice(-1);
  return { claim: claimOf(scene), revision: revision.id, evidence: named.map(({ envelope }) => envelope) };
}

const none = () => ({});
const why = () => WHY;
const ANY = ['open', 'claimed', 'waiting', 'blocked', 'done', 'abandoned'];

/** For each type: how often it is tried, the states that suit it (null: about no task), its preconditions and its body. */
const MOVES = {
  add: [3, null, none, (scene) => ({ name: scene.dice.pick(['one', 'two', null]), definition: definition(scene) })],
  edit: [4, ANY, ({ task }) => ({ revision: task.revision.id }), (s) => ({ definition: definition(s), reason: null })],
  note: [1, ANY, none, () => ({ text: 'A note' })],
  claim: [
    10,
    ['open', 'blocked'],
    unchanged,
    (scene) => ({ ...lease(scene), takeover: scene.dice.pick([true, false]) }),
  ],
  renew: [1, ['claimed'], held, ({ minute }) => ({ ...WHY, expiresAt: timeAt(minute + 500) })],
  release: [1, ['claimed'], held, why],
  block: [1, ['open', 'claimed'], heldOrUnchanged, () => ({ ...WHY, human: false })],
  abandon: [1, ['open', 'claimed', 'waiting'], heldOrUnchanged, why],
  reopen: [2, ['blocked', 'done', 'abandoned'], unchanged, why],
  move: [1, ['claimed'], held, () => ({ ...WHY, outcome: 'interrupted', branch: 'moved' })],
  deliver: [1, ANY, ({ task }) => ({ results: [task.results.at(-1)?.envelope ?? UNKNOWN] }), none],
  capture: [14, ['claimed'], (scene) => scene.dice.mostly(held(scene), {}), commandRun],
  scan: [3, ['claimed'], held, scanRun],
  done: [
    10,
    ['claimed'],
    finishing,
    ({ dice }) => ({ ...WHY, result: null, fingerprint: fingerprint(content(dice)), changes: NO_CHANGES }),
  ],
  yield: [2, ['claimed'], held, (scene) => ({ ...WHY, handoff: handoff(scene) })],
  recover: [1, ['claimed'], unchanged, (scene) => ({ ...WHY, from: null, handoff: handoff(scene) })],
  offer: [1, ['open'], unchanged, (scene) => ({ ...WHY, origin: 'move', handoff: handoff(scene) })],
  redirect: [1, ['waiting'], sameHandoff, ({ dice }) => ({ ...WHY, to: dice.pick(AGENTS) })],
  resume: [5, ['waiting'], sameHandoff, (scene) => ({ ...lease(scene), acknowledged: [] })],
  close: [1, ['waiting'], sameHandoff, why],
  'trust-add': [
    3,
    null,
    sameTrust,
    ({ dice }) => ({ publicKey: dice.pick(KEYS).line, name: 'key', admin: dice.pick([true, false]) }),
  ],
  'trust-revoke': [2, null, sameTrust, ({ dice }) => ({ key: dice.pick(KEYS).fingerprint, reason: null })],
};

export const TYPES = Object.keys(MOVES);

const step = fc.record({
  type: fc.oneof(...TYPES.map((type) => ({ weight: MOVES[type][0], arbitrary: fc.constant(type) }))),
  rolls: fc.uint8Array({ minLength: 32, maxLength: 32 }),
});
const command = fc.oneof({ weight: 9, arbitrary: fc.tuple(step) }, { weight: 1, arbitrary: fc.tuple(step, step) });

/** Not shrunk: that takes minutes, as taking one command out changes what the later ones do. */
export const plans = fc.noShrink(fc.noBias(fc.array(command, { maxLength: 160, size: 'max' })));

function diceOf(rolls) {
  const left = [...rolls];
  const pick = (choices) => choices[left.pop() % choices.length];
  return { pick, mostly: (usual, ...others) => (left.pop() % 5 > 0 ? usual : pick(others)) };
}

/** Tries each command of a plan. One that is refused is tried again as set aside, as a sync would. */
export function* play(plan) {
  const board = new Board(NO_RECORDS).draft();
  const founder = { key: KEYS[0].fingerprint, agent: AGENTS[0], session: null, worktree: null };
  const body = { publicKey: KEYS[0].line, name: 'founder', predecessor: null };
  const root = envelopesOf([{ type: 'init', subject: null, preconditions: {}, body }], null, founder, 0);
  yield attempt(board, { envelopes: root, setAside: false });
  const views = [];
  for (const [index, steps] of plan.entries()) {
    views.unshift({ store: board.store, keys: board.keys(), tasks: [...board.allTasks()] });
    const scenes = steps.map((each) => sceneOf(each, views, index + 1));
    const store = scenes[0].dice.mostly(root[0].id, ...Array(7).fill(root[0].id), UNKNOWN);
    const envelopes = envelopesOf(scenes.map(statementIn), store, authorIn(scenes[0]), index + 1);
    const tried = attempt(board, { envelopes, setAside: false });
    yield tried;
    if (tried.refusal) yield attempt(board, { envelopes, setAside: true });
  }
}

function sceneOf({ type, rolls }, views, minute) {
  const dice = diceOf(rolls);
  const view = views[dice.mostly(0, 1, 3, 8)] ?? views[0];
  const states = MOVES[type][1];
  const suited = view.tasks.filter(({ state }) => states?.includes(state));
  const task = states && (dice.mostly(dice.pick(suited.slice(0, 2)), undefined) ?? dice.pick(view.tasks));
  return { type: states && !task ? 'add' : type, view, task, dice, minute };
}

function statementIn(scene) {
  const [, , preconditions, body] = MOVES[scene.type];
  return { type: scene.type, subject: scene.task?.uid ?? null, preconditions: preconditions(scene), body: body(scene) };
}

function authorIn({ view, task, dice }) {
  const key = dice.mostly(dice.pick(view.keys.filter(({ revoked }) => !revoked)), ...KEYS).fingerprint;
  const anyone = { key, agent: dice.pick(AGENTS), session: null, worktree: dice.pick(WORKTREES) };
  return dice.mostly(task?.claim?.holder, anyone) ?? anyone;
}

function envelopesOf(statements, store, author, minute) {
  return statements.map((statement, index) => {
    const id = sha256(`${minute}.${index}`);
    const operation = { id: `op-${minute}`, digest: UNKNOWN, part: index + 1, parts: statements.length };
    const payload = { ...statement, format: 1, store, author, time: timeAt(minute), nonce: id.slice(32), operation };
    assertShape(validate, { payload, signature: '' }, statement.type);
    return { id, payload };
  });
}

function attempt(board, command) {
  const before = new Map(board.records.changes);
  try {
    foldOperation(board, command);
    return { board, before, command };
  } catch (refusal) {
    if (!(refusal instanceof HandoffError)) throw refusal;
    return { board, before, command, refusal };
  }
}
