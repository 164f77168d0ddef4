// What is read from git's files, or written to them, must be what git itself would say and accept.
import fs, {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readHead, readWorkingTree } from '../../lib/git/content.js';
import { Git } from '../../lib/git/git.js';
import { writeLoose } from '../../lib/git/loose-objects.js';
import { ObjectBatch } from '../../lib/git/object-batch.js';
import { EMPTY_TREE, hashObject, peekObjects, readObjects } from '../../lib/git/objects.js';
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

test('every small object of a pack is read, through chains of deltas, and none from a damaged pack is wrong', async () => {
  const repo = sandbox().repo();
  const lines = Array.from({ length: 4000 }, (_, index) => `${hashObject('blob', Buffer.from(`${index}`))}\n`);
  const commits = Array.from({ length: 12 }, (_, index) => {
    lines[3999 - 100 * index] = `edit ${index}\n`;
    const text = lines.join('');
    const header = 'commit refs/heads/long\ncommitter A <a@example.com> 0 +0000\ndata 0\n';
    return `${header}M 100644 inline file\ndata ${text.length}\n${text}\n`;
  });
  repo.git('fast-import', '--quiet', { input: commits.join('') });
  repo.git('repack', '-adfq');
  const folder = join(repo.path, '.git/objects/pack');
  const pack = join(
    folder,
    readdirSync(folder).find((name) => name.endsWith('.pack')),
  );
  expect(repo.git('verify-pack', '-s', pack)).toContain('chain length = 2');
  const { git } = await open(repo);
  const oids = repo.git('rev-list', '--all', '--objects', '--no-object-names').split('\n');
  const digests = (objects) => objects.map((object) => object && hashObject(object.type, object.bytes));
  expect(digests(peekObjects(git, oids))).toEqual(oids);

  // This index keeps its offsets in the table that is meant for a pack of over 2 GiB.
  rmSync(pack.replace(/pack$/, 'idx'));
  repo.git('index-pack', '--index-version=2,64', pack);
  expect(digests(peekObjects(git, oids))).toEqual(oids);

  const bytes = readFileSync(pack);
  bytes[bytes.length >> 1] ^= 1;
  chmodSync(pack, 0o644);
  writeFileSync(pack, bytes);
  const read = digests(oids.map((oid) => peekObjects(git, [oid])?.[0]));
  expect(read).toContain(undefined);
  expect(read.map((digest, index) => digest ?? oids[index])).toEqual(oids);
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

test('each object that is stored without git is flushed to disk before it gets its name', async () => {
  const repo = sandbox().repo();
  const bytes = Buffer.from('text');
  const oid = hashObject('blob', bytes);
  const wasNamed = [];
  const sync = vi.spyOn(fs, 'fsync').mockImplementation((_, done) => {
    wasNamed.push(existsSync(objectPath(repo, oid)));
    done(null);
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    sync.mockRestore();
    syncBuiltinESMExports();
  });
  expect(await writeLoose((await open(repo)).git, [{ oid, type: 'blob', bytes }])).toBe(true);
  expect(wasNamed).toEqual([false]);
  expect(repo.git('cat-file', 'blob', oid)).toBe('text');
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
