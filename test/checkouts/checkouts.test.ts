import { existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { leaseCheckout, removeCheckCheckouts } from '../../lib/checkouts/check-checkout.js';
import { changesSinceSetUp, setUp } from '../../lib/checkouts/set-up.js';
import { withChecker } from '../../lib/gate/checker.js';
import { requireCommit } from '../../lib/git/revisions.js';
import * as handoff from '../../lib/index.js';
import { fleet } from '../support/agents.js';
import { commitFiles, outcomeOf, project } from '../support/landing.js';
import { store } from '../support/sandbox.js';

const sh = (line) => ({ words: ['sh', '-c', line], folder: '.' });

/** Commits files, and returns the output of a clean check of that commit, or its failure. */
function checksIn(repo, policy) {
  return async (files, line) => {
    const context = await repo.connect();
    const commit = await requireCommit(context.repository.git, commitFiles(repo, files, 'Change'));
    return withChecker(context, { onProgress() {} }, async (checker) => {
      const failure = await checker.test(commit, [sh(line)], policy, 'it');
      return failure ?? checker.passOf(commit, sh(line)).output.toString().trim().split('\n').join(' ');
    });
  };
}

test('a check finds only the commit, the dependencies and what the policy keeps', async () => {
  const repo = await store();
  const setup = sh('echo >> ~/setups; mkdir -p deps; cat pins/* > deps/all');
  const check = checksIn(repo, { setup: [setup], keep: ['out/cache/'] });
  const setups = () => repo.read('../home-machine/setups').length;
  const list = 'find deps out 2>/dev/null | sort; cat deps/all';
  const litter = 'mkdir -p out/cache out/empty; touch out/cache/kept out/old.js deps/cached "$(printf "out/\\377")"';
  await check({ '.gitignore': 'deps\nout\n', 'pins/a': 'a1\n' }, litter);
  expect(await check({ source: '' }, list)).toBe('deps deps/all out out/cache out/cache/kept a1');
  expect(setups()).toBe(1);

  // No command names these files, so only their being read shows that they matter.
  expect(await check({ 'pins/a': 'a2\n' }, 'cat deps/all')).toBe('a2');
  expect(await check({ 'pins/b': 'b1\n' }, 'cat deps/all; echo spoilt > deps/all')).toBe('a2 b1');
  expect(await check({ other: '' }, 'cat deps/all')).toBe('a2 b1');
  expect(setups()).toBe(4);
});

test("read-only folders, as in Go's cache, stop neither the next check nor the checkout's removal", async () => {
  const repo = await store();
  const check = checksIn(repo, null);
  const litter = 'test ! -e out && mkdir -p out/a out/b && touch out/a/file && chmod 555 out/a && chmod 0 out/b';
  await check({ '.gitignore': 'out\n' }, litter);
  expect(await check({ source: '' }, litter)).toBe('');
  await removeCheckCheckouts((await repo.connect()).repository);
  expect(existsSync(`${repo.path}.worktrees`)).toBe(false);
});

test('what the set-up built is built again after a submodule has moved', async () => {
  const repo = await store();
  const library = repo.box.repo('library');
  repo.git('config', '--global', 'protocol.file.allow', 'always');
  repo.git('submodule', '-q', 'add', '../library', 'lib');
  const check = checksIn(repo, { setup: [sh('cat lib/README.md > built')], keep: [] });
  await check({ '.gitignore': 'built\n' }, 'true');
  commitFiles(library, { 'README.md': 'newer\n' }, 'Change');
  repo.git('submodule', '-q', 'update', '--remote');
  expect(await check({}, 'cat built')).toBe('newer');
});

test('a source still counts after a set-up with a kept cache had no need to read it', async () => {
  const repo = await store();
  const build =
    'mkdir -p cache; for f in a b; do test cache/$f -nt $f.c || cp $f.c cache/$f; done; cat cache/* > built';
  const check = checksIn(repo, { setup: [sh(build)], keep: ['cache/'] });
  await check({ '.gitignore': 'built\ncache\n', 'a.c': 'a1\n', 'b.c': 'b1\n' }, 'true');
  await check({ 'a.c': 'a2\n' }, 'true');
  expect(await check({ 'b.c': 'b2\n' }, 'cat built')).toBe('a2 b2');
});

test('a tree that has passed is not checked again, and one that lacks a pass gets every command', async () => {
  const repo = await store();
  const context = await repo.connect();
  const commit = await requireCommit(context.repository.git, commitFiles(repo, { '.gitignore': 'built\n' }, 'Ignore'));
  const rounds = (commands, policy = null) =>
    withChecker(context, { onProgress() {} }, async (checker) => {
      expect(await checker.test(commit, commands, policy, 'it')).toBeUndefined();
      return checker.rounds;
    });
  const build = sh('touch built');
  expect([await rounds([build]), await rounds([build])]).toEqual([1, 0]);
  expect(await rounds([build, sh('test -e built')])).toBe(1);
  expect(await rounds([build], { setup: [sh('true')], keep: [] })).toBe(1);
  for (const name of readdirSync(join(repo.path, '.git/handoff/passes')))
    repo.write(`.git/handoff/passes/${name}`, '{}');
  expect(await rounds([build])).toBe(1);
});

test("a set-up among an agent's files does not take those for its own, and does not serve the next task", async () => {
  const repo = await store();
  const commit = commitFiles(repo, { '.gitignore': 'deps\n' }, 'Ignore');
  const context = await repo.connect();
  const { checkout } = await leaseCheckout(context.repository, commit);
  const install = (names, clean) => {
    const setup = [sh(`mkdir -p deps; for name in ${names}; do test -e deps/$name || touch deps/$name; done`)];
    return setUp(context, checkout, commit, { setup, keep: [] }, { clean, onStart() {} });
  };
  await install('old', true);
  await repo.exec('sh', ['-c', 'echo patched > deps/old; touch deps/new'], { cwd: checkout.path });
  await install('old new', false);
  expect.soft((await changesSinceSetUp(checkout)).added.sort()).toEqual(['deps/new', 'deps/old']);
  await install('old new', true);
  expect(readdirSync(join(checkout.path, 'deps'))).toEqual(['new', 'old']);
});

test('two landers never share a checkout', async () => {
  const repo = await store();
  const { repository } = await repo.connect();
  const lease = () => leaseCheckout(repository, repo.git('rev-parse', 'HEAD'));
  const first = await lease();
  const second = await lease();
  expect(second.checkout.path).not.toBe(first.checkout.path);
  first.release();
  expect((await lease()).checkout.path).toBe(first.checkout.path);
});

test("checks, agents and moves get the same files: included ones, links and submodules, but no other worktree's, and no hook runs", async () => {
  const look = 'cat .env conf/link conf/inner lib/README.md && test ! -e conf/nested';
  const files = {
    '.gitignore': '.env\nconf\n',
    '.worktreeinclude': '.env\nconf/\n',
    tracked: 'old\n',
    'look.sh': look,
  };
  const p = await fleet({ one: {} }, { settings: ['require = sh look.sh'], files });
  const { repo } = p;
  repo.box.repo('library');
  repo.box.folder('secrets').write('app.env', 'outside\n');
  repo.git('config', '--global', 'protocol.file.allow', 'always');
  repo.git('submodule', '-q', 'add', '../library', 'lib');
  p.commitToMain({});
  repo.git('submodule', '-q', 'deinit', '--all');
  mkdirSync(join(repo.path, 'conf'));
  symlinkSync('../secrets/app.env', join(repo.path, '.env'));
  symlinkSync(join(repo.path, 'tracked'), join(repo.path, 'conf/link'));
  repo.write('conf/inner', 'inner\n');
  repo.git('worktree', 'add', '-q', '--detach', 'conf/nested');
  const ran = join(repo.box.path, 'hook-ran');
  repo.write('.git/hooks/post-checkout', `#!/bin/sh\npwd >> '${ran}'\n`, 0o755);
  repo.git('config', 'hook.probe.command', `pwd >> '${ran}'; :`);
  repo.git('config', 'hook.probe.event', 'post-checkout');

  p.agent('bot', 'echo new > tracked; sh look.sh > "$S/seen"');
  expect((await p.run()).landed, p.events.join('\n')).toEqual(['one']);
  const expected = 'outside\nnew\ninner\nA project\n';
  expect(p.read('seen')).toBe(expected);

  const mover = await repo.connect('mover');
  await handoff.add(mover, { title: 'Move', id: 'two', claim: true });
  const { worktree } = await handoff.move(mover, { branch: 'moved' });
  expect((await repo.exec('sh', ['look.sh'], { cwd: worktree.path })).stdout).toBe(expected);
  expect(readlinkSync(join(worktree.path, 'conf/link'))).toBe('../tracked');
  expect(existsSync(ran)).toBe(false);
});

test('a chain is checked once a task and set up twice, an upgrade is checked against its own dependencies, and leftovers are kept', async () => {
  const files = {
    '.gitignore': 'deps\n*.tmp\n',
    'package.json': '1',
    'install.sh': 'echo >> ~/setups; mkdir -p deps; cp package.json deps/installed; pwd > deps/where',
    'look.sh': 'echo >> ~/checks; cmp package.json deps/installed && test "$(cat deps/where)" = "$(pwd)"',
  };
  const chain = { one: {}, two: { after: ['one'] }, three: { after: ['two'] } };
  const p = await fleet(chain, { settings: ['setup = sh install.sh', 'require = sh look.sh'], files });
  const count = (name) => p.repo.read(`../home-machine/${name}`).length;
  p.agent('bot', 'test "$(cat deps/where)" = "$(pwd)" && test ! -e notes.tmp && echo "$T" | tee notes.tmp > "$T"');
  const { landed, logs } = await p.run({ attempts: 1 });
  expect([landed, count('checks'), count('setups')]).toEqual([['one', 'two', 'three'], 4, 2]);
  expect(p.events).toContainEqual(expect.stringMatching(/^two: left ignored files, which do not land: notes\.tmp;/));
  const kept = readdirSync(join(logs, 'two')).find((name) => name.startsWith('ignored-'));
  expect(readFileSync(join(logs, 'two', kept, 'files/notes.tmp'), 'utf8')).toBe('two\n');
  expect(readdirSync(`${p.repo.path}.worktrees`)).toEqual(['checks.1']);
  expect(p.repo.git('notes', '--ref=handoff', 'show', 'main')).toContain('sh look.sh');

  await handoff.add(p.person, { id: 'upgrade', title: 'Upgrade' });
  p.agent('bot', 'printf 2 > package.json');
  expect((await p.run({ attempts: 1 })).landed).toEqual(['upgrade']);
});

test("the project's pre-push hook sends back the change that it refuses, and stops a landing if it refuses the target", async () => {
  const p = await project(['require = true'], { shared: true });
  const hook = `#!/bin/sh
read _ new ref old
test ! -e ~/protected || test "$ref" != refs/heads/main || { echo 'no pushes to main'; exit 1; }
if git diff --name-only "$old" "$new" | grep -x bad; then exit 1; fi`;
  for (const id of ['one', 'bad', 'two']) await p.submitted(id, { [id]: '' });
  p.repo.write('.git/hooks/pre-push', hook, 0o755);
  p.repo.write('../home-machine-a/protected', '');
  expect((await p.landFails('target-refused')).data.output).toContain('no pushes to main');
  await p.repo.exec('rm', [join(p.repo.env.HOME, 'protected')]);
  const reply = await p.land();
  expect(outcomeOf(reply)).toEqual(['one', 'two', 'bad: failed']);
  expect(reply.returned[0]).toMatchObject({ detail: expect.stringContaining('pre-push hook'), output: 'bad' });
});

test('a change whose check cannot reach the network stays queued, and holds up no other', async () => {
  const files = { 'check.sh': 'if test -e fetches; then echo "Could not resolve host: example.com"; exit 1; fi' };
  const p = await project(['require = sh check.sh'], { files });
  await p.submitted('fetcher', { 'fetcher.txt': '' });
  await p.submitted('plain', { plain: '' });
  p.commitToMain({ 'check.sh': files['check.sh'].replace('fetches', 'fetcher.txt') });
  const reply = await p.land();
  expect([outcomeOf(reply), reply.stopped.code, await p.stages('fetcher')]).toEqual([
    ['plain'],
    'setup-failed',
    ['queued'],
  ]);

  p.commitToMain({ 'check.sh': files['check.sh'], fetches: '' });
  expect((await p.landFails('setup-failed')).message).toContain('could not reach the network');
  await p.repo.rejects('task-not-found', () => p.task('red-target'));
});
