import fs, { symlinkSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openRepository } from '../../lib/git/repository.js';
import { locateWorktrees } from '../../lib/git/worktrees.js';
import * as handoff from '../../lib/index.js';
import { sandbox } from '../support/sandbox.js';

/** As on Windows, where only the native call corrects the spelling of a path. A symbolic link stands in for the letter case. */
function keepSpellings() {
  const real = fs.realpathSync;
  const use = (realpathSync) => {
    fs.realpathSync = realpathSync;
    syncBuiltinESMExports();
  };
  use(Object.assign((path) => path, { native: real.native }));
  onTestFinished(() => use(real));
}

test('a repository that is opened under another spelling of its path finds its worktrees', async () => {
  const repo = sandbox().repo();
  repo.worktree('linked');
  const alias = join(repo.box.path, 'alias');
  symlinkSync(repo.path, alias);
  keepSpellings();
  const repository = await openRepository(alias, repo.env);
  const gitDirs = (await locateWorktrees(repository)).map(({ gitDir }) => gitDir);
  expect(gitDirs).toEqual([repository.commonDir, join(repository.commonDir, 'worktrees', 'linked')]);
});

test("'git init' is suggested only where there is no repository", async () => {
  const repo = sandbox().repo();
  const hintAt = (place) => openRepository(place.path, place.env).catch(({ hint }) => hint);
  expect(await hintAt(repo.box.folder('empty'))).toContain('git init');
  const foreign = await hintAt(repo.withEnv({ GIT_TEST_ASSUME_DIFFERENT_OWNER: '1' }));
  expect(foreign).toMatch(/^another user .* run: git config --global --add safe\.directory /);
  repo.write('.git/config', '[broken');
  expect(await hintAt(repo)).toBe(null);
});

test('a home folder that cannot hold the key is answered with GIT_HANDOFF_KEY', async () => {
  const repo = sandbox().repo();
  const homeless = repo.withEnv({ XDG_CONFIG_HOME: join(repo.path, 'README.md') });
  const error = await repo.rejects('storage-failed', async () => handoff.init(await homeless.connect()));
  expect(error.hint).toContain('GIT_HANDOFF_KEY');
  const keyed = homeless.withEnv({ GIT_HANDOFF_KEY: join(repo.box.path, 'key') });
  expect((await handoff.init(await keyed.connect())).trusted).toBe(true);
});
