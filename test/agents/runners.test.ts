// The real programs are in test/real-agents/runners.test.ts.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findAgent } from '../../lib/agents/registry.js';
import { allowanceFor } from '../../lib/agents/runners/allowance.js';
import { runnerFor } from '../../lib/agents/runners/choose.js';
import { allowedPattern } from '../../lib/agents/runners/command-patterns.js';
import { checkReadiness } from '../../lib/agents/runners/readiness.js';
import { planRun } from '../../lib/agents/runners/run-agent.js';
import { startAgent } from '../../lib/agents/runners/session.js';
import { shellLine } from '../../lib/model/command-line.js';
import { eventually, isAlive } from '../support/processes.js';
import { sandbox } from '../support/sandbox.js';

async function configured(settings, env = {}) {
  const repo = sandbox().repo().withEnv(env);
  for (const [key, value] of Object.entries(settings)) repo.git('config', `handoff.runner.Own.${key}`, value);
  const context = await repo.connect();
  const runner = () => runnerFor(context.repository, 'Own');
  const session = (more) => startAgent(context, runner(), { cwd: repo.path, prompt: 'Go on.', ...more });
  return { repo, runner, session, start: (more) => session(more).result };
}

const IDENTITY = ['CLAUDECODE', 'CLAUDE_CODE_SESSION_ID', 'CODEX_THREAD_ID', 'PI_SESSION_ID', 'GIT_HANDOFF_SESSION'];
const KEYS = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'OPENAI_API_KEY', 'CODEX_API_KEY'];

test.each([
  ['false', ['EDITOR']],
  ['true', [...KEYS, 'EDITOR']],
])("with allowApiKey=%s, a child inherits only %j, and never its parent's identity", async (allowApiKey, kept) => {
  const parent = Object.fromEntries(
    [...IDENTITY, ...KEYS, 'EDITOR', 'GIT_HANDOFF_AGENT'].map((name) => [name, 'parent']),
  );
  const { text } = await (await configured({ command: 'env', allowApiKey }, parent)).start();
  expect(text.match(/^\w+(?==parent$)/gm).sort()).toEqual(kept.toSorted());
  expect(text).toContain('GIT_HANDOFF_AGENT=Own\n');
});

test("handoff.passEnv gives an agent a project's key, and never a model provider's", async () => {
  const { repo } = await configured({ command: 'env' }, { SHOP_API_KEY: 'parent', OPENAI_API_KEY: 'parent' });
  for (const name of ['SHOP_API_KEY', 'OPENAI_API_KEY']) repo.git('config', '--add', 'handoff.passEnv', name);
  const context = await repo.connect();
  const { text } = await startAgent(context, runnerFor(context.repository, 'Own'), { cwd: repo.path, prompt: '' })
    .result;
  expect(text.match(/^\w+(?==parent$)/gm)).toEqual(['SHOP_API_KEY']);
});

test("an unattended runner's program may lie in the person's checkout, though its PATH does not lead there", async () => {
  const { repo } = await configured({ command: 'my-agent' });
  repo.write('tools/my-agent', '#!/bin/sh\necho "$PATH"', 0o755);
  const context = await repo.withEnv({ PATH: `${repo.path}/tools:${repo.env.PATH}` }).connect();
  const request = { cwd: repo.worktree('ours').path, prompt: '', unattended: context.repository };
  const { text } = await startAgent(context, runnerFor(context.repository, 'Own'), request).result;
  expect(text).toBe(`${repo.env.PATH}\n`);
});

test('a stop ends the whole tree, even what ignores SIGTERM or has a group of its own', async () => {
  const { repo, start } = await configured({ command: 'node agent.cjs' });
  repo.write(
    'agent.cjs',
    `process.on('SIGTERM', () => {});
    const children = [false, true].map((detached) => require('child_process').spawn('sleep', ['600'], { detached }));
    require('fs').writeFileSync('pids.tmp', [process, ...children].map(({ pid }) => pid).join());
    require('fs').renameSync('pids.tmp', 'pids');`,
  );
  const stop = new AbortController();
  const running = start({ signal: stop.signal });
  await eventually(() => existsSync(join(repo.path, 'pids'))).toBe(true);
  const alive = () => repo.read('pids').split(',').filter(isAlive);
  expect(alive()).toHaveLength(3);
  stop.abort();
  expect((await running).outcome).toBe('killed');
  await eventually(alive).toEqual([]);
});

