// What a confined agent is given, and what is taken back from it.
import { mkdirSync, rmdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { AGENTS, findAgent } from '../../lib/agents/registry.js';
import { allowanceFor } from '../../lib/agents/runners/allowance.js';
import { changeLogin, findLoginStore, readLogin } from '../../lib/agents/runners/confined/login-store.js';
import { confinedObstacle } from '../../lib/agents/runners/confined/obstacle.js';
import { keptVariables, providerHosts } from '../../lib/agents/runners/confined/reach.js';
import { withRefreshed } from '../../lib/agents/runners/confined/refresh.js';
import { readUntrusted } from '../../lib/agents/runners/confined/untrusted-file.js';
import { copyOf, readUserFiles } from '../../lib/agents/runners/confined/user-settings.js';
import { planRun } from '../../lib/agents/runners/run-agent.js';
import { sandbox } from '../support/sandbox.js';

const needsOf = (name) => findAgent(name).needs;
const loginFileOf = (name) => needsOf(name).folders.find(({ login }) => login).login;
const NOW = Date.parse('2030-01-01');

const pi = (number, more) => ({
  a: { type: 'oauth', access: `access${number}`, refresh: `refresh${number}`, expires: NOW + number, ...more },
});
const codex = (number, account_id = 'mine') => ({
  tokens: { access_token: `access${number}`, refresh_token: `refresh${number}`, account_id },
  last_refresh: new Date(NOW + number).toISOString(),
});
const cursor = (number) => ({ accessToken: `access${number}`, refreshToken: `refresh${number}` });
const API_KEY = { a: { type: 'api_key', key: 'mine' } };

test.each([
  ['a refresh is taken', 'pi', pi(1), pi(1), pi(2), pi(2)],
  ['the newer of two refreshes wins', 'pi', pi(2), pi(1), pi(3), pi(3)],
  ['the older of two refreshes loses', 'pi', pi(3), pi(1), pi(2), pi(3)],
  ['an older login is not taken', 'pi', pi(2), pi(2), pi(1), pi(2)],
  ["the user's new login stays, though it ends sooner", 'pi', pi(1), pi(2), pi(2), pi(1)],
  ['a logout outside stays', 'pi', {}, pi(1), pi(2), {}],
  ['a logout inside is not taken', 'pi', pi(1), pi(1), {}, pi(1)],
  ['half a login is not taken', 'pi', pi(1), pi(1), pi(2, { refresh: undefined }), pi(1)],
  ['no other field or login is taken', 'pi', pi(1), pi(1), { ...pi(2, { url: 'x' }), b: pi(2).a }, pi(2)],
  ['a token is never a command', 'pi', pi(1), pi(1), pi(2, { access: '!touch file' }), pi(1)],
  ['a time is never far ahead', 'pi', pi(1), pi(1), pi(2, { expires: 2 * NOW }), pi(1)],
  ['a key is never changed', 'pi', API_KEY, API_KEY, pi(2, { key: '!touch file' }), API_KEY],
  ['nested tokens and dates are taken', 'codex', codex(1), codex(1), codex(2), codex(2)],
  ['another account is not taken', 'codex', codex(1), codex(1), codex(2, 'theirs'), codex(1)],
  ['with no times, the only refresh wins', 'cursor', cursor(1), cursor(1), cursor(2), cursor(2)],
  ["with no times, the user's refresh wins", 'cursor', cursor(2), cursor(1), cursor(3), cursor(2)],
])('%s', (_, agent, user, given, inside, result) => {
  expect(withRefreshed(loginFileOf(agent), { user, given, inside }, NOW)).toEqual(result);
});

test('a link in place of a login is not followed, and a locked login is left alone', () => {
  const home = sandbox().folder('home');
  const path = home.write('auth.json', '{"a":1}');
  symlinkSync(path, join(home.path, 'link'));
  expect([path, join(home.path, 'link'), home.path].map(readUntrusted)).toEqual(['{"a":1}', undefined, undefined]);
  mkdirSync(`${path}.lock`);
  expect([changeLogin({ path }, () => ({ a: 2 })), readLogin({ path })]).toEqual([false, { a: 1 }]);
  rmdirSync(`${path}.lock`);
  expect([changeLogin({ path }, () => ({ a: 2 })), readLogin({ path })]).toEqual([true, { a: 2 }]);
});

test("a keychain's login is read and changed through its program, with no token on the command line", () => {
  const home = sandbox().folder('home');
  home.write('item', '{"a":1}');
  const script = `#!/bin/sh
cd '${home.path}'; echo "$*" >> calls
if test "$1" = -i; then sed 's/.*"-X" "\\(.*\\)"/\\1/' > item; else cat item; fi\n`;
  const store = findLoginStore(loginFileOf('claude'), home.path, { USER: 'me' }, home.write('security', script, 0o755));
  expect([changeLogin(store, ({ a }) => ({ a: a + 1 })), readLogin(store, 0)]).toEqual([true, { a: 2 }]);
  expect(new Set(home.read('calls').trim().split('\n'))).toEqual(
    new Set(['find-generic-password -a me -s Claude Code-credentials -w', '-i']),
  );
});

test.each([
  ['claude', '.claude/settings.json', '{"sandbox":{"gone":1},"permissions":{"ask":["gone"],"deny":["kept"]}}'],
  ['claude', '.claude/settings.json', '{"env":{"GITHUB_TOKEN":"gone","OWN_TOKEN":"kept"}}'],
  ['claude', '.claude.json', '{"projects":"gone","mcpServers":{"handoff":"kept","github":"gone"}}'],
  [
    'codex',
    '.codex/fast.config.toml',
    'model = "kept"\n[mcp_servers.github]\ntoken = "gone"\n[projects.a]\nb = "gone"',
  ],
  ['gemini', '.gemini/.env', 'GOOGLE_CLOUD_PROJECT=kept\nexport GEMINI_API_KEY=gone\n'],
  ['opencode', '.config/opencode/opencode.jsonc', '// Mine\n{"model":"kept","mcp":{"github":"gone"},}'],
  ['copilot', '.copilot/settings.json', '{"model":"kept","sandbox":"gone"}'],
])("%s gets a copy of %s without others' secrets and its own limits", (agent, path, text) => {
  const home = sandbox().folder('home');
  home.write(path, text);
  const files = needsOf(agent).folders.flatMap((folder) => readUserFiles(folder, { HOME: home.path }));
  const copies = files.map((file) => copyOf(file, (name) => name === 'OWN_TOKEN'));
  expect(copies.map((copy) => copy.match(/kept|gone/g))).toEqual([['kept']]);
});

const SECRETS = ['CLAUDE_CODE_OAUTH_TOKEN', 'COPILOT_GITHUB_TOKEN', 'GH_TOKEN', 'OPENAI_API_KEY', 'GATEWAY_KEY'];

test.each([
  ['claude', false, '', ['CLAUDE_CODE_OAUTH_TOKEN']],
  ['copilot', true, '', ['COPILOT_GITHUB_TOKEN', 'OPENAI_API_KEY']],
  ['codex', false, 'env_key = "GATEWAY_KEY"', []],
  ['codex', true, 'env_key = "GATEWAY_KEY"\nenv_key = "GH_TOKEN"', ['OPENAI_API_KEY', 'GATEWAY_KEY']],
  ['opencode', true, '"apiKey": "{env:GATEWAY_KEY}"', ['OPENAI_API_KEY', 'GATEWAY_KEY']],
  ['command', false, '', []],
  ['command', true, '', ['OPENAI_API_KEY']],
])('%s, with allowApiKey %s and the settings %j, keeps %j', (agent, allowApiKey, settings, kept) => {
  const patterns = keptVariables(findAgent(agent)?.needs, { allowApiKey, settings });
  expect(SECRETS.filter((name) => patterns.some((names) => names.test(name)))).toEqual(kept);
});

test.each([
  [
    'claude',
    { env: { ANTHROPIC_BASE_URL: 'http://localhost:4000/v1', OPENAI_BASE_URL: 'https://b.invalid' } },
    ['localhost:4000'],
  ],
  ['codex', { settings: 'base_url = "https://gateway.invalid/v1"' }, ['gateway.invalid:443']],
  ['pi', { logins: ['openrouter'], env: { GROQ_API_KEY: 'key' } }, ['openrouter.ai']],
  ['pi', { allowApiKey: true, env: { GROQ_API_KEY: 'key' } }, ['api.groq.com']],
])('%s, with %j, also reaches %j', (agent, given, hosts) => {
  const surroundings = { env: {}, allowApiKey: false, settings: '', logins: [], ...given };
  expect(providerHosts(needsOf(agent), surroundings)).toEqual([...needsOf(agent).hosts, ...hosts]);
});

test.each([
  [{ COPILOT_GITHUB_TOKEN: 'github_pat_dummy', GH_TOKEN: 'other' }, 'account', undefined],
  [{ COPILOT_PROVIDER_BASE_URL: 'http://localhost' }, 'api-key', undefined],
  [{ GH_TOKEN: 'dummy', GITHUB_TOKEN: 'dummy' }, 'account', 'COPILOT_GITHUB_TOKEN is not set'],
  [{}, 'unknown', 'COPILOT_GITHUB_TOKEN is not set'],
  [{ COPILOT_GITHUB_TOKEN: 'gho_dummy' }, 'account', 'may be able to push'],
  [{ COPILOT_GITHUB_TOKEN: 'dummy', GH_TOKEN: 'dummy' }, 'account', 'your other tools'],
])('Copilot with %j and the login %s is refused for: %s', (env, login, reason) => {
  const refusal = { code: 'agent-not-logged-in', message: expect.stringContaining(reason ?? '') };
  const obstacle = confinedObstacle('copilot', needsOf('copilot'), login, env);
  if (!reason) expect(obstacle).toBeNull();
  else expect(obstacle).toMatchObject({ ...refusal, hint: expect.stringContaining("'Copilot Requests'") });
});

test('a login that only a keychain has is refused beforehand', () => {
  const home = sandbox().folder('home');
  const obstacle = () => confinedObstacle('codex', needsOf('codex'), 'account', { HOME: home.path });
  home.write('.codex/config.toml', 'cli_auth_credentials_store = "auto"\n');
  expect(obstacle().message).toContain('keychain');
  home.write('.codex/auth.json', '{}');
  expect(obstacle()).toBeNull();
});

const UNASKED = {
  claude: 'bypassPermissions',
  codex: '--dangerously-bypass-approvals-and-sandbox',
  pi: '--approve',
  gemini: 'yolo',
  opencode: '--auto',
  copilot: '--allow-all',
  cursor: '--force',
};

test.each(AGENTS)('$name is freed of its prompts only in a sandbox', async ({ name, runner: loadDriver }) => {
  const runner = { name, kind: name, command: [name], args: [], allow: [], passEnv: [], loadDriver };
  const request = { prompt: '', access: 'write', cwd: '/work', folder: '/log' };
  const isFree = async (isConfined) =>
    (await planRun(runner, {}, { ...request, isConfined })).words.includes(UNASKED[name]);
  expect([await isFree(true), await isFree(false)]).toEqual([true, false]);
});

test('outside a sandbox, Claude Code may commit when it has a task', () => {
  const mayCommit = (kind, assignment) =>
    allowanceFor({ name: kind, kind, allow: [] }, assignment).prefixes.includes('git commit');
  const task = { names: ['app'], required: [] };
  expect([mayCommit('claude', task), mayCommit('claude'), mayCommit('gemini', task)]).toEqual([true, false, false]);
});
