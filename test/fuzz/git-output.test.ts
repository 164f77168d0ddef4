// Real git makes the output, from names and bytes that are meant to confuse its readers.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { diffTrees } from '../../lib/git/history.js';
import { listFiles } from '../../lib/git/listing.js';
import { EMPTY_TREE, hashObject, parseBatch, parseCommit, parseTree, readObjects } from '../../lib/git/objects.js';
import { peekRefs } from '../../lib/git/on-disk.js';
import { readRefs } from '../../lib/git/refs.js';
import { readStatus } from '../../lib/git/status.js';
import { outcomeOf as pushOutcome, pushRefs } from '../../lib/git/transport.js';
import { listWorktrees } from '../../lib/git/worktrees.js';
import { readOrCreateKey } from '../../lib/signing/key-file.js';
import { signerOf } from '../../lib/signing/sshsig.js';
import { byteDamage, outcomeOf, runs, textOf } from '../support/fuzz.js';
import { sandbox } from '../support/sandbox.js';

const ZERO = '0'.repeat(40);
const name = textOf(['a', ' ', '\n', '\t', '"', '\\', ':', '?', '#', 'é', '1 ', '-', '\nbare', '100644 ']).filter(
  Boolean,
);
const names = fc.uniqueArray(name, { minLength: 1, maxLength: 12, size: 'max' });
const box = sandbox(afterAll);
let repo, git, commits;

beforeAll(async () => {
  repo = box.repo();
  ({ git } = (await repo.connect()).repository);
  commits = [repo.git('rev-parse', 'HEAD'), repo.commit()];
});

const store = (input) => repo.git('hash-object', '-w', '--stdin', { input });
const bytesOf = async (oid) => (await readObjects(git, [oid]))[0].bytes;

test('a batch gives back the bytes of each object, and is an error if it is cut anywhere', async () => {
  const content = textOf(['\n', '\0', 'é', `${ZERO} blob 3\n`, `${ZERO} missing\n`]);
  const property = fc.asyncProperty(fc.array(fc.option(content), { minLength: 1, maxLength: 4 }), async (texts) => {
    const oids = texts.map((text) => (text === null ? `HEAD:${ZERO} blob 1` : store(text)));
    const output = await git.bytes(['cat-file', '--batch'], { input: `${oids.join('\n')}\n` });
    const objects = parseBatch(output, oids.length);
    expect(objects.map((object) => object?.bytes.toString() ?? null)).toEqual(texts);
    for (const object of objects.filter(Boolean)) expect(hashObject(object.type, object.bytes)).toBe(object.oid);
    for (let end = 0; end < output.length; end++)
      expect(() => parseBatch(output.subarray(0, end), oids.length)).toThrow('ended early');
  });
  await fc.assert(property, runs(8));
});

test('trees, listings and differences name exactly the files that were put in', async () => {
  const blobs = [store('one'), store('two')];
  const files = names.map((all) => new Map(all.map((each) => [each, blobs[each.length % 2]])));
  const treeOf = (map) =>
    repo.git('mktree', '-z', { input: [...map].map(([path, oid]) => `100644 blob ${oid}\t${path}\0`).join('') });
  const property = fc.asyncProperty(files, files, async (before, added) => {
    const after = new Map([...[...before].slice(1).map(([path]) => [path, blobs[0]]), ...added]);
    const [one, other] = [treeOf(before), treeOf(after)];
    expect(new Map(parseTree(await bytesOf(one)).map((entry) => [entry.name, entry.oid]))).toEqual(before);
    expect(await listFiles(git, other)).toEqual(after);
    const pairs = [
      [EMPTY_TREE, one],
      [one, one],
      [one, other],
      [other, other],
    ];
    const replayed = new Map();
    for (const [index, changes] of (await diffTrees(git, pairs)).entries()) {
      for (const change of changes) {
        expect(change.before?.oid).toBe(replayed.get(String(change.path)));
        if (change.after) replayed.set(String(change.path), change.after.oid);
        else replayed.delete(String(change.path));
      }
      expect(replayed).toEqual(index < 2 ? before : after);
    }
  });
  await fc.assert(property, runs(10));
});

test('a damaged tree is refused, or gives entries that write back to the same bytes', async () => {
  const entry = await bytesOf('HEAD^{tree}');
  const write = ({ mode, name, oid }) => [
    Buffer.from(`${mode} `, 'latin1'),
    Buffer.from(`${name}\0`),
    Buffer.from(oid, 'hex'),
  ];
  const property = fc.asyncProperty(byteDamage, async (damage) => {
    const bytes = damage(Buffer.concat([entry, entry, entry]));
    const { value: entries, code } = await outcomeOf(() => parseTree(bytes));
    // Names are read as UTF-8, since the store's own are hex.
    fc.pre(!entries?.some((each) => each.name.includes('\ufffd')));
    expect(code ?? Buffer.concat(entries.flatMap(write))).toEqual(code ? 'damaged-object' : bytes);
  });
  await fc.assert(property, runs(200));
});

