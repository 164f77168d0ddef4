import { spawnSync } from 'node:child_process';
import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inCheckTurn } from '../../lib/checkouts/check-turn.js';
import { checkCheckoutPath, worktreesFolder } from '../../lib/checkouts/location.js';
import { isNetworkFault } from '../../lib/checkouts/network-fault.js';
import { digestOfInputs, watchReads } from '../../lib/checkouts/set-up-inputs.js';
import { Presence } from '../../lib/launcher/presence.js';
import { sandbox } from '../support/sandbox.js';

const repositoryAt = (commonDir, HOME, config = {}) => ({
  commonDir,
  config: new Map(Object.entries(config)),
  remotes: new Map(),
  git: { env: { HOME } },
});

test.each([
  ['a plain clone', 'app/.git', 'app.worktrees', 'app'],
  ['a bare repository', 'app.git', 'app.worktrees', 'app'],
  ['a bare repository in a hidden folder of the project', 'app/.bare', 'app.worktrees', 'app'],
  ['a submodule', 'app/.git/modules/libs/core', 'app-core.worktrees', 'core'],
])(
  'checkouts of %s lie beside it, below no hidden folder, and checks under its own name',
  (_, gitDir, folder, name) => {
    const { path } = sandbox();
    const repository = repositoryAt(join(path, gitDir), path);
    expect(worktreesFolder(repository)).toBe(join(path, folder));
    expect(checkCheckoutPath(repository, 2)).toBe(join(path, folder, 'checks.2', name));
  },
);

test('checkouts lie in the home folder where none can be made beside the project, or where the settings say', () => {
  expect(worktreesFolder(repositoryAt('/no/such/app/.git', '/home/ada'))).toMatch(
    /^\/home\/ada\/app-\w{16}\.worktrees$/,
  );
  const chosen = repositoryAt('/src/app/.git', '/home/ada', {
    'handoff.worktrees': '../w',
    'handoff.scratch': '/fast',
  });
  expect(worktreesFolder(chosen)).toBe('/src/w');
  expect(checkCheckoutPath(chosen, 1)).toMatch(/^\/fast\/\w{16}\/checks\.1\/app$/);
});

test.each([
  ['a manifest', { 'web/package.json': 'b' }, true],
  ['a new lockfile', { 'uv.lock': 'b' }, true],
  ['a new patch', { 'patches/left-pad.patch': 'b' }, true],
  ['the script that the command names', { 'tools/install.sh': 'b' }, true],
  ['a file that was read', { 'proto/a.proto': 'b' }, true],
  ['a new file in a folder that was searched', { 'proto/b.proto': 'b' }, true],
  ['a new folder in it', { 'proto/more/c.proto': 'b' }, true],
  ['other source', { 'src/a.js': 'b', 'src/new.js': 'b', 'NEW.md': 'b' }, false],
])('whether a change to %s outdates the set-up', (_, change, outdates) => {
  const before = { 'web/package.json': 'a', 'tools/install.sh': 'a', 'proto/a.proto': 'a', 'src/a.js': 'a' };
  const commands = [{ words: ['sh', '-c', 'cd . && ./tools/install.sh --all'], folder: '.' }];
  const digest = (files) => digestOfInputs(new Map(Object.entries(files)), commands, ['proto/a.proto', 'proto/']);
  expect(digest({ ...before, ...change }) !== digest(before)).toBe(outdates);
});

test('where access times cannot be shown to work, the set-up counts as having read everything', () => {
  const folder = sandbox().folder('checkout');
  folder.write('src/a.js', '');
  expect(watchReads(folder.path, new Map([['src/a.js', 'a']]), [])()).toEqual(['src/a.js', './', 'src/']);
});

test.each([
  ['npm error code EAI_AGAIN', false, true],
  ["fatal: unable to access 'https://example.com/': Could not resolve host: example.com", false, true],
  ['curl: (56) connection reset by peer', true, true],
  ['Error: connect ECONNREFUSED 127.0.0.1:3000', false, false],
  ['npm error 404 Not Found - GET left-pad@99', true, false],
  [`warning: spurious network error\n${'compiling\n'.repeat(500)}test failed`, false, false],
])('whether the network is at fault for %.60s', (output, isSetup, expected) => {
  expect(isNetworkFault({ isSetup, check: { exitStatus: 1, output: Buffer.from(output) } })).toBe(expected);
});

test("a presence is seen until it leaves, and a dead process's is removed", async () => {
  const box = sandbox();
  const folder = join(box.path, 'users');
  const first = new Presence(folder, 'first');
  const [system] = readdirSync(folder)[0].split('_');
  box.folder('users').write(`${system}_${spawnSync('true').pid}_1_dead_x`, '');
  box.folder('users').write('elsewhere_1_1_contained_x', '');
  const second = new Presence(folder, 'second');
  expect(second.others().sort()).toEqual(['contained', 'first']);
  first.leave();
  expect(second.others()).toEqual(['contained']);
  expect(readdirSync(folder)).toHaveLength(2);
});

test.each([
  ['of one project take turns', 'app', {}, {}, true],
  ['of two projects run side by side', 'other', {}, {}, false],
  ['wait for one that confirms a failure', 'other', { alone: true }, {}, true],
  ['are waited for by one that confirms a failure', 'other', {}, { alone: true }, true],
])('checks %s', async (_, project, first, second, waits) => {
  const { path } = sandbox();
  const whileWaiting = () => {
    throw 'waits';
  };
  const arrive = () => inCheckTurn(repositoryAt(project, path), { ...second, whileWaiting }, async () => 'runs');
  const during = await inCheckTurn(repositoryAt('app', path), { ...first, whileWaiting }, () => arrive().catch(String));
  expect([during, await arrive()]).toEqual([waits ? 'waits' : 'runs', 'runs']);
});

test('a check does not wait for a process that has fallen silent, as a suspended one does', async () => {
  const { path } = sandbox();
  const folder = join(path, '.cache/git-handoff/checks');
  const whileWaiting = () => {
    throw 'waits';
  };
  const inTurn = (work) => inCheckTurn(repositoryAt('app', path), { whileWaiting }, work);
  const during = await inTurn(() => {
    utimesSync(join(folder, readdirSync(folder)[0]), 0, Date.now() / 1000 - 180);
    return inTurn(async () => 'runs');
  });
  expect(during).toBe('runs');
});
