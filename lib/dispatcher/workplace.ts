// The worktrees in which a run's agents work. Each has a mark in its own git folder, so a worktree that a person made is
// never taken for ours, even at the same path, and the mark goes when the worktree goes.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Conversation } from '../agents/runners/run-agent.js';
import { objectIn } from '../agents/runners/runner.js';
import { copyIncluded } from '../checkouts/include.js';
import { ifPresent, readFileIfPresent, savePrivateFile } from '../files.js';
import { deleteBranch, readBranchTip } from '../git/branches.js';
import type { Environment } from '../git/git.js';
import { isAncestor } from '../git/history.js';
import { openRepository, type Repository } from '../git/repository.js';
import { applyWork } from '../git/work-apply.js';
import type { WorkSnapshot } from '../git/work-snapshot.js';
import { locateWorktrees, registeredWorktrees } from '../git/worktrees.js';
import { type Context, worktreeId } from '../ledger/context.js';
import { withLock } from '../ledger/lock.js';
import type { Task } from '../model/state.js';
import { observe } from '../workspace/observe.js';

const MARK_FILE = 'handoff-run';
/** git writes this before anything else of a new worktree, so it marks one that was made only in part. */
const BEING_MADE = 'git handoff run is making it';

interface Mark {
  task: string;
  /** Null for a reviewer's worktree, and for one that `move` made. */
  branch: string | null;
  /** `empty`: no agent has been here. `borrowed`: a person's, which is never removed. */
  state: 'empty' | 'filled' | 'borrowed';
  /** The commit of the target that the work stands on. */
  base?: string;
  conversation?: Conversation & { agent: string };
}

export class Workplace {
  readonly id: string | null;
  readonly path: string;
  readonly gitDir: string;
  mark: Mark;
  private readonly main: Context;
  private opened: Promise<Repository> | undefined;

  private constructor(main: Context, path: string, gitDir: string, mark: Mark) {
    this.main = main;
    this.id = worktreeId({ ...main.repository, gitDir });
    this.path = path;
    this.gitDir = gitDir;
    this.mark = mark;
  }

  /** It starts no process, so it can be asked at every turn. */
  static all(main: Context): Workplace[] {
    return Workplace.find(main, (read) => objectIn<Mark>(read(MARK_FILE)));
  }

  /** Removes what a killed run had only begun to make. Call it before this run makes any. */
  static async sweep(main: Context): Promise<void> {
    const halfMade: Mark = { task: '', branch: null, state: 'empty' };
    for (const place of Workplace.find(main, (read) => (read('locked') === BEING_MADE ? halfMade : undefined)))
      await place.remove([]);
  }

  private static find(main: Context, markOf: (read: (file: string) => string) => Mark | undefined): Workplace[] {
    return registeredWorktrees(main.repository).flatMap((name) => {
      const gitDir = join(main.repository.commonDir, 'worktrees', name);
      const read = (file: string): string => readFileIfPresent(join(gitDir, file))?.toString().trim() ?? '';
      const mark = markOf(read);
      return mark && read('gitdir') ? new Workplace(main, dirname(resolve(gitDir, read('gitdir'))), gitDir, mark) : [];
    });
  }

  /** A worktree with no files and no branch yet, which costs little if the claim is then lost. */
  static make(main: Context, task: Task, commit: string, { forReview = false } = {}): Promise<Workplace> {
    const { repository } = main;
    const { git } = repository;
    return withLock(repository, 'move', async () => {
      const stem = `${task.name.slice(0, 60).replaceAll('.', '-')}${forReview ? '-review' : ''}`;
      const taken = Workplace.all(main).map(({ mark }) => mark.branch);
      for (let number = 1; ; number++) {
        const name = number === 1 ? stem : `${stem}-${number}`;
        const [path, branch] = [join(worktreesFolder(repository), name), `handoff-run/${name}`];
        const isRegistered = registeredWorktrees(repository).includes(name);
        if (existsSync(path) || isRegistered || taken.includes(branch) || (await readBranchTip(git, branch))) continue;
        const flags = ['--quiet', '--detach', '--no-checkout', '--lock', `--reason=${BEING_MADE}`];
        await git.bytes(['-c', 'core.sparseCheckout=false', 'worktree', 'add', ...flags, '--', path, commit]);
        const mark: Mark = { task: task.uid, branch: forReview ? null : branch, state: 'empty' };
        const place = await Workplace.at(main, path, mark);
        rmSync(join(place.gitDir, 'locked'));
        return place;
      }
    });
  }

  /** The worktree that `move` made for the task, if this clone has it. */
  static async borrow(main: Context, { uid, handoff }: Task): Promise<Workplace | undefined> {
    const moved = (await locateWorktrees(main.repository)).find(
      (each) =>
        each.gitDir && !each.main && worktreeId({ ...main.repository, gitDir: each.gitDir }) === handoff?.worktree,
    );
    return moved && Workplace.at(main, moved.path, { task: uid, branch: null, state: 'borrowed' });
  }

