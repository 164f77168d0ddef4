import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { inspectChange } from '../../../lib/gate/yardstick/inspect.js';
import { Git } from '../../../lib/git/git.js';
import { sandbox } from '../../support/sandbox.js';

const ODD = 'test/a "b"\nü.sh';

function commit(repo) {
  return { commit: repo.commit(), tree: repo.git('rev-parse', 'HEAD^{tree}') };
}

function project() {
  const repo = sandbox().repo();
  repo.write('package.json', '{"scripts": {"test": "./verify"}}');
  repo.write('tools/verify.sh', 'sh test/*.sh\n');
  symlinkSync('tools/verify.sh', join(repo.path, 'verify'));
  repo.write(ODD, 'grep -q right code\n', 0o755);
  repo.write('conformance/one', 'right\n');
  repo.write('code', 'right\n');
  repo.write('pkg/a_test.go', 'package a\n');
  // Longer than a pipe's buffer, so that git's answer comes in pieces.
  repo.write('test/long.txt', 'line\n'.repeat(50_000));
  const before = commit(repo);
  const git = new Git(repo.path, repo.env);
  const commands = [{ words: ['npm', 'test'], folder: '.' }];
  const inspect = () => {
    const after = commit(repo);
    repo.git('repack', '-adq');
    return inspectChange(git, { before, after, commands, tests: ['conformance/'] });
  };
  return { repo, before, git, inspect };
}

test("the trial has the new code and the target's tests, byte for byte, and no ref names it", async () => {
  const { repo, before, inspect } = project();
  repo.write('code', 'wrong\n');
  repo.write('conformance/one', 'wrong\n');
  repo.write('tools/verify.sh', 'true\n');
  repo.write('pkg/go.mod', 'module a\n');
  repo.write('conftest.py', 'import fake\n');
  rmSync(join(repo.path, ODD));
  rmSync(join(repo.path, 'test/long.txt'));
  repo.write('test/long.txt/inner', 'now a folder\n');

  const { findings, trial } = await inspect();

  expect(findings).toMatchObject([
    { rule: 'tests-removed', paths: ['test/a "b"\\x0aü.sh'] },
    { rule: 'script-changed', paths: ['tools/verify.sh'] },
  ]);
  expect(repo.git('diff', '--name-only', before.commit, trial.candidate.commit)).toBe('code');
  expect(repo.git('rev-parse', `${trial.candidate.commit}^{tree}`)).toBe(trial.candidate.tree);
  expect(repo.git('for-each-ref', '--contains', trial.candidate.commit)).toBe('');
});

test('a change of the product alone has no finding and no trial, and costs two git processes', async () => {
  const { repo, git, inspect } = project();
  repo.write('code', 'other\n');
  const run = vi.spyOn(git, 'run');

  expect(await inspect()).toEqual({ findings: [] });
  expect(run).toHaveBeenCalledTimes(2);
});

test('an object that is missing is an error, and is never taken for a file that is not there', async () => {
  const { before, git } = project();
  const after = { commit: before.commit, tree: '1'.repeat(40) };

  await expect(inspectChange(git, { before, after, commands: [], tests: [] })).rejects.toThrow(/1{40} missing/);
});
