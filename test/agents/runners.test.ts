// The real programs are in test/real-agents/relay.test.ts.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runnerFor } from '../../lib/agents/runners/choose.js';
import { checkReadiness } from '../../lib/agents/runners/readiness.js';
import { startAgent } from '../../lib/agents/runners/run-agent.js';
import { eventually, isAlive } from '../support/processes.js';
import { sandbox } from '../support/sandbox.js';

async function configured(settings, env = {}) {
  const repo = sandbox().repo().withEnv(env);
  for (const [key, value] of Object.entries(settings)) repo.git('config', `handoff.runner.Own.${key}`, value);
  const context = await repo.connect();
  const runner = () => runnerFor(context.repository, 'Own');
  const start = (more) => startAgent(context, runner(), { cwd: repo.path, prompt: 'Go on.', ...more });
  return { repo, runner, start };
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
