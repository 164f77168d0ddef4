// Where pip installs when no virtualenv is active. Python's own folders are read-only inside, so pip turns to the user's,
// and those must last from a set-up to its checks. They belong to one worktree, as an editable install names its files.
import { mkdirSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ignoring, removeTree } from '../files.js';
import { sandboxFolder } from '../git/confined.js';
import type { Environment } from '../git/git.js';
import type { Repository } from '../git/repository.js';

/** Undefined if the person has such packages, which are then shown instead, or if there are none to read. */
export function packagesFolder(worktree: Repository, home: string, installs: boolean): string | undefined {
  const folder = folderOf(worktree);
  const hasOwn = entriesOf(join(home, '.local', 'lib')).some((name) => name.startsWith('python'));
  if (hasOwn || worktree.git.env.PYTHONUSERBASE) return undefined;
  if (installs) mkdirSync(folder, { recursive: true });
  return installs || entriesOf(folder).length > 0 ? folder : undefined;
}

export function withPackages(env: Environment, folder: string | undefined): Environment {
  return folder ? { ...env, PYTHONUSERBASE: folder, PATH: `${join(folder, 'bin')}${delimiter}${env.PATH}` } : env;
}

export function removePackages(worktree: Repository): void {
  removeTree(folderOf(worktree));
}

function folderOf({ gitDir }: Repository): string {
  return sandboxFolder(gitDir, 'python');
}

function entriesOf(folder: string): string[] {
  return ignoring([], () => readdirSync(folder)) ?? [];
}
