import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Checkouts } from '../../lib/launcher/checkouts.js';
import { unattendedEnvironment } from '../../lib/launcher/environment.js';
import { sandbox } from '../support/sandbox.js';

const box = sandbox(afterAll);
const person = box.repo('my app');
let repository;

beforeAll(async () => {
  person.worktree('ours');
  person.worktree('feature');
  person.git('config', '--add', 'handoff.passEnv', 'MAPS_API_KEY');
  person.git('config', '--add', 'handoff.passEnv', 'FIXTURES');
  person.write('.venv/pyvenv.cfg', '');
  person.write('node_modules/.bin/git-handoff', '#!/bin/sh\necho "ours $1"', 0o755);
  person.write('node_modules/.bin/jest', '#!/bin/sh', 0o755);
  symlinkSync(person.path, join(box.path, 'link'));
  const tools = box.folder('tools');
  const site = 'lib/python3.12/site-packages';
  const origin = { dir_info: { editable: true }, url: `file://${encodeURI(person.path)}` };
  for (const name of ['plain', 'editable']) tools.write(`${name}/pyvenv.cfg`, '');
  tools.write(`plain/${site}/other.pth`, '/opt/other\nimport hooks\n');
  tools.write(`editable/${site}/app-1.dist-info/direct_url.json`, JSON.stringify(origin));
  tools.write('conda/conda-meta/history', '');
  for (const name of ['conda', 'system']) tools.write(`${name}/${site}/app.pth`, `${person.path}/src\n`);
  ({ repository } = await person.connect());
});

/** `@` stands for the sandbox. */
function scrubbed(given, { cwd = '@/ours', keepsSecrets = false } = {}) {
  const expand = (value) => JSON.parse(JSON.stringify(value).replaceAll('@', box.path));
  const checkouts = new Checkouts(repository, expand(cwd));
  const { PWD, ...env } = unattendedEnvironment(expand(given), checkouts, { cwd: expand(cwd), keepsSecrets });
  expect(PWD).toBe(expand(cwd));
  return JSON.parse(JSON.stringify(env).replaceAll(box.path, '@'));
}

const SAME = 'the same';

test.each([
  ["API keys and agents' logins", { SHOP_API_KEY: 'a', ANTHROPIC_AUTH_TOKEN: 'b', CLAUDE_CODE_OAUTH_TOKEN: 'c' }, {}],
  ['what an agent would get too', { NPM_TOKEN: 'a', GIT_HANDOFF_RUN: 'b', EMPTY: '' }, SAME],
  ['what passEnv names', { MAPS_API_KEY: 'a', FIXTURES: '@/my app/big' }, SAME],
  ["git's location", { GIT_DIR: '.git', GIT_INDEX_FILE: 'index' }, {}],
  [
    'a search path',
    { NODE_PATH: '/a:@/my app/lib:@/feature/lib:@/link/lib:@/ours/lib' },
    { NODE_PATH: '/a:@/ours/lib' },
  ],
  ['a search path with nothing else', { PYTHONPATH: '@/my app/src' }, {}],
  ['a folder whose name only starts alike', { PYTHONPATH: '@/feature-two:@/my apples' }, SAME],
  [
    'paths in options',
    { NODE_OPTIONS: '-r @/my app/a.js', CFLAGS: '-O2 -I@/feature', DB: 'sqlite://@/feature/db' },
    {},
  ],
  ['settings and logins', { CODEX_HOME: '@/my app/.codex', TMPDIR: '@/my app/tmp', LOG: '@/my app/.git/log' }, SAME],
  ['npm run', { npm_package_name: 'a', INIT_CWD: '/', npm_config_registry: 'b' }, { npm_config_registry: 'b' }],
  [
    'a virtualenv in the checkout',
    { VIRTUAL_ENV: '@/my app/.venv', VIRTUAL_ENV_PROMPT: 'a', PATH: '@/my app/.venv/bin:/bin' },
    { PATH: '/bin' },
  ],
  ['a virtualenv elsewhere', { VIRTUAL_ENV: '@/tools/plain', PATH: '@/tools/plain/bin:/bin' }, SAME],
  [
    'one with an editable install',
    { VIRTUAL_ENV: '@/tools/editable', PATH: '@/tools/editable/bin:/bin' },
    { PATH: '/bin' },
  ],
  ['one that is only on PATH', { PATH: '@/tools/editable/bin:/bin' }, { PATH: '/bin' }],
  [
    'conda',
    { CONDA_PREFIX: '@/tools/conda', CONDA_DEFAULT_ENV: 'a', PATH: '@/tools/conda/bin:/bin' },
    { PATH: '/bin' },
  ],
  ["the system's Python", { PATH: '@/tools/system/bin' }, { PATH: '@/tools/system/bin', PYTHONPATH: '@/ours/src' }],
])('%s', (_, given, expected) => {
  expect(scrubbed(given)).toEqual(expected === SAME ? given : expected);
});

test("a program that needs a login keeps its secrets, and one in the person's checkout keeps its paths", () => {
  const given = { SHOP_API_KEY: 'a', PYTHONPATH: '@/my app/src' };
  expect(scrubbed(given, { keepsSecrets: true })).toEqual({ SHOP_API_KEY: 'a' });
  expect(scrubbed(given, { cwd: '@/my app/node_modules' })).toEqual({ PYTHONPATH: '@/my app/src' });
});

test("git handoff still starts from the person's checkout, and its neighbours do not", () => {
  const { PATH } = scrubbed({ PATH: '@/my app/node_modules/.bin:/usr/bin:/bin' });
  const env = { PATH: PATH.replaceAll('@', box.path) };
  const said = execFileSync('sh', ['-c', 'git handoff ready; command -v jest || echo none'], { env, encoding: 'utf8' });
  expect(said).toBe('ours ready\nnone\n');
});
