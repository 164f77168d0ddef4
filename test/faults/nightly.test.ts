// The recipes of docs/nightly.md, run as the page has them, with the sandbox on and a script in place of Claude Code.
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import * as handoff from '../../lib/index.js';
import { PROGRAM, PROJECT, sandbox } from '../support/sandbox.js';

const PAGE = readFileSync(join(PROJECT, 'docs/nightly.md'), 'utf8');
const blockOf = (language) => new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 's').exec(PAGE)[1];

const API_KEY = 'dummy-key-of-the-model';
const SYSTEM_PATH = '/usr/local/bin:/usr/bin:/bin';

/** It has a login if there is an API key or a login file. Its task's file says what it could see. */
const CLAUDE = `#!/bin/sh
if test "$1" = auth; then
  if test -n "$ANTHROPIC_API_KEY"; then echo '{"loggedIn":true,"authMethod":"api_key"}'
  elif test -e ~/.claude/.credentials.json; then echo '{"loggedIn":true,"authMethod":"claude.ai"}'
  else echo '{"loggedIn":false}'; fi
  exit
fi
read -r prompt
reply=Done
if test "$GIT_HANDOFF_TASK" = currency; then reply='Question: Which currency?'
else
  echo work > "$GIT_HANDOFF_TASK"
  test -z "$ANTHROPIC_API_KEY" || echo api-key >> "$GIT_HANDOFF_TASK"
  test ! -e ~/.config/git-handoff/key || echo signing-key >> "$GIT_HANDOFF_TASK"
  if git config --list | grep -q extraheader; then echo host-token >> "$GIT_HANDOFF_TASK"; fi
fi
echo '{"type":"result","subtype":"success","session_id":"s","result":"'"$reply"'","modelUsage":{"m":{"costUSD":0.5}}}'
`;

/** A machine with default settings, and the programs in ~/.local/bin. */
function machine(box, name) {
  const home = box.folder(`home-${name}`, name);
  home.write('.gitconfig', '');
  home.write('.local/bin/claude', CLAUDE, 0o755);
  symlinkSync(PROGRAM, join(home.path, '.local/bin/git-handoff'));
  symlinkSync(process.execPath, join(home.path, '.local/bin/node'));
  return home;
}

/** A shared store with one task that lands, and one whose agent asks a question. */
async function sharedShop(box) {
  const remote = box.bare();
  const repo = box.repo('shop', 'laptop');
  repo.write('.handoffconfig', '[handoff]\n\trequire = test -s README.md\n');
  repo.commit();
  repo.git('remote', 'add', 'origin', remote.path);
  repo.git('push', '-q', '-u', 'origin', 'main');
  const person = await repo.connect();
  await handoff.init(person, { remote: 'origin' });
  for (const id of ['cart', 'currency']) await handoff.add(person, { id, title: `Do ${id}` });
  await handoff.sync(person);
  return { remote, repo, person };
}

test("the cron line lands work with only cron's variables and no terminal", async () => {
  const box = sandbox();
  const { remote, repo } = await sharedShop(box);
  const home = machine(box, 'laptop');
  home.write('.gitconfig', '[user]\nname = Ada\nemail = ada@example.com\n');
  home.write('.claude/.credentials.json', '{"claudeAiOauth":{"accessToken":"dummy-login"}}');
  symlinkSync(repo.path, join(home.path, 'shop'));
  const [path, entry] = blockOf('crontab').replaceAll('/home/me', home.path).split('\n');
  // Cron takes a percent sign for the end of the command.
  expect(entry).not.toContain('%');
  const command = entry.split(' ').slice(5).join(' ');
  const variables = [path, `HOME=${home.path}`, 'SHELL=/bin/sh', 'LOGNAME=me'];
  const { status, stdout, stderr } = await home.exec('env', ['-i', ...variables, '/bin/sh', '-c', command], {
    detached: true,
  });
  const log = home.read('handoff.log');
  expect([status, stdout + stderr], log).toEqual([1, '']);
  expect(log).toContain('Which currency?');
  expect(remote.git('show', 'main:cart')).toBe('work');
});

/** Runs the shell steps of the workflow on a new machine, as GitHub does. Gives the first that failed, and the summary. */
async function runJob(box, remote, name, values) {
  const home = machine(box, name);
  const clone = home.at('work/shop');
  // As actions/checkout does it: no origin/HEAD, and the job's token in the config.
  clone.git('init', '-q');
  clone.git('remote', 'add', 'origin', remote.path);
  clone.git('config', 'http.https://example.com/.extraheader', 'AUTHORIZATION: basic dummy');
  clone.git('-c', 'remote.origin.followRemoteHEAD=never', 'fetch', '-q', 'origin');
  clone.git('checkout', '-q', '-B', 'main', 'origin/main');
  const job = {
    HOME: home.path,
    PATH: `${home.path}/.local/bin:${SYSTEM_PATH}`,
    CI: 'true',
    GITHUB_STEP_SUMMARY: home.write('summary.md', ''),
  };
  let failure;
  for (const step of parse(blockOf('yaml')).jobs.night.steps) {
    if (!step.run || step.name === 'Install' || (failure && step.if !== 'always()')) continue;
    const env = { ...job };
    for (const [variable, text] of Object.entries(step.env ?? {}))
      env[variable] = values[/\{\{ (\S+) \}\}/.exec(text)[1]];
    const { status, stdout, stderr } = await clone.exec('bash', ['-e', '-c', step.run], { env, detached: true });
    if (status !== 0) failure ??= `${step.name}: ${stdout}${stderr}`;
  }
  return { failure, summary: home.read('summary.md') };
}

test('the workflow lands work from a fresh clone, reports it, and fails only for a fault', async () => {
  const box = sandbox();
  const { remote, repo, person } = await sharedShop(box);
  const trusted = await repo.exec('sh', ['-e', '-c', blockOf('sh')]);
  expect(trusted.status, trusted.stderr).toBe(0);
  const values = {
    // A secret loses its last newline when it is pasted.
    'secrets.HANDOFF_KEY': readFileSync(join(repo.env.HOME, 'nightly-key'), 'utf8').trimEnd(),
    'secrets.ANTHROPIC_API_KEY': API_KEY,
    'vars.STORE_ID': (await handoff.whoami(person)).store,
  };

  const night = await runJob(box, remote, 'first', values);
  expect(night.failure).toBeUndefined();
  expect(remote.git('show', 'main:cart')).toBe('work\napi-key');
  for (const text of ['Do cart', 'Which currency', '1.00']) expect(night.summary).toContain(text);

  const withoutKey = await runJob(box, remote, 'second', { ...values, 'secrets.ANTHROPIC_API_KEY': '' });
  expect(withoutKey.failure).toMatch(/^Work: .*cannot start 'claude'/s);
  expect(withoutKey.summary).toContain('Which currency');

  const withoutStore = await runJob(box, remote, 'third', { ...values, 'vars.STORE_ID': '' });
  expect(withoutStore.failure).toMatch(/^Join: /);
});