test.each([
  ['claude', '{"loggedIn":true,"authMethod":"claude.ai"}', 'false', undefined],
  ['claude', '{"loggedIn":true,"authMethod":"api_key"}', 'false', 'api-key-not-allowed'],
  ['claude', '{"loggedIn":true,"authMethod":"api_key"}', 'true', undefined],
  ['claude', '{"loggedIn":true,"authMethod":"third_party"}', 'false', 'api-key-not-allowed'],
  ['claude', '{"loggedIn":false}', 'true', 'agent-not-logged-in'],
  ['codex', 'API key configured - sk-part', 'false', 'api-key-not-allowed'],
  ['pi', 'no answer', 'false', 'agent-not-logged-in'],
])('%s answering %s, with allowApiKey=%s, meets %s', async (type, answer, allowApiKey, code) => {
  const { repo, runner } = await configured({ type, command: 'sh login.sh', allowApiKey });
  repo.write('login.sh', `echo '${answer}'`);
  expect(checkReadiness(runner(), repo.path, repo.env).obstacle?.code).toBe(code);
});

test.each([
  [{}, 'no-runner'],
  [{ type: 'other' }, 'invalid-config'],
  [{ type: 'claude', allowApiKey: 'never' }, 'invalid-config'],
  [{ type: 'claude', relayTools: 'flase' }, 'invalid-config'],
  [{ type: 'claude', allow: 'git *' }, 'invalid-config'],
  [{ command: 'agent | tee log' }, 'invalid-field'],
])('the settings %j are refused as %s', async (settings, code) => {
  expect((await configured(settings)).runner).toThrow(expect.objectContaining({ code }));
});

test('a leading ~/ is the home folder', async () => {
  const { repo, runner } = await configured({ command: 'sh ~/review.sh', args: 'a~/b' });
  expect(runner()).toMatchObject({ command: ['sh', `${repo.env.HOME}/review.sh`], args: ['a~/b'] });
});

test('the hint for an agent that is not installed keeps it an agent, with its bounds', async () => {
  const repo = sandbox().repo();
  const runner = async () => runnerFor((await repo.connect()).repository, 'pi');
  const { hint } = checkReadiness(await runner(), repo.path, { PATH: repo.path }).obstacle;
  await repo.exec('sh', ['-c', hint.slice(hint.indexOf('git config'))]);
  expect(await runner()).toMatchObject({ kind: 'pi', command: ['PROGRAM'] });
});

test.each([
  ['echo Done.', { outcome: 'finished', text: 'Done.\n', conversation: null }],
  ['echo "usage limit" >&2; exit 1', { outcome: 'failed' }],
  ['exit 75', { outcome: 'usage-limit', resetsAt: null }],
  ['echo "resets at 2999-01-01T00:00Z" >&2; exit 75', { outcome: 'usage-limit', resetsAt: new Date('2999-01-01') }],
])('your own program that runs %j', async (script, expected) => {
  const { repo, start } = await configured({ command: 'sh agent.sh' });
  repo.write('agent.sh', script);
  expect(await start()).toMatchObject(expected);
});

test('a run gives its pid and its activity, keeps its log, and is ended by silence', async () => {
  const { repo, session } = await configured({ command: 'sh agent.sh' });
  repo.write('agent.sh', 'echo "$$ $GIT_HANDOFF_SLOT $GIT_HANDOFF_ACCESS $(cat)"; exec sleep 600');
  const [pids, heard] = [[], []];
  const folder = join(repo.path, 'log');
  const run = await session({ folder, access: 'read', env: { GIT_HANDOFF_SLOT: '3' }, silenceMs: 1500 })
    .on('started', (pid) => pids.push(pid))
    .on('activity', ({ message }) => heard.push(message)).result;
  const line = `${pids[0]} 3 read Go on.\n`;
  expect(run).toMatchObject({ outcome: 'killed', stopped: 'silence', message: line });
  expect([heard, repo.read('log/stdout'), isAlive(pids[0])]).toEqual([[line], line, false]);
});

test('an agent that would wait out its limit is ended at once', async () => {
  const { repo, start } = await configured({ type: 'opencode', command: 'sh agent.sh' });
  const next = Date.now() + 3_600_000;
  repo.write('agent.sh', `echo '{"type":"retry","message":"Too Many Requests","next":${next}}'; exec sleep 600`);
  expect(await start()).toMatchObject({ outcome: 'usage-limit', stopped: 'trouble', resetsAt: new Date(next) });
});

