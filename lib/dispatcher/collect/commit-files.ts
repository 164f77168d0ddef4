// Commits the files that an agent has left, less its litter.

import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { includedAmong } from '../../checkouts/include.js';
import { textOf } from '../../gate/whole-change/facts.js';
import type { Facts } from '../../gate/whole-change/flaws.js';
import { isPackageOrCache, litterAmong } from '../../gate/whole-change/litter.js';
import { commitAll } from '../../git/commit-work.js';
import { readHead, readWorkingTree, type WorkingTree } from '../../git/content.js';
import { submodulePaths } from '../../git/gitlinks.js';
import { withoutHooks } from '../../git/hooks.js';
import { pathLabel } from '../../git/paths.js';
import { requireWorktree } from '../../git/repository.js';
import { listOf } from '../../views/text.js';
import { logsOf } from '../job.js';
import type { TaskWorktree } from './task-worktree.js';

/** Returns what stands in the way, and then commits nothing. */
export async function commitFiles(worktree: TaskWorktree, subject: string): Promise<Facts> {
  const { repository, task, target } = worktree;
  const head = await readHead(repository.git);
  let working = await readWorkingTree(repository, head);
  const added = working.changes.filter(({ before }) => !before).map(({ path }) => String(path));
  const litter = await litterAmong(repository.git, added, target.commit, textOf(task));
  if (litter.length > 0) {
    await setAside(worktree, litter);
    working = await readWorkingTree(repository, head);
  }
  const changed = working.changes.map(({ path }) => path);
  const facts: Facts = {
    ...(await nestedFacts(worktree, working)),
    exposed: changed.length > 0 ? await includedAmong(repository, () => changed.map(pathLabel)) : [],
  };
  if (changed.length === 0 || Object.values(facts).some((names) => names.length > 0)) return facts;
  // Only `land` commits on the target. The worktree is put back on its own branch once nothing is left behind there.
  if (head.branch === target.branch) await withoutHooks(repository).bytes(['checkout', '--quiet', '--detach']);
  await commitAll(repository, subject, changed);
  return {};
}

async function nestedFacts({ repository }: TaskWorktree, { nested, changes }: WorkingTree): Promise<Facts> {
  if (nested.length === 0) return {};
  const { git } = repository;
  const named = await submodulePaths(git, `--file=${join(git.cwd, '.gitmodules')}`);
  const strayRepositories: string[] = [];
  const submodules: string[] = [];
  for (const { path, repository: inner, head } of nested) {
    const isNew = head.commit === null || changes.some((change) => !change.before && String(change.path) === path);
    if (isNew && !named.includes(path)) strayRepositories.push(path);
    else if ((await readWorkingTree(inner, head)).tree !== head.tree) submodules.push(path);
  }
  return { strayRepositories, submodules };
}

/** Packages and caches can be made again. Any other file is kept beside the task's logs, and all are named. */
async function setAside(worktree: TaskWorktree, paths: string[]): Promise<void> {
  const { repository, run, task } = worktree;
  const root = requireWorktree(repository);
  const kept = paths.filter((path) => !isPackageOrCache(path) && !existsSync(join(root, path, 'pyvenv.cfg')));
  let where = '';
  if (kept.length > 0) {
    const logs = logsOf(run, task.name);
    mkdirSync(logs, { recursive: true, mode: 0o700 });
    const folder = mkdtempSync(join(logs, 'left-out-'));
    for (const path of kept.filter((each) => existsSync(join(root, each)))) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      cpSync(join(root, path), join(folder, path), { recursive: true, verbatimSymlinks: true });
    }
    where = `; all but packages and caches are kept in '${folder}'`;
  }
  for (const path of paths) rmSync(join(root, path), { recursive: true, force: true });
  worktree.leftOut.push(...paths);
  run.tell(task.name, `left out as litter: ${listOf(paths, 20)}${where}`);
}