test('a commit that git signed is read as git made it, and no damage to it keeps the signature', async () => {
  const keyPath = join(box.path, 'key');
  const { publicKey } = await readOrCreateKey(keyPath);
  const signerOfCommit = ({ signature, signed }) => (signature ? signerOf(signature, 'git', signed) : undefined);
  const message = textOf(['\n', ' ', 'é', '\ngpgsig x', `\nparent ${ZERO}\n`, '\n -----END SSH SIGNATURE-----']);
  const damages = fc.array(byteDamage, { minLength: 25, maxLength: 25 });
  const property = fc.asyncProperty(message, fc.subarray(commits), damages, async (input, parents, damages) => {
    const signing = ['-c', 'gpg.format=ssh', '-c', `user.signingKey=${keyPath}`];
    const flags = parents.flatMap((parent) => ['-p', parent]);
    const bytes = await bytesOf(repo.git(...signing, 'commit-tree', '-S', ...flags, EMPTY_TREE, { input }));
    const commit = parseCommit(bytes);
    expect(commit).toMatchObject({ tree: EMPTY_TREE, parent: parents[0] ?? null, isMerge: parents.length > 1 });
    expect(await signerOfCommit(commit)).toBe(publicKey);
    for (const damage of damages) expect(await signerOfCommit(parseCommit(damage(bytes)))).toBeUndefined();
  });
  await fc.assert(property, runs(8));
});

test('status lists exactly the paths that were touched', async () => {
  const place = box.repo('status');
  const { repository } = await place.connect();
  const property = fc.asyncProperty(names, async (paths) => {
    const [tracked, staged] = [0, 1].map((rest) => paths.filter((_, index) => index % 3 === rest));
    for (const path of tracked) place.write(path, 'committed');
    const head = place.commit();
    for (const path of staged) place.write(path, 'staged');
    place.git('add', '-A');
    for (const path of paths) if (!staged.includes(path)) place.write(path, 'edited');
    const status = await readStatus(repository.git, box.path, 60_000);
    for (const path of paths) rmSync(join(place.path, path));
    expect([status.head, ...status.paths.map(String).sort()]).toEqual([head, ...paths.toSorted()]);
  });
  await fc.assert(property, runs(6));
});

test('worktrees are listed with their own paths, branches and locks', async () => {
  const expected = [{ path: repo.path, branch: 'main', main: true, locked: false, prunable: false }];
  const property = fc.asyncProperty(
    name,
    fc.option(name, { freq: 2 }),
    fc.boolean(),
    async (folder, lock, detached) => {
      const [path, branch] = [
        join(box.path, `w${expected.length}${folder}x`),
        detached ? null : `é/${expected.length}`,
      ];
      const flags = [...(detached ? ['--detach'] : ['-b', branch]), ...(lock ? ['--lock', `--reason=${lock}`] : [])];
      repo.git('worktree', 'add', '-q', '--no-checkout', ...flags, path);
      expected.push({ path, branch, main: false, locked: lock !== null, prunable: false });
      expect(new Set(await listWorktrees(git))).toEqual(new Set(expected));
    },
  );
  await fc.assert(property, runs(6));
});

test("refs read from git's files are those that git lists, packed, loose or both", async () => {
  const folders = ['refs/handoff/', 'refs/handoff-local/', 'refs/heads/refs/handoff/'];
  const ref = fc
    .tuple(fc.constantFrom(...folders), fc.constantFrom('a', 'é', 'b/c', 'b/d'))
    .map((parts) => parts.join(''));
  const updates = fc.uniqueArray(fc.tuple(ref, fc.constantFrom(...commits, ZERO)), { selector: ([each]) => each });
  const property = fc.asyncProperty(updates, fc.boolean(), async (changes, pack) => {
    if (pack) repo.git('pack-refs', '--all');
    repo.git('update-ref', '--stdin', { input: changes.map((change) => `update ${change.join(' ')}\n`).join('') });
    expect(peekRefs(join(repo.path, '.git'), folders[0])).toEqual(await readRefs(git, folders[0]));
  });
  await fc.assert(property, runs(10));
});

test('a push is accepted exactly when the remote has it, whatever its hook prints, and a cut answer is never a yes', async () => {
  const remote = box.bare();
  const noise = textOf([
    '\n',
    '\t',
    '*',
    ':refs/handoff/b',
    'Done',
    'cannot lock',
    '[rejected]',
    'Authentication failed',
  ]);
  remote.write('hooks/update', '#!/bin/sh\ncat noise\ntest "$1" != refs/handoff/declined\n', 0o755);
  const refs = ['refs/handoff/a', 'refs/handoff/b', 'refs/b/refs/handoff/a', 'refs/handoff/declined'];
  const pushes = fc.uniqueArray(fc.record({ ref: fc.constantFrom(...refs), to: fc.constantFrom(...commits) }), {
    minLength: 2,
    selector: ({ ref }) => ref,
  });
  repo.git('remote', 'add', 'origin', remote.path);
  const held = new Map();
  const property = fc.asyncProperty(pushes, noise, async (wanted, printed) => {
    remote.write('noise', printed);
    const expected = wanted.map(({ ref, to }) => {
      if (ref.endsWith('declined')) return 'declined';
      if (commits.indexOf(held.get(ref)) > commits.indexOf(to)) return 'outrun';
      held.set(ref, to);
      return 'accepted';
    });
    expect((await pushRefs(git, 'origin', wanted, 60_000)).map(({ status }) => status)).toEqual(expected);
    expect(remote.refs()).toBe(
      [...held]
        .map((row) => row.join(' '))
        .sort()
        .join('\n'),
    );
  });
  await fc.assert(property, runs(8));

  const result = await git.run(['push', '--porcelain', 'origin', `${commits[0]}:${refs[3]}`], { network: true });
  for (let end = 0; end < result.stdout.length; end++) {
    const cut = { status: null, stdout: result.stdout.subarray(0, end), stderr: '', timedOut: true };
    expect(['unknown', 'declined']).toContain(pushOutcome(refs[3], cut).status);
  }
});
