// Each test leaves a harmless script where git would run it, and shows that plain git does, or would, and ours does not.
import { existsSync, lstatSync, readdirSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Checkout } from '../../lib/checkouts/checkout.js';
import { UntrackedFiles } from '../../lib/checkouts/untracked.js';
import { commitAll, commitMerge } from '../../lib/git/commit-work.js';
import { readHead, readWorkingTree } from '../../lib/git/content.js';
import { uploadLargeFiles } from '../../lib/git/large-files.js';
import { mergeCommits } from '../../lib/git/merge.js';
import { swapRefs } from '../../lib/git/refs.js';
import { openRepository } from '../../lib/git/repository.js';
import { readStatus } from '../../lib/git/status.js';
import { snapshotWork } from '../../lib/git/work-snapshot.js';
import { findIncluded } from '../../lib/project/include.js';
import { confinedTask, marker } from '../support/private-git.js';
import { sandbox } from '../support/sandbox.js';

/** As a save, a check and `scan` look at a worktree. */
async function lookAt(place) {
  const look = async (repository) => {
    const { nested } = await readWorkingTree(repository, await readHead(repository.git));
    for (const inner of nested) await look(inner.repository);
  };
  const repository = await openRepository(place.path, place.env);
  await look(repository);
  await readStatus(repository.git, place.box.path, 60_000, true);
  return repository;
}

/** Gives a repository a file that git must read again, a monitor, a filter and a hook. */
function arm(place, script) {
  place.write('.gitattributes', 'file filter=x\n');
  place.write('file', 'one\n');
  place.commit();
  const program = place.write('program', script, 0o755);
  place.git('config', 'core.fsmonitor', program);
  place.git('config', 'filter.x.clean', `${program} pass`);
  utimesSync(place.write('file', 'two\n'), 1, 1);
}

test('nothing runs from the private git folder, a nested repository or a submodule', async () => {
  const box = sandbox();
  const library = box.repo('library');
  const repo = box.repo();
  repo.git('config', '--global', 'protocol.file.allow', 'always');
  repo.git('submodule', '-q', 'add', library.path, 'known');
  repo.commit();
  const { script, ran } = marker(repo);
  const { place, attempt, checkout } = await confinedTask(repo);
  await attempt(async () => {
    place.git('submodule', '-q', 'add', library.path, 'added');
    place.at('nested').git('init', '-q');
    place.at('apart').git('init', '-q', `--separate-git-dir=${join(box.path, 'cache.git')}`);
    for (const name of ['nested', 'apart']) place.at(name).commit();
    for (const name of ['.', 'known', 'added', 'nested', 'apart']) arm(place.at(name), script(name));
    place.git('status');
    expect(ran().sort()).toEqual(['.', 'added', 'apart', 'known', 'nested']);
    rmSync(join(box.path, 'marker'));
    await lookAt(place);
  });
  await commitAll(await lookAt(place), 'All', []);
  await checkout.updateSubmodules();
  await UntrackedFiles.of(checkout, { keep: [] });
  // A person's git is safe there too, once the sandbox has ended.
  place.git('status');
  expect(ran()).toEqual([]);
  for (const name of ['added', 'nested']) expect(place.at(name).git('show', 'HEAD:file')).toBe('one');
});

test("the user's relative hooks, monitor, drivers and PATH lead to their own copies, or nowhere", async () => {
  const repo = sandbox().repo();
  const { script, ran } = marker(repo);
  repo.write('tools/filter', script('own filter'), 0o755);
  repo.write('tools/merge', '#!/bin/sh\ncat "$2" >>"$1"\n', 0o755);
  repo.write('a.txt', 'base\n');
  repo.commit();
  const settings = {
    'core.hooksPath': 'tools',
    'core.fsmonitor': 'tools/monitor',
    'filter.x.clean': 'tools/filter pass',
    'filter.x.smudge': '"$(git rev-parse --show-toplevel)/tools/filter" pass',
    'merge.x.driver': 'sh tools/merge %A "%B"',
  };
  repo.write('a.txt', 'theirs\n');
  const theirs = repo.commit();
  repo.git('reset', '-q', '--hard', 'HEAD^');
  for (const [key, value] of Object.entries(settings)) repo.git('config', key, value);
  const { place, main } = await confinedTask(repo);
  for (const name of ['filter', 'merge', 'monitor', 'reference-transaction', 'post-index-change', 'git'])
    place.write(`tools/${name}`, script(name), 0o755);
  place.write('.gitattributes', '*.txt filter=x merge=x\n');
  place.write('a.txt', 'ours\n');
  const repository = await lookAt(place.withEnv({ PATH: `tools:${place.env.PATH}` }));
  await commitAll(repository, 'All', []);
  await swapRefs(repository.git, { ref: 'refs/handoff-local/x', from: null, to: theirs });
  const { tree } = await mergeCommits(repository.git, 'HEAD', theirs);
  expect(await repository.git.text(['cat-file', 'blob', `${tree}:a.txt`])).toBe('ours\ntheirs');
  rmSync(join(place.path, 'a.txt'));
  await repository.git.bytes(['checkout', '--', 'a.txt']);
  utimesSync(join(place.path, 'a.txt'), 1, 1);
  expect(await Checkout.remove(main, place.path, 'none')).toBe(true);
  expect(ran()).toEqual(['own filter']);
});

