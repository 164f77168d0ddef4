// What is read from git's files, or written to them, must be what git itself would say and accept.
import { chmodSync, readFileSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { readHead, readWorkingTree } from '../../lib/git/content.js';
import { Git } from '../../lib/git/git.js';
import { ObjectBatch } from '../../lib/git/object-batch.js';
import { EMPTY_TREE, peekObjects, readObjects } from '../../lib/git/objects.js';
import { readRef, readSymbolicRef } from '../../lib/git/refs.js';
import { openRepository } from '../../lib/git/repository.js';
import { firstTip } from '../../lib/git/revisions.js';
import { locateWorktrees } from '../../lib/git/worktrees.js';
import { sandbox } from '../support/sandbox.js';

const open = (place) => openRepository(place.path, place.env);
const objectPath = (repo, oid) => join(repo.path, '.git/objects', oid.slice(0, 2), oid.slice(2));

async function expectAgreement(place, commit) {
  const repository = await open(place);
  const refs = ['refs/heads/main', 'refs/heads/topic', 'refs/heads/topic/a', 'refs/remotes/origin/HEAD'];
  const names = [commit, `${commit}^{tree}`, `${commit}:`, `${commit}:a/b`, `${commit}:a/none`, `${commit}:a/b/c`];
  const answers = async (git) => ({
    head: await readHead(git),
    refs: await Promise.all(refs.map((ref) => readRef(git, ref))),
    pointsAt: await readSymbolicRef(git, 'refs/remotes/origin/HEAD'),
    tip: await firstTip(git, ['refs/heads/none', 'refs/remotes/origin/HEAD', 'refs/heads/main']),
    objects: await Promise.all(names.map((name) => readObjects(git, [name]))),
    worktrees: await locateWorktrees({ ...repository, git }),
  });
  expect(await answers(repository.git)).toEqual(await answers(new Git(place.path, place.env)));
}

test('refs, objects and worktrees read as git reads them, before and after gc', async () => {
  const repo = sandbox().repo();
  repo.write('a/b', 'text');
  const commit = repo.commit();
  repo.git('update-ref', 'refs/remotes/origin/main', 'HEAD~');
  repo.git('symbolic-ref', 'refs/remotes/origin/HEAD', 'refs/remotes/origin/main');
  const linked = repo.worktree('topic/a');
  repo.git('worktree', 'add', '-q', '--detach', '--lock', '../detached');
  expect(peekObjects((await open(repo)).git, [`${commit}:a/b`])?.[0].bytes.toString()).toBe('text');
  await expectAgreement(linked, commit);

  repo.git('gc', '-q');
  const later = repo.commit();
  rmSync(linked.path, { recursive: true });
  await expectAgreement(repo, later);
});

test('a loose object that is damaged is left to git, which says so', async () => {
  const repo = sandbox().repo();
  const { git } = await open(repo);
  const oid = repo.git('rev-parse', 'HEAD:README.md');
  const path = objectPath(repo, oid);
  const sound = readFileSync(path);
  chmodSync(path, 0o644);
  for (const damaged of [deflateSync('blob 2\0no'), Buffer.concat([sound, Buffer.of(0)]), sound.subarray(0, 9)]) {
    writeFileSync(path, damaged);
    expect(peekObjects(git, [oid])).toBeUndefined();
  }
  await expect(readObjects(git, [oid])).rejects.toMatchObject({ code: 'damaged-object' });
});

test.each([
  ['by default', undefined, 0o444 & ~process.umask()],
  ['in a repository that a group shares', '0640', 0o440],
])("stored objects pass fsck and have git's permissions %s", async (_, shared, mode) => {
  const repo = sandbox().repo();
  if (shared) repo.git('config', 'core.sharedRepository', shared);
  const batch = new ObjectBatch((await open(repo)).git);
  const tree = await batch.editTree(EMPTY_TREE, new Map([['a/b', 'text']]));
  const commit = await batch.commit({ tree, parent: null, message: 'M\n', author: { name: 'A' }, time: new Date() });
  await batch.save();
  repo.git('branch', 'stored', commit);
  repo.git('fsck', '--strict');
  expect(repo.git('show', 'stored:a/b')).toBe('text');
  expect(repo.git('count-objects', '-v')).toContain('garbage: 0');
  expect(statSync(objectPath(repo, commit)).mode & 0o777).toBe(mode);
});

test('a folder opens the repository that git finds there', async () => {
  const repo = sandbox().repo();
  repo.write('broken/.git/config', '[core]\nrepositoryformatversion = 0\n');
  repo.git('init', '-q', '--bare', 'bare');
  const rootAndFolder = async (name, env = {}) => {
    const { root, folder } = await open(repo.at(name).withEnv(env));
    return [root, folder];
  };
  expect(await rootAndFolder('a b/c')).toEqual([repo.path, 'a b/c']);
  expect(await rootAndFolder('broken')).toEqual([repo.path, 'broken']);
  expect(await rootAndFolder('bare')).toEqual([null, '.']);
  expect(await rootAndFolder('.git/refs')).toEqual([null, '.']);
  for (const env of [{ GIT_CEILING_DIRECTORIES: repo.path }, { GIT_TEST_ASSUME_DIFFERENT_OWNER: '1' }])
    await expect(rootAndFolder('a b', env)).rejects.toMatchObject({ code: 'not-a-repository' });
});

test('an ignored link in the place of a folder counts as its deletion, though the same files lie behind it', async () => {
  const repo = sandbox().repo();
  repo.write('folder/file', 'text');
  repo.commit();
  repo.write('.git/info/exclude', 'folder\n');
  renameSync(join(repo.path, 'folder'), join(repo.box.path, 'elsewhere'));
  symlinkSync('../elsewhere', join(repo.path, 'folder'));
  const repository = await open(repo);
  const { tree } = await readWorkingTree(repository, await readHead(repository.git));
  expect(tree).toBe(repo.git('rev-parse', 'HEAD~^{tree}'));
});
