// Who is confined, how a user loosens or replaces the sandbox, and what happens where none can start.
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { runCommand } from '../../lib/launcher/run-command.js';
import { confined } from '../../lib/sandbox/confine.js';
import { fleet } from '../support/agents.js';
import { outcomeOf, policyOf, project } from '../support/landing.js';

/** Each command says whether it can see a file in the home folder. The check also says who made its dependencies. */
async function witnessed(tasks, ...settings) {
  const p = await fleet(tasks);
  const witness = 'test -e ~/notes && echo free || echo confined';
  p.repo.write('../home-machine/notes', '');
  p.commitToMain({
    '.handoffconfig': policyOf('setup = sh setup.sh', 'require = sh check.sh', 'keep = kept', ...settings),
    '.gitignore': 'dependencies\nkept\n',
    'setup.sh': `(${witness}) > dependencies`,
    'check.sh': `(${witness}) >> kept; echo "$(${witness}) on" $(sort -u dependencies kept) >> '${p.folder}/checks'`,
  });
  p.repo.git('config', '--global', '--unset', 'handoff.sandbox');
  p.repo.git('config', 'handoff.sandboxWrite', p.folder);
  p.agent('bot');
  let seen = 0;
  const newChecks = () => {
    const lines = p.read('checks').split('\n').filter(Boolean).slice(seen);
    seen += lines.length;
    return [...new Set(lines)];
  };
  return Object.assign(p, { newChecks, person: await p.repo.connect('person') });
}

function withBrokenSandbox(p) {
  const program = p.repo.write('../broken/bwrap', '#!/bin/sh\necho "bwrap: No permissions" >&2; exit 1\n', 0o755);
  return p.repo.withEnv({ PATH: `${join(program, '..')}:${p.repo.env.PATH}` });
}

test("a run's work is checked confined whoever lands it, and a person's own work is not", async () => {
  const p = await witnessed({ a: {} }, 'protect = a');
  expect((await p.run({ noSandbox: true })).needsHuman).toHaveLength(1);
  expect(p.newChecks()).toEqual(['free on free']);
  await handoff.approve(p.person, { task: 'a' });

  const broken = withBrokenSandbox(p);
  const { hint } = await broken.rejects('no-sandbox', async () => handoff.land(await broken.connect('person')));
  expect(hint).toContain('git config handoff.sandbox off');
  await p.submitted('own', { own: '' });
  p.newChecks();
  expect(outcomeOf(await p.land())).toEqual(['a', 'own']);
  expect(p.newChecks()).toEqual(['confined on confined']);

  await p.submitted('more', { more: '' });
  p.newChecks();
  expect(outcomeOf(await p.land({ as: await broken.connect('person') }))).toEqual(['more']);
  expect(p.newChecks()).toEqual(['free on free']);
});

test('a pass without the sandbox does not stand in for a confined one', async () => {
  const p = await witnessed({ a: {} }, 'protect = a');
  await p.run({ noSandbox: true });
  await handoff.approve(p.person, { task: 'a' });
  p.newChecks();
  expect(outcomeOf(await p.land())).toEqual(['a']);
  expect(p.newChecks()).toEqual(['confined on confined']);
});

test('where no sandbox can start, run starts nothing, and says how to mend that or go without', async () => {
  const p = await witnessed({ a: {} });
  const broken = withBrokenSandbox(p);
  const { message, hint } = await broken.fails(3, 'no-sandbox', 'run', '--agent', 'bot');
  expect(message).toBe('the sandbox cannot start: bwrap: No permissions');
  expect(hint).toMatch(/^.*(sysctl|--security-opt).*\n.*--no-sandbox.*$/);
  expect([p.runs(), p.newChecks()]).toEqual([[], []]);

  const sandboxCheck = async (place) => (await place.json('doctor')).data.checks.find(({ name }) => name === 'sandbox');
  expect(await sandboxCheck(broken)).toMatchObject({ status: 'warn', message, remedy: hint });
  expect((await sandboxCheck(p.repo)).message).toMatch(/^bubblewrap confines .* the network is open$/);
  expect((await broken.ok('run', '--agent', 'bot', '--dry-run')).plan.sandbox.obstacle.message).toBe(message);
  expect((await p.repo.run('run', '--agent', 'bot', '--dry-run')).stdout).toContain(p.folder);
  expect((await broken.ok('run', '--agent', 'bot', '--no-sandbox')).landed).toHaveLength(1);

  p.repo.git('config', 'handoff.sandbox', 'of');
  await p.repo.fails(2, 'invalid-config', 'run', '--agent', 'bot');
});

