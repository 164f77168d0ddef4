import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { unavailable } from '../errors.js';
import { ifPresent, ignoring } from '../files.js';
import { realGitDirOf } from './confined.js';
import { complaintOf, Git, gitFailure, splitNul } from './git.js';
import { peekRef } from './on-disk.js';
import { realPath } from './paths.js';
import type { Repository } from './repository.js';

export interface Worktree {
  path: string;
  branch: string | null;
  /** The one that holds the repository, as opposed to a linked one. */
  main: boolean;
  /** git also locks a worktree until its first checkout is over. */
  locked: boolean;
  /** Its folder is gone, and `git worktree prune` would forget it. */
  prunable: boolean;
}

export interface LocatedWorktree extends Worktree {
  /** Null when its folder no longer leads back to this repository. */
  gitDir: string | null;
}

/** Every worktree of the repository. A bare repository's own folder is not one. */
export async function listWorktrees(git: Git, timeoutMs?: number): Promise<Worktree[]> {
  const worktrees: Worktree[] = [];
  const args = ['worktree', 'list', '--porcelain', '-z'];
  const result = await git.run(args, { timeoutMs });
  if (result.status !== 0)
    throw result.timedOut ? unavailable('timeout', complaintOf(result)) : gitFailure(args, result);
  for (const [index, field] of splitNul(result.stdout).entries()) {
    const [, name, value = ''] = /^(\w*) ?(.*)$/s.exec(field.toString()) ?? [];
    const current = worktrees.at(-1);
    if (name === 'worktree')
      worktrees.push({ path: asSpelled(value), branch: null, main: index === 0, locked: false, prunable: false });
    else if (name === 'bare') worktrees.pop();
    else if (name === 'branch' && current) current.branch = value.replace(/^refs\/heads\//, '');
    else if ((name === 'locked' || name === 'prunable') && current) current[name] = true;
  }
  return worktrees;
}

/** Every worktree with its git folder, found without a process for each. */
export async function locateWorktrees(repository: Repository, timeoutMs?: number): Promise<LocatedWorktree[]> {
  const { git, commonDir, gitDir, root } = repository;
  // Only a process can be given up on, so a caller with a time limit always asks git.
  const onDisk = timeoutMs === undefined ? peekWorktrees(repository) : undefined;
  return (onDisk ?? (await listWorktrees(git, timeoutMs))).map((worktree) => {
    if (!worktree.main) return { ...worktree, gitDir: linkedGitDir(commonDir, worktree.path) };
    // Where the git folder is kept apart, as a submodule's is, git lists that instead of the working files.
    return { ...worktree, path: (gitDir === commonDir && root) || worktree.path, gitDir: commonDir };
  });
}

/** What `listWorktrees` would give, read from git's files. Undefined in an unusual layout, or if any record is amiss. */
function peekWorktrees(repository: Repository): Worktree[] | undefined {
  const { git, commonDir, config } = repository;
  const isUsual = basename(commonDir) === '.git' && config.get('core.bare') === 'false';
  if (!isUsual || config.has('extensions.worktreeconfig')) return undefined;
  const describe = (gitDir: string): Worktree | undefined => {
    const main = gitDir === commonDir;
    const dotGit = main ? commonDir : resolve(gitDir, readFileSync(join(gitDir, 'gitdir'), 'utf8').trimEnd());
    const head = peekRef(git.folders && { ...git.folders, gitDir }, 'HEAD');
    if (!head || basename(dotGit) !== '.git' || !existsSync(dotGit)) return undefined;
    return {
      path: realPath(dirname(dotGit)),
      branch: head.name === 'HEAD' ? null : head.name.replace(/^refs\/heads\//, ''),
      main,
      locked: !main && existsSync(join(gitDir, 'locked')),
      prunable: false,
    };
  };
  return ignoring([], () => {
    const linked = registeredWorktrees(repository).map((name) => join(commonDir, 'worktrees', name));
    const worktrees = [commonDir, ...linked].map(describe);
    if (!worktrees.every((worktree) => worktree !== undefined)) return undefined;
    return worktrees.sort((one, other) => Number(other.main) - Number(one.main) || (one.path < other.path ? -1 : 1));
  });
}

/** The names of the linked worktrees on record. git leaves one out of its list if the record is damaged. */
export function registeredWorktrees({ commonDir }: Repository): string[] {
  const entries = ifPresent(() => readdirSync(join(commonDir, 'worktrees'), { withFileTypes: true })) ?? [];
  return entries
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name)
    .sort();
}

/** The git folder of the linked worktree at `path`, by the repository's own records and not by that worktree's `.git`. */
export function registeredGitDir(repository: Repository, path: string): string | undefined {
  const dotGit = join(asSpelled(path), '.git');
  return registeredWorktrees(repository)
    .map((name) => join(repository.commonDir, 'worktrees', name))
    .find((gitDir) => {
      const recorded = ignoring([], () => readFileSync(join(gitDir, 'gitdir'), 'utf8').trimEnd());
      return recorded && join(asSpelled(dirname(resolve(gitDir, recorded))), '.git') === dotGit;
    });
}

/** A git that runs in another worktree of the same repository. */
export function gitIn({ git }: Repository, { path, gitDir }: { path: string; gitDir: string }): Git {
  const options = { email: git.email, folders: git.folders && { ...git.folders, gitDir } };
  return new Git(path, git.env, [`--git-dir=${gitDir}`, `--work-tree=${path}`], options);
}

/** git lists a path as it was given when the worktree was added. One whose folder is gone stays as it is. */
function asSpelled(path: string): string {
  return ignoring([], () => realPath(path)) ?? resolve(path);
}

function linkedGitDir(commonDir: string, path: string): string | null {
  const gitDir = ignoring([], () => {
    const link = readFileSync(join(path, '.git'), 'utf8').replace(/^gitdir: |[\r\n]+$/g, '');
    const named = realPath(resolve(path, link));
    return realGitDirOf(named) ?? named;
  });
  return gitDir && dirname(gitDir) === join(commonDir, 'worktrees') ? gitDir : null;
}
