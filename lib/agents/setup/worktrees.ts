// What set-up asks git about worktrees. The library's `setup` is synchronous, so these are too.
import { type SpawnSyncReturns, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { storageError } from '../../errors.js';
import type { Environment } from '../../git/git.js';
import { withoutLocation } from '../../git/repository.js';
import { realPathOf } from './part.js';

export interface WorktreeRoot {
  root: string;
  env: Environment;
}

/** The clone's other worktrees, but for those whose folder is gone. */
export function otherWorktrees(worktree: WorktreeRoot): WorktreeRoot[] {
  return fieldsFrom(worktree, 'worktree', 'list', '--porcelain', '-z')
    .flatMap((field) => /^worktree (.+)/s.exec(field)?.[1] ?? [])
    .filter((root) => existsSync(resolve(root, '.git')) && realPathOf(root) !== realPathOf(worktree.root))
    .map((root) => ({ root: resolve(root), env: worktree.env }));
}

export function trackedAmong(worktree: WorktreeRoot, names: string[]): string[] {
  return names.length > 0 ? fieldsFrom(worktree, 'ls-files', '-z', '--', ...names) : [];
}

/** The names that git ignores. Outside a repository there are none. */
export function ignoredAmong(worktree: WorktreeRoot, names: string[]): string[] {
  // `check-ignore` takes plain paths, and refuses the option that says so.
  return names.filter(
    (name) => git(worktree, ['--no-literal-pathspecs', 'check-ignore', '-q', '--', name]).status === 0,
  );
}

/** The file as it is in the last commit. Empty if it is not there. */
export function committedText(worktree: WorktreeRoot, name: string): string {
  return git(worktree, ['cat-file', 'blob', `HEAD:${name}`]).stdout ?? '';
}

function fieldsFrom(worktree: WorktreeRoot, ...args: string[]): string[] {
  const { status, stdout, stderr, error } = git(worktree, args);
  if (status === 0) return stdout.split('\0').slice(0, -1);
  throw storageError(`git ${args[0]} failed in '${worktree.root}': ${error?.message ?? stderr.trim()}`);
}

function git({ root, env }: WorktreeRoot, args: string[]): SpawnSyncReturns<string> {
  const options = { cwd: root, env: withoutLocation(env), encoding: 'utf8', windowsHide: true } as const;
  return spawnSync('git', ['--literal-pathspecs', ...args], options);
}
