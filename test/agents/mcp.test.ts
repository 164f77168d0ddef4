import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { writeMemory } from '../../lib/agents/memory.js';
import * as handoff from '../../lib/index.js';
import { PROGRAM, sandbox, store } from '../support/sandbox.js';

/** The official client, on a server started in `place`. */
async function serverIn(place, ...flags) {
  const client = new Client({ name: 'test', version: '1' });
  const command = { command: process.execPath, args: [PROGRAM, 'mcp', ...flags], cwd: place.path, env: place.env };
  await client.connect(new StdioClientTransport(command));
  onTestFinished(() => client.close());
  const call = async (isError, name, args = {}, _meta = undefined) => {
    const result = await client.callTool({ name, arguments: args, _meta });
    expect(result.isError ?? false, result.content[0].text).toBe(isError);
    return result.content[0].text;
  };
  return { client, ok: call.bind(null, false), refused: call.bind(null, true) };
}

test('it negotiates 2025-06-18, prints only the protocol, and answers what it was sent before its input ends', async () => {
  const repo = await store();
  const clientInfo = { name: 'test', version: '1' };
  const input = [
    { id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } },
    { method: 'notifications/initialized' },
    { id: 2, method: 'tools/call', params: { name: 'add', arguments: { title: 'Work', id: 'work' } } },
  ].map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const { status, stdout } = await repo.run('mcp', { input: input.join('') });
  expect(status).toBe(0);
  expect(
    stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { id: 1, result: { protocolVersion: '2025-06-18' } },
    { id: 2, result: { content: [{ text: "'work' is now open." }] } },
  ]);
});

test('its tool list is small, the tools marked read-only move no ref, and none runs a command', async () => {
  const repo = await store();
  const { client, ok, refused } = await serverIn(repo, '--agent', 'codex');
  const listed = await client.listTools();
  expect(Buffer.byteLength(JSON.stringify(listed))).toBeLessThanOrEqual(6000);
  await ok('add', { title: 'Work', id: 'work', require: ['touch ran'], claim: true });

  const readOnly = listed.tools.filter(({ annotations }) => annotations.readOnlyHint).map(({ name }) => name);
  expect(readOnly).toEqual(['status', 'list', 'show', 'memory_read']);
  const before = repo.refs();
  for (const name of readOnly) await ok(name);
  expect(await refused('update', { action: 'done' })).toContain('error (evidence-missing)');
  expect(await refused('update', { action: 'capture' })).toContain('action');
  expect(await refused('update', { action: 'block' })).toContain('error (invalid-field)');
  expect(await refused('show', { task: 'nope' })).toContain('error (task-not-found)');
  expect(repo.refs()).toBe(before);
  expect(existsSync(join(repo.path, 'ran'))).toBe(false);
});

test('a handoff goes from one server to another, and every update reaches the ledger', async () => {
  const repo = await store();
  const [claude, codex] = await Promise.all([serverIn(repo, '--agent', 'claude'), serverIn(repo, '--agent', 'codex')]);
  const request = { title: 'Work', id: 'work', operation: 'once' };
  await claude.ok('add', request);
  expect(await claude.ok('add', request)).toContain('already happened');
  expect(await claude.ok('list', { which: 'ready' })).toContain('1 of 1 shown');
  await claude.ok('claim');
  await claude.ok('update', { action: 'note', text: 'Begun' });
  await claude.ok('yield', { to: 'codex', next: 'Add the test', decisions: ['Keep the API'], done: ['The parser'] });
  expect(await codex.ok('show', { handoff: true })).toContain('> Keep the API');
  repo.write('new.txt', 'Since the handoff');
  expect(await codex.refused('resume')).toContain('error (handoff-drifted)');
  expect(await codex.ok('resume', { acknowledge: ['drift'] })).toContain('> The parser');
  expect(await claude.refused('update', { action: 'release', task: 'work' })).toContain('error (not-holder)');
  for (const action of ['renew', 'close', 'release', 'block', 'ask_human', 'abandon'])
    await codex.ok('update', { action, task: 'work', text: 'Why' });
  const { entries } = await handoff.log(await repo.connect(), { task: 'work' });
  expect(entries.map(({ type }) => type).sort()).toEqual(
    ['add', 'claim', 'note', 'yield', 'resume', 'renew', 'close', 'release', 'block', 'block', 'abandon'].sort(),
  );
});

test.each([
  [
    'claude',
    { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: 'before-clear' },
    { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: 'new' },
  ],
  ['codex', {}, { CODEX_THREAD_ID: 'thread' }],
  ['pi', { PI_CODING_AGENT: 'true' }, { PI_CODING_AGENT: 'true', PI_SESSION_ID: 'session' }],
])(
  'identity drift: %s claims over MCP, and finishes from a new shell in a subfolder',
  async (agent, atLaunch, inShell) => {
    const repo = await store();
    const { ok } = await serverIn(repo.withEnv(atLaunch), '--agent', agent);
    await ok('add', { title: 'Work', id: 'work', claim: true }, agent === 'codex' ? { threadId: 'thread' } : undefined);
    if (agent === 'codex') await repo.withEnv({ CODEX_THREAD_ID: 'another' }).fails(3, 'not-holder', 'done', 'work');
    expect((await repo.at('src').withEnv(inShell).ok('done')).task.state).toBe('done');
  },
);

test("wrong worktree: a server in the main checkout serves the caller's, never guesses, and stays in its repository", async () => {
  const repo = await store();
  const feature = repo.worktree('feature');
  feature.write('feature.txt', 'Unfinished');
  const { ok, refused } = await serverIn(repo, '--agent', 'claude');
  expect(await refused('yield', { goal: 'Work' })).toContain('call again with cwd');
  await ok('yield', { goal: 'Work', cwd: feature.at('src').path });
  expect(await ok('status', { cwd: feature.path })).toContain('Handed off in this worktree');
  expect(await ok('status')).not.toContain('Handed off in this worktree');
  const { handoff: left } = await handoff.inspect(await feature.connect('codex'));
  expect([left.changes.paths.map(({ path }) => path), left.needs]).toEqual([['feature.txt'], []]);
  expect(await refused('status', { cwd: (await store()).path })).toContain('error (other-repository)');
  expect(await refused('status', { cwd: 'src' })).toContain('error (invalid-field)');
});

test("memory is bound at launch, and no argument reaches another's", async () => {
  const repo = sandbox().repo();
  writeMemory(await repo.connect('claude'), { name: 'plan', text: 'Only for claude' });
  const { ok, refused } = await serverIn(repo, '--as', 'codex');
  for (const extra of [{}, { agent: 'claude' }, { as: 'claude' }, { cwd: repo.path }, { name: '../claude/plan' }])
    expect(await refused('memory_read', { name: 'plan', ...extra })).not.toContain('Only for claude');
  await ok('memory_write', { name: 'plan', text: 'Mine' });
  expect(await ok('memory_read', { name: 'plan' })).toBe('Mine');
  await ok('memory_write', { name: 'plan', forget: true });
  expect(await ok('memory_read')).toBe("The memory of 'codex' is empty.");
  expect(await refused('status')).toContain('error (no-store)');
});

test('resume applies carried code on request', async () => {
  const repo = await store();
  const other = repo.worktree('other');
  repo.write('draft', 'uncommitted');
  const { task } = await handoff.yieldTask(await repo.connect(), { goal: 'Work', carry: true });
  const { ok } = await serverIn(other, '--agent', 'codex');
  await ok('resume', { task: task.id, apply: true, cwd: other.path });
  expect(other.read('draft')).toBe('uncommitted');
});