test("the user's wrapper takes the place of ours, is told the rules, and is never the worker's copy", async () => {
  const p = await witnessed({ a: {} });
  const log = join(p.folder, 'wrapped');
  const wrapper = `echo "$* in $GIT_HANDOFF_SANDBOX_WORKTREE [$DEPLOY_TOKEN]" $GIT_HANDOFF_SANDBOX_WRITE >> '${log}'; exec "$@"`;
  p.commitToMain({ 'wrap.sh': wrapper });
  p.repo.git('config', 'handoff.sandboxCommand', 'sh wrap.sh');
  p.agent('bot', `echo "touch '${p.folder}/escaped'" > wrap.sh`);
  const clone = withBrokenSandbox(p).withEnv({ DEPLOY_TOKEN: 'plum7Quartz4Lantern9' });
  expect((await p.run({}, { clone })).landed).toHaveLength(1);
  expect(readFileSync(log, 'utf8')).toMatch(/^sh check\.sh in (\S+) \[\] .*\1/m);
  expect(existsSync(join(p.folder, 'escaped'))).toBe(false);
});

test('a denied path names its setting, which then allows it, and a stopped command has time to end', async () => {
  const p = await project([], { files: { '.worktreeinclude': '.env\n', '.gitignore': '.env\n' } });
  const data = p.repo.write('../home-machine/data/rows', 'rows\n');
  const folder = join(data, '..');
  const linked = p.repo.write('../home-machine/app.env', 'linked\n');
  symlinkSync(linked, join(p.repo.path, '.env'));
  p.repo.git('config', 'handoff.sandbox', 'on');
  const inside = async (script, options) => {
    const context = await p.repo.connect();
    const request = { worktree: p.worker.repository, access: 'write', network: [] };
    const program = { words: ['sh', '-c', script], cwd: p.desk.path, env: p.repo.env, unattended: context.repository };
    const result = await confined(context, request, (confinement) =>
      runCommand({ ...program, ...options, confinement }),
    );
    return { ...result, output: result.output.toString() };
  };

  expect((await inside(`cat ${linked} ${data}`)).output).toMatch(new RegExp(`^linked\n.*sandboxRead ${data}\n$`, 's'));
  p.repo.git('config', 'handoff.sandboxRead', '~/data');
  expect((await inside(`cat ${data}; touch ${folder}/new`)).output).toMatch(
    new RegExp(`^rows\n.*sandboxWrite ${folder}\n$`, 's'),
  );
  p.repo.git('config', 'handoff.sandboxWrite', folder);
  expect(await inside(`touch ${folder}/new && git config --global user.name Other`)).toMatchObject({ exitStatus: 0 });
  expect(p.repo.git('config', 'user.name')).toBe('Tester');
  // A link that a sandbox has left in place of a named path shows the next one nothing.
  const hidden = p.repo.write('../home-machine/hidden/notes', 'private words');
  p.repo.git('config', '--add', 'handoff.sandboxRead', `${folder}/later`);
  await inside(`ln -s ${hidden} ${folder}/later`);
  expect((await inside(`cat ${folder}/later`)).output).not.toContain('private words');
  expect((await inside('exec no-such-program')).exitStatus).toBe(127);

  const stop = new AbortController();
  const patient = `trap 'sleep 0.1; echo saved; exit 7' TERM; echo up; while :; do sleep 0.05; done`;
  const stopped = await inside(patient, { signal: stop.signal, onOutput: () => stop.abort() });
  expect(stopped).toMatchObject({
    exitStatus: 7,
    interruption: 'interrupted',
    output: expect.stringContaining('saved'),
  });
});

test("what a set-up installs in Python's user folder reaches the checks, which cannot change it", async () => {
  const files = {
    'setup.sh': 'site=$(python3 -m site --user-site); mkdir -p "$site" && touch "$site/installed.py" && rehash',
    'check.sh': 'python3 -c "import installed" && ! touch "$(python3 -m site --user-site)/planted.py"',
  };
  const p = await fleet({ a: {} }, { settings: ['setup = sh setup.sh', 'require = sh check.sh'], files });
  p.repo.git('config', 'handoff.sandbox', 'on');
  p.repo.git('config', 'handoff.sandboxWrite', p.folder);
  p.agent('bot');
  // As pyenv does after pip has run.
  p.repo.write('../home-machine/.pyenv/libexec/pyenv-rehash', '#!/bin/sh\ntouch ~/.pyenv/shims/new\n', 0o755);
  const shim = p.repo.write('../home-machine/.pyenv/shims/rehash', '#!/bin/sh\n~/.pyenv/libexec/pyenv-rehash\n', 0o755);
  const clone = p.repo.withEnv({ PATH: `${join(shim, '..')}:${p.repo.env.PATH}` });
  expect((await p.run({ attempts: 1 }, { clone })).landed, p.events.join('\n')).toHaveLength(1);
  expect(existsSync(join(p.repo.env.HOME, '.local'))).toBe(false);
});