test('a continued conversation is charged only for its own run', async () => {
  const { repo, start } = await configured({ type: 'codex', command: 'sh agent.sh' });
  const usage = { input_tokens: 10, output_tokens: 5 };
  repo.write(
    'agent.sh',
    `printf '{"thread_id":"%s"}\\n%s' "$*" '${JSON.stringify({ type: 'turn.completed', usage })}'`,
  );
  const run = await start({ resume: { session: 'first', usage: { inputTokens: 7, outputTokens: 1, costUsd: null } } });
  expect(run.session).toMatch(/ resume first -$/);
  expect([run.usage, run.conversation.usage]).toEqual([
    { inputTokens: 3, outputTokens: 4, costUsd: null },
    { inputTokens: 10, outputTokens: 5, costUsd: null },
  ]);
});

test("a reviewer's sandbox replaces the one in the user's options, and a worker's does not", async () => {
  const { repo, runner } = await configured({ type: 'codex', args: '-s danger-full-access -m big' });
  const line = async (access) => (await planRun(runner(), {}, { access, cwd: repo.path })).words.join(' ');
  expect(await line('read')).toBe('codex exec --json --sandbox read-only --ignore-rules -m big -');
  expect(await line('write')).toBe('codex exec --json -s danger-full-access -m big -');
});

test('only our verbs and the required commands are allowed', () => {
  const required = [
    ['npm', 'test'],
    ['sh', '-c', 'echo "a"'],
    ['ls', '*'],
  ];
  const allowance = allowanceFor({ name: 'own', kind: 'claude', allow: ['git add'] }, { names: ['app'], required });
  const pattern = new RegExp(allowedPattern(allowance));
  const allowed = [
    'git handoff submit',
    `git handoff note app "It's done; (really)" --as 'a $b'`,
    'git handoff capture --required',
    'git handoff capture app --required --quiet --as own',
    'git handoff capture app --as own -- npm test',
    `git handoff capture -- ${shellLine(required[1])}`,
    'npm test',
    'git add -A',
  ];
  const refused = [
    ...['land', 'review --approve', 'answer app yes', 'edit app', 'reopen app', 'move --start', 'submitted'],
    ...['capture -- make', 'capture --required -- make', 'capture -- npm test more', `capture -- ls '*'`],
    ...['status > file', 'status; make', 'status\nmake', 'note app "$(make)"', 'note app "`make`"'],
  ].map((rest) => `git handoff ${rest}`);
  expect([...allowed, ...refused].filter((line) => pattern.test(line))).toEqual(allowed);
});

const GEMINI = '.gemini/settings.json';
const OPENCODE = { '.local/share/opencode/auth.json': '{"a":{"type":"oauth"},"b":{"type":"api"}}' };

test.each([
  ['gemini', 'account', { [GEMINI]: '// Mine\n{"security":{"auth":{"selectedType":"oauth-personal"}}}' }, ''],
  ['gemini', 'api-key', { [GEMINI]: '{"security":{"auth":{"selectedType":"vertex-ai"}}}' }, ''],
  ['gemini', 'unknown', {}, ''],
  ['opencode', 'account', OPENCODE, '{"model":"a/m"}'],
  ['opencode', 'api-key', OPENCODE, '{}'],
  ['opencode', 'unknown', OPENCODE, '{"model":"c/m"}'],
  ['copilot', 'account', { '.copilot/config.json': '{"loggedInUsers": [{"login":"a"}]}' }, ''],
  ['copilot', 'unknown', { '.copilot/config.json': '{"loggedInUsers": []}' }, ''],
  ['cursor', 'none', {}, 'Not logged in'],
  ['cursor', 'account', {}, 'Logged in as a'],
])('%s has the login %s with the files %j and the answer %j', (name, login, files, stdout) => {
  const home = sandbox().folder('home');
  for (const [path, content] of Object.entries(files)) home.write(path, content);
  expect(findAgent(name).login(() => ({ status: 0, stdout, stderr: '' }), [], { HOME: home.path })).toBe(login);
});

test('a program too old to be asked about its login is called old', async () => {
  const { repo, runner } = await configured({ type: 'pi', command: 'sh pi.sh' });
  repo.write('pi.sh', 'echo 0.74.2');
  expect(checkReadiness(runner(), repo.path, repo.env).obstacle.message).toContain('Pi is at 0.74.2');
});