  private static async at(main: Context, path: string, mark: Mark): Promise<Workplace> {
    const repository = await openRepository(path, main.repository.git.env);
    const place = new Workplace(main, repository.root as string, repository.gitDir, mark);
    place.opened = Promise.resolve(repository);
    place.update({});
    return place;
  }

  get exists(): boolean {
    return existsSync(join(this.path, '.git'));
  }

  update(change: Partial<Mark>): void {
    this.mark = { ...this.mark, ...change };
    savePrivateFile(join(this.gitDir, MARK_FILE), JSON.stringify(this.mark));
  }

  /** With no session, a claim belongs to whatever runs under that name in this worktree. */
  async contextOf(agent: string, env: Environment = {}): Promise<Context> {
    this.opened ??= openRepository(this.path, this.main.repository.git.env);
    const repository = await this.opened;
    return {
      ...this.main,
      agent,
      session: null,
      repository: { ...repository, git: repository.git.with([], env).detached() },
    };
  }

  /** Checks out `work`, or else `commit`. A reviewer's worktree stays `empty`, as nothing in it is anyone's work. */
  async fill(commit: string, work?: WorkSnapshot): Promise<void> {
    const { repository } = await this.contextOf(this.main.agent);
    const { git } = repository;
    const { branch } = this.mark;
    const place = branch ? ['--no-track', '-B', branch] : ['--detach'];
    await git.bytes(['checkout', '--quiet', '--force', '--no-recurse-submodules', ...place, work?.head ?? commit], {
      network: true,
    });
    if (!branch) return;
    await git.bytes(['clean', '--quiet', '-ffd']);
    await this.updateSubmodules();
    if (work) await applyWork(repository, work, branch);
    await copyIncluded(this.main.repository, repository);
    this.update({ state: 'filled' });
  }

  async updateSubmodules(): Promise<void> {
    if (!existsSync(join(this.path, '.gitmodules'))) return;
    const { git } = (await this.contextOf(this.main.agent)).repository;
    await git.bytes(['submodule', '--quiet', 'update', '--init', '--recursive'], { network: true });
  }

  /** Removes the locks of a git that was killed. Call it only while no agent is at work here. */
  unlock(): void {
    const { branch } = this.mark;
    const locks = (ifPresent(() => readdirSync(this.gitDir)) ?? []).filter((name) => name.endsWith('.lock'));
    for (const name of locks) rmSync(join(this.gitDir, name), { force: true });
    if (branch) rmSync(join(this.main.repository.commonDir, 'refs/heads', `${branch}.lock`), { force: true });
  }

  /**
   * Removes it, unless that could lose work: a file that is not committed, or a commit that no branch has. Its branch
   * goes too if one of `landed` has it. Says whether it is gone.
   */
  async remove(landed: string[]): Promise<boolean> {
    const { git } = this.main.repository;
    const { state, branch } = this.mark;
    if (state === 'borrowed') {
      rmSync(join(this.gitDir, MARK_FILE), { force: true });
      return true;
    }
    const hasLanded = async (commit: string | null): Promise<boolean> => {
      for (const each of landed) if (commit && (await isAncestor(git, commit, each).catch(() => false))) return true;
      return false;
    };
    let force = ['--force', '--force'];
    if (state === 'filled' && this.exists) {
      const { fingerprint } = await observe(await this.contextOf(this.main.agent));
      const isLanded = await hasLanded(fingerprint.head);
      if (fingerprint.dirty || fingerprint.content === null || !(isLanded || fingerprint.branch)) return false;
      // Without force, git keeps a worktree with submodules, whose commits may be nowhere else. It keeps a locked one too.
      force = isLanded && (await this.hasOnlyPushedSubmodules()) ? ['--force'] : [];
    }
    const removal = await withLock(this.main.repository, 'move', () =>
      git.run(['worktree', 'remove', ...force, '--', this.path]),
    );
    if (removal.status !== 0) return false;
    const tip = branch && (await readBranchTip(git, branch));
    if (branch && tip && (state === 'empty' || (await hasLanded(tip)))) await deleteBranch(git, branch, tip);
    return true;
  }

  private async hasOnlyPushedSubmodules(): Promise<boolean> {
    if (!existsSync(join(this.path, '.gitmodules'))) return false;
    const { git } = (await this.contextOf(this.main.agent)).repository;
    const unpushed = 'git rev-list --max-count=1 HEAD --reflog --branches --not --remotes';
    const { status, stdout } = await git.run(['submodule', '--quiet', 'foreach', '--recursive', unpushed]);
    return status === 0 && stdout.length === 0;
  }
}

/** Beside the repository: inside it, a check could pass on the main worktree's own `node_modules`. */
export function worktreesFolder({ commonDir, config }: Repository): string {
  const project = commonDir.replace(/[\\/]?\.git$/, '');
  return resolve(project, config.get('handoff.worktrees') ?? join('..', `${basename(project)}.worktrees`));
}
