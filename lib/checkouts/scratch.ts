// The worktree in which `land` runs its checks. It is kept between landings, with its ignored files, so builds stay warm.
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { HandoffError } from '../errors.js';
import { openRepository, type Repository } from '../git/repository.js';
import { locateWorktrees } from '../git/worktrees.js';
import type { Context } from '../ledger/context.js';
import { sha256 } from '../signing/canonical.js';
import { copyIncluded } from './include.js';

const FOLDER_NAME = 'handoff-landing';
export const UPDATE_SUBMODULES = ['submodule', '--quiet', 'update', '--init', '--recursive', '--force'];

/**
 * It lies in the user's cache, outside the repository: test runners skip whatever is under `.git`, and inside the main
 * worktree a check could pass on that worktree's own `node_modules`.
 */
export function scratchPath({
  repository: { config, git, commonDir },
  home,
}: Pick<Context, 'repository' | 'home'>): string {
  const cache = git.env.XDG_CACHE_HOME || join(home ?? commonDir, '.cache');
  const parent = config.get('handoff.scratch') ?? join(cache, 'git-handoff');
  return resolve(dirname(commonDir), parent, sha256(commonDir).slice(0, 16), FOLDER_NAME);
}

/** Only the holder of the `land` lock may use it. Nothing in it is anyone's work, so a damaged one is made again. */
export class Scratch {
  readonly repository: Repository;
  private at: string | undefined;

  private constructor(repository: Repository) {
    this.repository = repository;
  }

  static async open(context: Context, commit: string): Promise<Scratch> {
    const path = scratchPath(context);
    const kept = existsSync(join(path, '.git')) && (await Scratch.reuse(context.repository, path, commit));
    const scratch = kept || (await Scratch.make(context.repository, path, commit));
    await copyIncluded(context.repository, scratch.repository, { overwrite: true });
    return scratch;
  }

  private static async make(main: Repository, path: string, commit: string): Promise<Scratch> {
    rmSync(path, { recursive: true, force: true });
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    // Forced twice, to replace the record of one that was deleted or half made. The caller's sparse cone must not apply.
    const add = ['worktree', 'add', '--quiet', '--force', '--force', '--detach', '--no-checkout', '--', path, commit];
    await main.git.bytes(['-c', 'core.sparseCheckout=false', ...add]);
    const scratch = new Scratch(await openRepository(path, main.git.env));
    await scratch.checkOut(commit);
    return scratch;
  }

  private static async reuse(main: Repository, path: string, commit: string): Promise<Scratch | undefined> {
    try {
      const scratch = new Scratch(await openRepository(path, main.git.env));
      const { commonDir, gitDir } = scratch.repository;
      if (commonDir !== main.commonDir || gitDir === commonDir) return undefined;
      for (const lock of ['index.lock', 'HEAD.lock']) rmSync(join(gitDir, lock), { force: true });
      await scratch.checkOut(commit);
      return scratch;
    } catch (error) {
      if (error instanceof HandoffError) return undefined;
      throw error;
    }
  }

  /** Leaves exactly this commit's files, and the ignored ones. No hook of the user's runs. False if a submodule cannot be had. */
  async checkOut(commit: string): Promise<boolean> {
    if (this.at === commit) return true;
    this.at = undefined;
    const { git, gitDir, root } = this.repository;
    const quiet = git.with(['-c', `core.hooksPath=${join(gitDir, 'no-hooks')}`]);
    await quiet.bytes(['checkout', '--quiet', '--force', '--detach', '--no-recurse-submodules', commit], {
      network: true,
    });
    await quiet.bytes(['clean', '--quiet', '-ffd']);
    const hasSubmodules = existsSync(join(root as string, '.gitmodules'));
    if (hasSubmodules && (await quiet.run(UPDATE_SUBMODULES, { network: true })).status !== 0) return false;
    this.at = commit;
    return true;
  }

  /** Call it before anything runs here, since a command may change any file. */
  markUsed(): void {
    this.at = undefined;
  }
}

/** Returns the folder that it removed, if there was one. */
export async function removeScratch(context: Context): Promise<string | undefined> {
  const { repository } = context;
  const path = scratchPath(context);
  const own = join(dirname(path).slice(-16), FOLDER_NAME);
  const listed = (await locateWorktrees(repository)).find((each) => each.path.endsWith(own));
  if (listed) await repository.git.bytes(['worktree', 'remove', '--force', '--force', '--', listed.path]);
  rmSync(dirname(path), { recursive: true, force: true });
  return listed?.path;
}