test.each([
  ['credential.helper', '!sh login', 'echo password=own'],
  ['credential.https://example.invalid.helper', '!./login', 'echo password=own'],
  ['core.askPass', './login', 'echo own'],
  ['GIT_ASKPASS', './login', 'echo own'],
])("a relative program in %s is the user's own copy", async (name, value, answer) => {
  const repo = sandbox().repo();
  const { script, ran } = marker(repo);
  repo.write('login', `${script('$1 | cut -d" " -f1')}${answer}\n`, 0o755);
  if (name.includes('.')) repo.git('config', name, value);
  const { place } = await confinedTask(repo);
  place.write('login', script('worker'), 0o755);
  const { git } = await openRepository(place.path, {
    ...place.env,
    GIT_ASKPASS: name.includes('.') ? undefined : value,
  });
  const input = 'url=https://me@example.invalid\n';
  const login = await git.text(['credential', 'fill'], { input });
  expect(login).toContain('password=own');
  for (const verb of ['approve', 'reject']) await git.text(['credential', verb], { input: `${login}\n` });
  expect(ran()).toEqual(name.endsWith('helper') ? ['get', 'store', 'erase'] : ['Password']);
});

test("an address in a worker's .gitmodules or .lfsconfig gets nothing of the user's", async () => {
  const box = sandbox();
  const hidden = box.repo('hidden');
  const remote = box.bare();
  const elsewhere = box.bare('elsewhere.git');
  const repo = box.repo();
  repo.git('config', '--global', 'protocol.file.allow', 'always');
  repo.git('remote', 'add', 'origin', `file://${remote.path}`);
  repo.git('lfs', 'install');
  const { place, attempt, checkout, repository } = await confinedTask(repo);
  const commit = await attempt(() => {
    place.write('.gitmodules', `[submodule "s"]\npath = s\nurl = ${hidden.path}\n`);
    place.write('.lfsconfig', `[lfs]\nurl = file://${elsewhere.path}\n`);
    place.git('lfs', 'track', '*.bin');
    place.write('a.bin', 'large');
    place.at('s');
    place.git('update-index', '--add', '--cacheinfo', `160000,${hidden.git('rev-parse', 'HEAD')},s`);
    return place.commit();
  });
  expect(await checkout.updateSubmodules()).toMatch(/neither the target nor this clone's config has/);
  expect(readdirSync(join(place.path, 's'))).toEqual([]);
  expect(repo.read('.git/config')).not.toContain('hidden');
  expect(await uploadLargeFiles(repository, 'origin', commit, 60_000)).toBeUndefined();
  expect([remote, elsewhere].map(({ path }) => existsSync(join(path, 'lfs/objects')))).toEqual([true, false]);
  rmSync(join(repo.path, '.git/lfs/objects'), { recursive: true });
  rmSync(join(place.path, 'a.bin'));
  await repository.git.bytes(['checkout', '--', 'a.bin'], { network: true });
  expect(place.read('a.bin')).toBe('large');

  repo.git('config', 'submodule.s.url', hidden.path);
  expect(await checkout.updateSubmodules()).toBeUndefined();
  expect(await checkout.submodules()).toEqual(['s']);
  // Untracked files in a submodule are deleted as leftovers, so a link in its place must not count as one.
  rmSync(join(place.path, 's'), { recursive: true });
  symlinkSync(hidden.path, join(place.path, 's'));
  expect(await checkout.submodules()).toEqual([]);
});

test('the note of a conflict is not written through a link', async () => {
  const repo = sandbox().repo();
  const { place, attempt, repository } = await confinedTask(repo);
  repo.write('image', '\0theirs');
  const theirs = repo.commit();
  const victim = repo.write('../victim', 'mine');
  const note = join(place.path, `CONFLICTS-${theirs.slice(0, 12)}.txt`);
  const ours = await attempt(() => {
    place.write('image', '\0ours');
    symlinkSync(victim, note);
    return place.commit();
  });
  const merge = await mergeCommits(repository.git, ours, theirs);
  await commitMerge(repository, { ...merge, parents: [ours, theirs], message: 'Merge' }, theirs);
  expect(repo.read('../victim')).toBe('mine');
  expect(lstatSync(note).isFile()).toBe(true);
});

test("a worker's .worktreeinclude does not choose among the person's ignored files", async () => {
  const repo = sandbox().repo();
  repo.write('.worktreeinclude', '.env.test\n');
  repo.commit();
  const { place, main } = await confinedTask(repo);
  repo.git('checkout', '-q', '--detach', 'HEAD^');
  for (const name of ['.env.test', '.env.production']) repo.write(name, 'dummy');
  place.write('.worktreeinclude', '*\n');
  expect((await findIncluded(main, place.path)).paths).toEqual(['.env.test']);
});

test('a save holds the working files of a running agent, and no file that a link has replaced one with', async () => {
  const repo = sandbox().repo();
  const { place, attempt, repository } = await confinedTask(repo);
  const secret = repo.write('../secret', 'dummy');
  await attempt(async () => {
    place.write('.gitattributes', 'lines text\n');
    place.write('lines', 'one\r\n');
    place.commit();
    place.write('draft', 'draft');
    const { trees } = await snapshotWork(repository, new Date());
    const stored = (tree, name) => repository.git.bytes(['cat-file', 'blob', `${tree}:${name}`]).then(String);
    expect(await stored(trees.files, 'draft')).toBe('draft');
    expect([await stored(trees.files, 'lines'), await stored(trees.exact, 'lines')]).toEqual(['one\n', 'one\r\n']);
    // This is called between the look at the files and their reading.
    const checkSizes = async () => {
      rmSync(join(place.path, 'draft'));
      symlinkSync(secret, join(place.path, 'draft'));
    };
    await expect(snapshotWork(repository, new Date(), { checkSizes })).rejects.toMatchObject({ code: 'files-changed' });
  });
  expect(() => repo.git('cat-file', '-e', repo.git('hash-object', secret))).toThrow();
});
