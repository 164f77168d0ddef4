import { expect, test } from 'vitest';
import { findBroker } from '../../lib/broker/address.js';
import * as handoff from '../../lib/index.js';
import { editOf } from '../agents/events.js';
import { served } from './served.js';

const rpc = (...messages) => messages.map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`).join('');
const HELLO = [
  {
    id: 0,
    method: 'initialize',
    params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } },
  },
  { method: 'notifications/initialized' },
];

test('a worker without a key does its task through the command line, MCP and the hook', async () => {
  const { scene, inside, calls } = await served();
  const hook = async (event) =>
    (await inside.run('hook', '--agent', 'claude', { input: JSON.stringify({ cwd: inside.path, ...event }) })).stdout;
  expect(await hook({ hook_event_name: 'SessionStart' })).toContain('login');
  expect(await hook(editOf(inside))).toBe('');

  await inside.ok('note', '-', '--session', 'any', { input: 'From standard input' });
  await inside.fails(3, 'foreign-request', 'note', 'A remark', '--as', 'codex');
  await inside.fails(3, 'not-served', 'review', 'login', '--approve');
  const failed = await inside.at('src').run('capture', '--', 'sh', '-c', 'basename "$PWD"; exit 4');
  expect(failed).toMatchObject({ status: 1, stdout: 'src\n', stderr: expect.stringContaining("Captured for 'login'") });
  const attached = await inside.ok('capture', '--file', '-', { input: Buffer.from([0, 255, 10]) });
  expect((await inside.run('cat', attached.report.sha256)).bytes).toEqual(Buffer.from([0, 255, 10]));
  expect(await inside.ok('capture', '--required')).toMatchObject({ passed: true });
  expect(calls).toEqual(['take in', 'sh -c basename "$PWD"; exit 4', 'take in', 'take in', 'sh check.sh']);

  const tools = [
    ['memory_write', { name: 'tip', text: 'Use the mock' }],
    ['claim', { task: 'other' }],
    ['update', { action: 'release', task: 'other' }],
    ['show', { cwd: scene.repo.path }],
    ['submit', { result: 'Fixed', cwd: inside.path }],
  ].map(([name, args], index) => ({ id: index + 1, method: 'tools/call', params: { name, arguments: args } }));
  const { stdout } = await inside.run('mcp', '--agent', 'codex', { input: rpc(...HELLO, ...tools) });
  const replies = stdout.trimEnd().split('\n').map(JSON.parse);
  expect(tools.map(({ id }) => replies.find((reply) => reply.id === id).result.content[0].text)).toEqual([
    "Saved 'tip'.",
    expect.stringContaining('error (not-served)'),
    expect.stringContaining('error (foreign-request)'),
    expect.stringContaining('error (other-repository)'),
    expect.stringContaining("Submitted 'login'"),
  ]);
  expect((await inside.run('review', 'login')).stdout).toContain('+fixed');
  const { entries } = await handoff.log(scene.person, { task: 'login' });
  expect(entries.map(({ type }) => type).join()).toBe('add,claim,note,capture,capture,capture,yield');
  expect(new Set(entries.map(({ agent }) => agent))).toEqual(new Set(['claude']));
});

test("it gives what the library gives, but no other task's private report, and opens no file that a request names", async () => {
  const { scene, repo, rival, ask } = await served();
  const plain = (value) => JSON.parse(JSON.stringify(value));
  expect(await ask('show')).toEqual(plain(await handoff.show(scene.worker)));
  for (const verb of ['board', 'export', 'inbox', 'list', 'log', 'ready', 'review queue', 'scan', 'status', 'whoami'])
    await ask(verb);

  const captured = (context, text, options) => handoff.capture(context, { command: ['echo', text], ...options });
  const theirs = await captured(rival, 'theirs', { private: true });
  const shared = await captured(rival, 'shared');
  const own = await ask('capture', { command: ['echo', 'own'], private: true });
  await repo.rejects('report-unavailable', () => ask('cat', { sha256: theirs.report.sha256 }));
  expect((await ask('cat', { sha256: shared.report.sha256 })).content.toString()).toBe('shared\n');
  expect((await ask('cat', { sha256: own.report.sha256 })).content.toString()).toBe('own\n');
  await repo.rejects('malformed-request', () => ask('capture', { file: 'README.md' }));

  await ask('add', { title: 'Found', id: 'found', foundDuring: 'login' });
  expect((await ask('edit', { task: 'found', priority: 0 })).task.priority).toBe(0);
  await ask('capture required');
  await ask('submit');
  await repo.rejects('foreign-request', () => ask('edit', { require: [] }));
  await repo.rejects('foreign-request', () => ask('yield', { to: 'codex' }));
});

test('a capture that is stopped is no pass, and the guard denies a change after a handoff', async () => {
  const { scene, address, ask } = await served();
  const stop = new AbortController();
  const streams = { signal: stop.signal, onOutput: () => stop.abort() };
  const { report } = await ask('capture', { command: ['sh', '-c', 'echo begun; sleep 600'] }, streams);
  expect(report).toMatchObject({ passed: false, outcome: expect.stringContaining('interrupted') });
  expect(await ask('guard')).toEqual({});
  await ask('yield', { to: 'codex', next: 'Go on' });
  expect((await ask('guard')).denial).toContain("'login' waits for");

  // Another repository in the worktree, such as a test makes, and git outside are not sent to the broker.
  const nested = scene.desk.at('nested');
  expect(findBroker(nested.path, {})).toEqual({ ...address, folder: 'nested' });
  expect(findBroker(nested.path, { GIT_DIR: scene.person.repository.gitDir })).toBeUndefined();
  nested.git('init', '-q');
  expect(findBroker(nested.path, {})).toBeUndefined();
});

test('a command that a confined worker requires runs outside only after its holder has named it', async () => {
  const { repo, ask, calls } = await served();
  await ask('add', { title: 'Added', id: 'added', require: ['git tag by-add'] });
  await ask('add', { title: 'Edited', id: 'edited' });
  await ask('edit', { task: 'edited', require: ['git tag by-edit'] });
  await ask('edit', { require: ['git version'] });
  await ask('capture required');
  expect(calls).toContain('git version');

  const person = await repo.connect('person');
  await handoff.edit(person, { task: 'added', title: 'Renamed' });
  for (const task of ['added', 'edited']) {
    await handoff.claim(person, { task });
    await expect(handoff.captureRequired(person, { task })).rejects.toMatchObject({
      code: 'evidence-missing',
      hint: expect.stringContaining('-- git tag by-'),
    });
  }
  expect(repo.git('tag')).toBe('');
  await handoff.capture(person, { task: 'added', command: ['git', 'tag', 'by-add'] });
  expect(await handoff.captureRequired(person, { task: 'added' })).toMatchObject({ passed: true });
});
