// Repositories inside a repository, which a commit holds only as the id of one of their commits.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Git, splitNul } from './git.js';
import type { TreeChange } from './history.js';
import { pathLabel } from './paths.js';
import { SUBMODULE_MODE } from './work-snapshot.js';

/** The paths that the .gitmodules at `source` names, which is `--blob=...` or `--file=...`. */
export async function submodulePaths(git: Git, source: string): Promise<string[]> {
  const { stdout } = await git.run(['config', '-z', source, '--get-regexp', '\\.path$']);
  return splitNul(stdout).map((entry) => String(entry).split('\n')[1] ?? '');
}

/** The repositories that the changes of `commit` add as links, and that its .gitmodules does not name. No clone can fetch their files. */
export async function strayRepositories(git: Git, changes: TreeChange[], commit: string): Promise<string[]> {
  const links = changes.filter(
    ({ before, after }) => after?.mode === SUBMODULE_MODE && before?.mode !== SUBMODULE_MODE,
  );
  if (links.length === 0) return [];
  const named = await submodulePaths(git, `--blob=${commit}:.gitmodules`);
  return links.filter(({ path }) => !named.includes(String(path))).map(({ path }) => pathLabel(path));
}

/** The submodules that the changes point at a commit which only this worktree's copy of them has. */
export async function unpushedSubmodules(git: Git, changes: TreeChange[]): Promise<string[]> {
  const found: string[] = [];
  for (const { path, after } of changes) {
    const folder = join(git.cwd, String(path));
    if (after?.mode !== SUBMODULE_MODE || !existsSync(join(folder, '.git'))) continue;
    // A release may be tagged on no branch of the remote.
    const elsewhere = ['--not', '--remotes', '--tags'];
    const { stdout } = await new Git(folder, git.env).run(['rev-list', '--max-count=1', after.oid, ...elsewhere]);
    if (stdout.length > 0) found.push(pathLabel(path));
  }
  return found;
}
