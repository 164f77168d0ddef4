// Opens a repository that lies inside a worktree, such as a submodule.
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { ignoring } from '../files.js';
import { asConfined, openSandboxes, realGitDirOf } from './confined.js';
import { Git } from './git.js';
import { hookSwitches } from './hooks.js';
import { peekObjects } from './objects.js';
import { peekRef } from './on-disk.js';
import { realPath } from './paths.js';
import { openRepository, type Repository } from './repository.js';
import { isUntouched } from './working-files.js';

const LONGEST_GIT_FILE = 8192;

/**
 * In a confined worktree, a submodule is opened by its real git folder. Any other repository there has a config that the
 * sandbox wrote, which is made harmless when the sandbox ends. Until then, this gives undefined.
 */
export async function openNestedRepository(outer: Repository, path: string): Promise<Repository | undefined> {
  const { git, confinedBy } = outer;
  const root = join(git.cwd, path);
  if (!confinedBy) return openRepository(root, git.env);
  if (ignoring([], () => realPath(root)) !== root) return undefined;
  const gitDir = submoduleGitDir(confinedBy, root);
  if (gitDir) return openRepository(root, git.env, { gitDir });
  if (openSandboxes(confinedBy).length > 0) return undefined;
  return asConfined(await openRepository(root, git.env), confinedBy);
}

/**
 * True only if a submodule's files are certain to be those of its HEAD. It takes one git process, where opening the
 * submodule and looking at it take two and a scratch folder. A confined worktree never takes this way.
 */
export async function isUntouchedSubmodule(outer: Repository, path: string, settings: string[]): Promise<boolean> {
  const root = join(outer.git.cwd, path);
  const gitDir = outer.confinedBy ? undefined : submoduleGitDir(outer.gitDir, root);
  if (!gitDir || !outer.git.folders) return false;
  const folders = { gitDir, commonDir: gitDir, takesLooseObjects: false };
  const switches = [...hookSwitches(outer), ...settings].flatMap((setting) => ['-c', setting]);
  const git = new Git(root, outer.git.env, [`--git-dir=${gitDir}`, `--work-tree=${root}`, ...switches], { folders });
  const tip = peekRef(folders, 'HEAD')?.id;
  const tree = tip ? peekObjects(git, [`${tip}^{tree}`])?.[0] : undefined;
  return tree !== undefined && isUntouched(git, join(gitDir, 'index'), tree.oid);
}

/** The real git folder that `.git` in `root` leads to, if that is one of the submodules of the worktree of `owner`. */
export function submoduleGitDir(owner: string, root: string): string | undefined {
  const gitDir = ignoring([], () => {
    const stats = lstatSync(join(root, '.git'));
    if (!stats.isFile() || stats.size > LONGEST_GIT_FILE) return undefined;
    const named = realPath(resolve(root, readFileSync(join(root, '.git'), 'utf8').replace(/^gitdir: |\n$/g, '')));
    return realGitDirOf(named) ?? named;
  });
  return gitDir?.startsWith(join(owner, 'modules') + sep) && existsSync(join(gitDir, 'HEAD')) ? gitDir : undefined;
}
