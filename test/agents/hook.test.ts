import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { answerHook } from '../../lib/agents/hook.js';
import * as handoff from '../../lib/index.js';
import { PROJECT, sandbox, store } from '../support/sandbox.js';
import { editOf, handedOff, visitor } from './events.js';

const hook = (place, event, ...flags) =>
  place.run('hook', ...flags, { input: JSON.stringify({ session_id: 's1', cwd: place.path, ...event }) });

test('a denial is JSON with exit status 0, and starts no git process', async () => {
  const { repo } = await handedOff();
  const { status, stdout } = await hook(repo.withEnv({ PATH: '' }), editOf(repo), '--agent', 'claude');
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toEqual({
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      permissionDecision: 'deny',
      permissionDecisionReason: expect.stringContaining(`'login' waits for "codex"`),
    },
  });
});

test("the hook's bundle holds neither yargs nor isomorphic-git", () => {
  const code = (bundle) =>
    readdirSync(join(PROJECT, 'dist', bundle))
      .filter((name) => name.endsWith('.js'))
      .map((name) => readFileSync(join(PROJECT, 'dist', bundle, name), 'utf8'))
      .join('');
  for (const telltale of ['nargs-eats-options', 'GitCommit'])
    expect([code('cli').includes(telltale), code('hook').includes(telltale)], telltale).toEqual([true, false]);
});

test('malformed input and unknown flags never block an unguarded worktree', async () => {
  const repo = await store();
  for (const input of ['', '{"hook_event_name":', 'null', Buffer.from([0xff, 0, 0xfe]), '['.repeat(100_000)])
    expect(await repo.run('hook', '--unknown', '--agent', { input })).toMatchObject({
      status: 0,
      stdout: '',
      stderr: '',
    });
});

test('a failure of its own is told, and exits 0', async () => {
  const { status, stdout, stderr } = await sandbox()
    .folder('plain')
    .run('hook', { input: ' '.repeat(17 * 1024 * 1024) });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
  expect(stderr).toContain('the hook failed, and blocks nothing');
});

test('no event of any shape is denied in an unguarded worktree, even beside a guarded one', async () => {
  const { repo } = await handedOff();
  const free = repo.worktree('free');
  await handoff.add(await free.connect('pi'), { title: 'Other work', claim: true });
  const anyOr = (...values) => fc.oneof(fc.jsonValue(), fc.string({ unit: 'binary' }), fc.constantFrom(...values));
  const some = (fields) => fc.record(fields, { requiredKeys: [] });
  const path = anyOr('a\0b', 'x'.repeat(5000), 'README.md/inside');
  const events = some({
    hook_event_name: fc.oneof(fc.constant('PreToolUse'), anyOr('Stop', 'PreCompact', 'SomethingNew')),
    session_id: anyOr('s1', ''),
    cwd: path,
    tool_name: fc.oneof(fc.constantFrom('Bash', 'Edit', 'apply_patch', 'mcp__handoff__resume'), fc.jsonValue()),
    tool_input: fc.oneof(fc.jsonValue(), some({ command: anyOr('rm x', "git handoff '"), file_path: path, cwd: path })),
  });
  const options = { agent: 'claude', session: null, cwd: free.path, env: free.env, now: new Date() };
  await fc.assert(
    fc.asyncProperty(events, async (event) => {
      expect((await answerHook(JSON.stringify(event), options)).reply).toBeUndefined();
    }),
    { numRuns: 500 },
  );
});

test('an event with a byte order mark and CRLF is read like any other', async () => {
  const { repo } = await handedOff();
  const input = `\ufeff${JSON.stringify(editOf(repo), null, 2).replaceAll('\n', '\r\n')}`;
  expect((await repo.run('hook', { input })).stdout).toContain('"deny"');
});

test('a session that starts or was compacted is primed, under the name that the user chose', async () => {
  const { repo } = await handedOff({ to: 'reviewer' });
  const event = { hook_event_name: 'SessionStart', source: 'compact' };
  const { stdout } = await hook(repo.withEnv({ GIT_HANDOFF_AGENT: 'reviewer' }), event, '--agent=codex');
  expect(JSON.parse(stdout).hookSpecificOutput).toEqual({
    hookEventName: 'SessionStart',
    additionalContext: expect.stringContaining('git handoff resume login'),
  });
  for (const place of [sandbox().repo(), sandbox().folder('plain')])
    expect(await visitor(place, 'claude', 's1').answer(event)).toEqual({ background: [] });
});

test("a relay's stage is told nothing of the tasks here, and is still guarded", async () => {
  const { repo } = await handedOff();
  const stage = visitor(repo.withEnv({ GIT_HANDOFF_RELAY: 'guide' }), 'claude', 's3');
  expect(await stage.answer({ hook_event_name: 'SessionStart' })).toEqual({ background: [] });
  expect(await stage.denial()).toContain('is handed off');
});

test('a failed stop shows a recover line that works, and none once the work is handed over', async () => {
  const repo = await store();
  const claude = visitor(repo, 'claude', 's1');
  const message = async () =>
    (await claude.answer({ hook_event_name: 'StopFailure', error: 'rate_limit' })).reply?.systemMessage;
  expect(await message()).toMatch(/run: git handoff recover --from claude --source-stopped$/);
  await handoff.add(await claude.context(), { title: 'Work', id: 'work', claim: true });
  const [, line] = /^claude stopped \(rate_limit\).* run: git handoff (.*)$/.exec(await message());
  expect((await repo.ok(...line.split(' '))).task).toMatchObject({ id: 'work', state: 'waiting' });
  expect(await message()).toBeUndefined();
});

test('the hook answers without waiting for the renewal that it starts', async () => {
  const repo = await store();
  const now = () => new Date(Date.now() - 3 * 3_600_000);
  await handoff.add(await repo.connect('claude', { session: 's1', now }), { title: 'Work', id: 'work', claim: true });
  // The renewal cannot publish until the gate opens.
  const gate = '#!/bin/sh\nwhile [ -d .git ] && [ ! -e .git/open ]; do sleep 0.05; done\n';
  repo.write('.git/hooks/reference-transaction', gate, 0o755);
  const context = await repo.connect();
  const hoursLeft = async () =>
    Math.round(
      (Date.parse((await handoff.show(context, { task: 'work' })).task.claim.expiresAt) - Date.now()) / 3_600_000,
    );

  expect(await hook(repo, editOf(repo), '--agent', 'claude')).toMatchObject({ status: 0, stdout: '' });
  expect(await hoursLeft()).toBe(1);
  repo.write('.git/open', '');
  await expect.poll(hoursLeft, { timeout: 120_000, interval: 200 }).toBe(4);
});

test('it has help', async () => {
  expect((await sandbox().folder('plain').run('hook', '-h')).stdout).toContain('usage: git handoff hook');
});
