// Every worktree that this program makes, for a check, an agent or a move, is made, filled and removed here. So they
// behave alike: a whole tree whatever the caller's sparse cone, with its submodules and large files, and no hook run.
import { existsSync, lstatSync, readdirSync, rmSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { refused } from '../errors.js';
import { ifPresent, ignoring, removeTree } from '../files.js';
import { asConfined, confinedOwnerOf, markConfined } from '../git/confined.js';
import { diskFailure } from '../git/disk-failure.js';
import { complaintOf, type Git, type GitResult, gitFailure } from '../git/git.js';
import { withoutHooks } from '../git/hooks.js';
import { submoduleGitDir } from '../git/nested.js';
import { realPath } from '../git/paths.js';
import { anchoredPath } from '../git/relative-remotes.js';
import { openRepository, type Repository } from '../git/repository.js';
import { registeredGitDir } from '../git/worktrees.js';
import { policyAt } from '../project/policy.js';
import { findTarget } from '../project/target.js';
import { recoverPrivateGit } from '../sandbox/git/private-git.js';
import { submodulesOf } from '../sandbox/git/real-git.js';
import { updateConfinedSubmodules } from './confined-submodules.js';

export interface NewCheckout {
  /** With a branch, which must exist, it gets its files at once. With a commit it has none until `switchTo`. */
  at: { branch: string } | { commit: string };
  /** Locks it, with this reason. git writes that before anything else, so it marks one that a kill left half made. */
  lock?: string;
  /** Replaces git's record of an earlier worktree at this path, whose folder is gone. */
  replace?: boolean;
  /** Its files will be a confined program's, so git must run nothing that lies among them. Only with a commit. */
  isConfined?: boolean;
}

/** A sparse cone belongs to the worktree in which a person chose it. */
const WHOLE_TREE = ['-c', 'core.sparseCheckout=false'];

export class Checkout {
  readonly path: string;
  /** As the user's own commands see it, with their hooks. */
  readonly repository: Repository;
  /** The person's repository, which it belongs to. */
  readonly main: Repository;
  /** Runs no hook. */
  readonly git: Git;

  private constructor(main: Repository, repository: Repository, path: string) {
    this.main = main;
    this.repository = repository;
    this.path = repository.root ?? path;
    this.git = withoutHooks(repository);
  }

  /** A worktree that has once been confined stays so. If a kill has left its sandbox open, that is closed first. */
  static async open(main: Repository, path: string, isConfined = false): Promise<Checkout> {
    const gitDir = await recovered(main, path, isConfined);
    return new Checkout(main, await openRepository(path, main.git.env, { gitDir }), path);
  }

  static async add(main: Repository, path: string, { at, lock, replace, isConfined }: NewCheckout): Promise<Checkout> {
    const flags = [
      ...('commit' in at ? ['--detach', '--no-checkout'] : []),
      ...(lock ? ['--lock', `--reason=${lock}`] : []),
      ...(replace ? ['--force', '--force'] : []),
    ];
    const start = 'commit' in at ? at.commit : at.branch;
    const args = [...WHOLE_TREE, 'worktree', 'add', '--quiet', ...flags, '--', path, start];
    assertCheckedOut(path, args, await withoutHooks(main).run(args, { network: true }));
    return Checkout.open(main, path, isConfined);
  }

  /** With `force`, uncommitted changes and submodules go too. Says whether it is gone. */
  static async remove(main: Repository, path: string, force: 'none' | 'changes' | 'lock'): Promise<boolean> {
    const flags = { none: [], changes: ['--force'], lock: ['--force', '--force'] }[force];
    const gitDir = await recovered(main, path, false);
    // git looks for changes in the worktree, with the settings that it is given here.
    const git = gitDir ? asConfined(main, gitDir).git : withoutHooks(main);
    const registered = registeredGitDir(main, path);
    if ((await git.run(['worktree', 'remove', ...flags, '--', path])).status === 0) return true;
    // git keeps its record of a worktree that it refuses to remove. Without the record, it gave up at a read-only folder.
    if (!registered || existsSync(registered)) return false;
    ignoring([], () => removeTree(path));
    return !existsSync(path);
  }

  get hasSubmodules(): boolean {
    return existsSync(join(this.path, '.gitmodules'));
  }

  /** Makes the tracked files those of `commit`, whatever was done to them. `branch` is made, or reset, there. */
  async switchTo(commit: string, branch?: string | null): Promise<void> {
    const head = branch ? ['--no-track', '-B', branch] : ['--detach'];
    const args = [...WHOLE_TREE, 'checkout', '--quiet', '--force', '--no-recurse-submodules', ...head, commit, '--'];
    assertCheckedOut(this.path, args, await this.git.run(args, { network: true }));
  }

  /** Removes the files that git neither tracks nor ignores. */
  async removeUntracked(): Promise<void> {
    await this.git.bytes(['clean', '--quiet', '-ffd']);
  }

  /** Checks out the commit that HEAD names in each submodule. Returns git's complaint if one cannot be had. */
  async updateSubmodules({ force = false } = {}): Promise<string | undefined> {
    if (!this.hasSubmodules) return undefined;
    const anchors = this.submoduleAnchors();
    if (this.repository.confinedBy) return this.updateConfinedSubmodules(anchors, force);
    if (anchors.length > 0) await this.git.run([...anchors, 'submodule', '--quiet', 'init']);
    const flags = ['--init', '--recursive', '--checkout', ...(force ? ['--force'] : [])];
    const result = await this.git.run(['submodule', '--quiet', 'update', ...flags], { network: true });
    return result.status === 0 ? undefined : complaintOf(result);
  }

  private async updateConfinedSubmodules(anchors: string[], force: boolean): Promise<string | undefined> {
    const { main } = this;
    const target = await findTarget(main);
    const policy = target && (await policyAt(main.git, target));
    const trusted = target ? [target.commit] : [];
    const reachesStrangers = !policy?.network.length;
    return updateConfinedSubmodules(this.repository, { trusted, reachesStrangers, force, anchors });
  }

  /** A submodule's relative URL starts at the remote's. Where that is a relative path too, it holds only in the main worktree. */
  private submoduleAnchors(): string[] {
    const settings = [...this.main.remotes].flatMap(([name, { url = '' }]) => {
      const path = anchoredPath(this.main, url);
      return path ? ['-c', `remote.${name}.url=${path}`] : [];
    });
    // With no remote, git starts at the worktree itself.
    if (this.main.remotes.size === 0 && this.main.root) settings.push('-c', `remote.origin.url=${this.main.root}`);
    return settings;
  }

  /** The paths of the submodules that are checked out, at any depth. */
  async submodules(): Promise<string[]> {
    if (!this.hasSubmodules) return [];
    const { gitDir, commonDir, confinedBy, git } = this.repository;
    // git would follow a link that has taken a submodule's place, into any repository.
    if (confinedBy) {
      return submodulesOf({ root: this.path, gitDir, commonDir, env: git.env })
        .filter((module) => submoduleGitDir(confinedBy, module.root) === module.gitDir)
        .map(({ root }) => relative(this.path, root).replaceAll(sep, '/'));
    }
    return this.git.lines(['submodule', '--quiet', 'foreach', '--recursive', 'printf "%s\\n" "$displaypath"']);
  }
}

/** The real git folder of the worktree at `path`, if that is confined. */
async function recovered(main: Repository, path: string, isConfined: boolean): Promise<string | undefined> {
  const gitDir = registeredGitDir(main, path);
  if (gitDir && isConfined) markConfined(gitDir);
  if (!gitDir || !confinedOwnerOf(gitDir)) return undefined;
  const stats = ifPresent(() => lstatSync(path));
  if (stats?.isDirectory() === false)
    throw refused('checkout-failed', `the worktree '${path}' is no longer a folder`, { hint: 'delete what is there' });
  if (stats) await recoverPrivateGit({ root: realPath(path), gitDir, commonDir: main.commonDir, env: main.git.env });
  return gitDir;
}

/** Removes the locks that a killed git left in a worktree's git folder. Call it only while nothing runs there. */
export function removeStaleLocks(gitDir: string): void {
  const names = ifPresent(() => readdirSync(gitDir)) ?? [];
  for (const name of names.filter((each) => each.endsWith('.lock'))) rmSync(join(gitDir, name), { force: true });
}

function assertCheckedOut(path: string, args: string[], result: GitResult): void {
  if (result.status === 0) return;
  const failure = result.status === null ? gitFailure(args, result) : diskFailure(args, result);
  if (failure) throw failure;
  throw refused('checkout-failed', `cannot check out the files in '${path}': ${complaintOf(result)}`, {
    hint: "check the folder, and the repository's filters, such as Git LFS",
  });
}
