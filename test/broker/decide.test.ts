import { afterAll, beforeAll, expect, test } from 'vitest';
import { boundFields, parseRequest, rowFor } from '../../lib/broker/decide.js';
import { SERVED } from '../../lib/broker/served.js';
import { commands } from '../../lib/generated/commands.js';
import * as handoff from '../../lib/index.js';
import { readSnapshot } from '../../lib/ledger/snapshot.js';
import { sandbox } from '../support/sandbox.js';

let board;
let mandate;

const box = sandbox(afterAll);
beforeAll(async () => {
  const repo = box.repo();
  const claude = await repo.connect('claude');
  const codex = await repo.connect('codex');
  await handoff.init(claude);
  await handoff.add(claude, { title: 'Goal', id: 'goal' });
  await handoff.add(claude, { title: 'Own', id: 'own', parent: 'goal', claim: true });
  await handoff.add(claude, { title: 'Part', id: 'part', parent: 'own' });
  await handoff.add(codex, { title: 'Taken part', id: 'taken', parent: 'part', claim: true });
  await handoff.add(claude, { title: 'Found', id: 'found' });
  await handoff.add(claude, { title: 'Held under the same name', id: 'twin', claim: true });
  ({ board } = await readSnapshot(claude));
  const task = board.requireTask(board.uidNamed('own'));
  mandate = { role: 'worker', agent: 'claude', task, added: new Set([board.uidNamed('found')]) };
});

const requestOf = (verb, fields = {}, rest = {}) => ({
  protocol: 1,
  verb,
  agent: 'claude',
  folder: '.',
  fields,
  ...rest,
});

/** The fields that the action is given, or the code of the refusal. */
function decided(request, changes = {}) {
  try {
    const parsed = parseRequest(Buffer.isBuffer(request) ? request : Buffer.from(JSON.stringify(request)));
    const row = rowFor(parsed, { ...mandate, ...changes });
    const isBound = !['nothing', 'memory'].includes(row.changes);
    return isBound ? boundFields(row, parsed.fields, { ...mandate, ...changes }, board) : parsed.fields;
  } catch (error) {
    return error.code ?? error;
  }
}

test.each([
  ['show', { task: 'twin' }, { task: 'twin' }],
  ['submit', {}, { task: 'own' }],
  ['submit', { task: 'ow', generation: 1 }, { task: 'own', generation: 1 }],
  ['yield', { goal: 'Another task' }, { task: 'own', goal: 'Another task' }],
  ['note', { text: 'A remark' }, { task: 'own', text: 'A remark' }],
  ['note', { text: 'own' }, { text: 'own' }],
  ['note', { task: 'taken', text: 'A remark' }, { task: 'taken', text: 'A remark' }],
  ['edit', { task: 'part', parent: 'fou' }, { task: 'part', parent: 'found' }],
  ['edit', { task: 'found', title: 'New' }, { task: 'found', title: 'New' }],
  ['add', { title: 'A part', parent: 'own' }, { title: 'A part', parent: 'own' }],
  ['add', { title: 'More', after: ['twin'], claim: false }, { title: 'More', after: ['twin'], claim: false }],

  ['note', { task: 'twin', text: 'A remark' }, 'foreign-request'],
  ['edit', { task: 'goal', require: [] }, 'foreign-request'],
  ['edit', { task: 'taken', require: [] }, 'foreign-request'],
  ['edit', { parent: 'twin' }, 'foreign-request'],
  ['add', { title: 'A part', parent: 'twin' }, 'foreign-request'],
  ['release', { generation: 2 }, 'foreign-request'],
  ['release', { task: 'nothing' }, 'task-not-found'],

  ['add', { title: 'More', claim: true }, 'not-served'],
  ['add', { title: 'More', requireScan: 'clear', scanRepositories: ['vendor'] }, 'not-served'],
  ['note', { text: 'A remark', allowSecret: true }, 'not-served'],
  ['capture', { command: ['true'], share: true }, 'not-served'],
  ['capture required', { command: ['true'] }, 'not-served'],
  ['scan', { repos: ['vendor'] }, 'not-served'],
  ['scan', { task: 'twin' }, 'not-served'],
  ['memory read', { name: 'x', agent: 'codex' }, 'not-served'],
  ['constructor', {}, 'not-served'],

  ['cat', {}, 'invalid-field'],
  ['capture', { command: 'true' }, 'invalid-field'],
  ['capture', { command: ['true'], exitStatus: 0 }, 'invalid-field'],
])('%s with %j gives %j', (verb, fields, expected) => {
  expect(decided(requestOf(verb, fields))).toEqual(expected);
});

test.each([
  ['another name', requestOf('show', {}, { agent: 'codex' }), 'foreign-request'],
  ['a session', requestOf('show', {}, { session: 's' }), 'invalid-field'],
  ['a folder above the worktree', requestOf('show', {}, { folder: 'a/../..' }), 'invalid-field'],
  ['an absolute folder', requestOf('show', {}, { folder: '/' }), 'invalid-field'],
  ['another version', requestOf('show', {}, { protocol: 2 }), 'malformed-request'],
  ['no object', null, 'invalid-field'],
  ['no JSON', Buffer.from('show'), 'malformed-json'],
  ['no UTF-8', Buffer.from([0xff]), 'not-utf8'],
  ['deep nesting', Buffer.from('['.repeat(1000)), 'too-large'],
])('a request with %s is refused', (_, request, code) => {
  expect(decided(request)).toBe(code);
});

test("no verb for a holder reaches another task, not even a part or one of the same agent's", () => {
  const verbs = Object.keys(SERVED).filter((verb) => SERVED[verb].changes === 'own');
  expect(verbs).toEqual(expect.arrayContaining(['abandon', 'block', 'capture', 'done', 'release', 'submit', 'yield']));
  for (const verb of verbs)
    for (const task of ['twin', 'part', 'found', 'goal'])
      expect(decided(requestOf(verb, { task })), `${verb} ${task}`).toBe('foreign-request');
});

test('an own task that has passed to a later claim can no longer be edited', () => {
  const task = { ...mandate.task, claim: { generation: 0 } };
  expect(decided(requestOf('edit', { title: 'New' }), { task })).toBe('foreign-request');
});

test('these are all the commands that can change anything, and a reviewer has none of them', () => {
  const writes = [...commands.keys()].filter((name) => SERVED[name] && SERVED[name].changes !== 'nothing');
  expect(writes.join()).toBe(
    'abandon,add,block,capture,done,edit,memory forget,memory write,note,release,renew,submit,yield',
  );
  for (const verb of [...writes, 'approve', 'reject', 'scan for task', 'capture required'])
    expect(decided(requestOf(verb, {}), { role: 'reviewer' }), verb).toBe('not-served');
  expect(decided(requestOf('review', { task: 'own' }), { role: 'reviewer' })).toEqual({ task: 'own' });
});
