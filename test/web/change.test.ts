import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Git } from '../../lib/git/git.js';
import { linesOf } from '../../lib/web/app/diff/patch.js';
import { patchAsText, readChangedFiles, withFolds } from '../../lib/web/data/change.js';
import { sandbox } from '../support/sandbox.js';

test('a change names every file with its own lines, tests first, whatever its kind or name', async () => {
  const repo = sandbox().repo();
  repo.write('test/gone.js', 'assert(true);\n');
  repo.write('test/moved.js', 'assert(1);\nassert(2);\n');
  repo.write('becomes-link', 'plain\n');
  repo.write('endings', 'same\n');
  const from = repo.commit();
  for (const name of ['test/gone.js', 'becomes-link']) rmSync(join(repo.path, name));
  symlinkSync('/nowhere', join(repo.path, 'becomes-link'));
  repo.git('mv', 'test/moved.js', 'out-of-tests.js');
  repo.write('a.lock', 'pinned\n');
  repo.write('endings', 'same\r\n');
  repo.write('logo.png', Buffer.from([0, 1, 2]));
  repo.write('odd\ndiff --git name', '++ no header\ndiff --git a/x b/x\nBinary files differ\n');
  repo.write('README.md', 'A project\n', 0o755);
  repo.git('add', '--all');
  repo.git('update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},library`);
  const { git } = (await repo.connect()).repository;
  const files = withFolds(await readChangedFiles(git, { from, to: repo.git('write-tree') }));
  expect(files).toMatchObject([
    { path: 'out-of-tests.js', oldPath: 'test/moved.js', kind: 'test', patch: '' },
    { path: 'test/gone.js', status: 'deleted', removed: 1, patch: expect.stringContaining('-assert(true);') },
    { path: 'becomes-link', mode: 'file → symbolic link', added: 1, removed: 1 },
    { path: 'endings', patch: expect.stringContaining('+same␍\n') },
    { path: 'library', mode: 'submodule', status: 'added' },
    { path: 'logo.png', isBinary: true, images: { before: null, after: expect.any(String) } },
    { path: 'odd\ndiff --git name', added: 3, isBinary: false },
    { path: 'README.md', mode: 'file → executable' },
    { path: 'a.lock', added: 1, folded: 'This lockfile is folded.', patch: null },
  ]);
  expect(await readChangedFiles(git, { from, to: from })).toEqual([]);
});

test('a script that git takes for binary can be read as text, also from a subfolder', async () => {
  const repo = sandbox().repo();
  repo.write('.gitattributes', 'hidden.js -diff\n');
  const from = repo.commit();
  repo.write('a[1].sh', '# \0\nexit 0\n');
  repo.write('src/hidden.js', 'skip();\n');
  const range = { from, to: repo.commit() };
  const git = new Git(join(repo.path, 'src'), repo.env);
  const files = await readChangedFiles(git, range);
  expect(files.map(({ isBinary }) => isBinary)).toEqual([true, true]);
  expect(await Promise.all(files.map((file) => patchAsText(git, range, file)))).toEqual([
    '@@ -0,0 +1,2 @@\n+# \0\n+exit 0\n',
    '@@ -0,0 +1 @@\n+skip();\n',
  ]);
});

test('a patch numbers its lines on both sides, and marks the words that differ', () => {
  const patch = '@@ -4,3 +7,3 @@ f()\n kept\n-const size = 10;\n+const size = 12;\n\n\\ No newline at end of file\n';
  expect(linesOf(patch)).toEqual([
    { kind: 'hunk', text: '@@ -4,3 +7,3 @@ f()' },
    { kind: 'same', text: 'kept', before: 4, after: 7 },
    { kind: 'removed', text: 'const size = 10;', before: 5, differs: { start: 13, end: 15 } },
    { kind: 'added', text: 'const size = 12;', after: 8, differs: { start: 13, end: 15 } },
    { kind: 'same', text: '', before: 6, after: 9 },
    { kind: 'remark', text: 'No newline at end of file' },
  ]);
});
