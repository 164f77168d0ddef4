// The worktrees in which a run's agents work. Each has a mark in its own git folder, so a worktree that a person made is
// never taken for ours, even at the same path, and the mark goes when the worktree goes.
import { existsSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Conversation } from '../agents/runners/run-agent.js';
import { objectIn } from '../agents/runners/runner.js';
import type { Failure, RunningOptions } from '../checkouts/check-run.js';
import { Checkout, removeStaleLocks } from '../checkouts/checkout.js';
import { worktreesFolder } from '../checkouts/location.js';
import { isSetUp, removeLeftovers, type SetUpPolicy, setUp } from '../checkouts/set-up.js';
import { ifPresent, readFileIfPresent, savePrivateFile } from '../files.js';
import { deleteBranch, readBranchTip } from '../git/branches.js';
import { openSandboxes } from '../git/confined.js';
import type { Environment } from '../git/git.js';
import { isAncestor } from '../git/history.js';
import { forgetKeptRefs, hasKeptWork } from '../git/kept-refs.js';
import { operationIn } from '../git/operation.js';
import { applyWork } from '../git/work-apply.js';
import type { WorkSnapshot } from '../git/work-snapshot.js';
import { locateWorktrees, registeredWorktrees } from '../git/worktrees.js';
import { orWarn } from '../ledger/aftermath.js';
import { type Context, worktreeId } from '../ledger/context.js';
import { withLock } from '../ledger/lock.js';
import type { Task } from '../model/state.js';
import { isSandboxOn } from '../sandbox/settings.js';
import { observe } from '../workspace/observe.js';

const MARK_FILE = 'handoff-run';
const BEING_MADE = 'git handoff run is making it';
const BRANCH_FOLDER = 'handoff-run';

interface Mark {
  task: string;
  /** Null for a reviewer's worktree, and for one that `move` made. */
  branch: string | null;
  /**
   * - `empty`: no agent has worked on this task here.
   * - `borrowed`: a person's, which is never removed.
   * - `spare`: its task is over, and it waits for another, with its dependencies.
   */
  state: 'empty' | 'filled' | 'borrowed' | 'spare';
  conversation?: Conversation & { agent: string };
}

const SPARE: Mark = { task: '', branch: null, state: 'spare' };

export class Workplace {
  readonly id: string | null;
  readonly path: string;
  readonly gitDir: string;
  mark: Mark;
  private readonly main: Context;
  private opened: Promise<Checkout> | undefined;
  /** It was filled just now, with nothing of an agent's. */
  private isUntouched = false;

  private constructor(main: Context, path: string, gitDir: string, mark: Mark) {
    this.main = main;
    this.id = worktreeId({ ...main.repository, gitDir });
    this.path = path;
    this.gitDir = gitDir;
    this.mark = mark;
  }

  /** Those that have a task. It starts no process, so it can be asked at every turn. */
  static all(main: Context): Workplace[] {
    return Workplace.marked(main).filter(({ mark }) => mark.state !== 'spare');
  }

  /** Removes the spare worktrees, and what a killed run had only begun to make. Call it while this run makes none. */
  static async sweep(main: Context): Promise<void> {
    // Opening a worktree closes the sandbox that a killed run has left open there, and takes in its commits.
    for (const place of Workplace.marked(main)) {
      if (openSandboxes(place.gitDir).length === 0 || !existsSync(place.path)) continue;
      await orWarn(main, `the sandbox in '${place.path}' is not closed yet`, () => place.checkout());
    }
    const unwanted = Workplace.find(main, (read) =>
      read('locked') === BEING_MADE || objectIn<Mark>(read(MARK_FILE))?.state === 'spare' ? SPARE : undefined,
    );
    for (const { path } of unwanted) await Checkout.remove(main.repository, path, 'lock');
  }

  /**
   * A worktree that has none of the task's files and no branch yet, which costs little if the claim is then lost. A
   * `reusable` one may have served an earlier task, so it is named by a number and not by its task.
   */
  static make(
    main: Context,
    task: Task,
    commit: string,
    { forReview = false, reusable = false } = {},
  ): Promise<Workplace> {
    const { repository } = main;
    return withLock(repository, 'move', async () => {
      const stem = `${task.name.slice(0, 60).replaceAll('.', '-')}${forReview ? '-review' : ''}`;
      const places = Workplace.marked(main);
      const pathOf = (name: string): string => join(worktreesFolder(repository), name);
      const isVacant = (name: string): boolean =>
        !existsSync(pathOf(name)) && !registeredWorktrees(repository).includes(name);
      const isUnused = async (name: string): Promise<boolean> =>
        places.every(({ mark }) => mark.branch !== `${BRANCH_FOLDER}/${name}`) &&
        !(await readBranchTip(repository.git, `${BRANCH_FOLDER}/${name}`));
      const name = await firstOf(
        (number) => (number === 1 ? stem : `${stem}-${number}`),
        async (each) => (reusable || isVacant(each)) && isUnused(each),
      );
      const mark: Mark = { task: task.uid, branch: forReview ? null : `${BRANCH_FOLDER}/${name}`, state: 'empty' };
      const spare = reusable && places.find((each) => each.mark.state === 'spare' && each.exists);
      if (spare) return spare.replaceMark(mark);
      const path = pathOf(reusable ? await firstOf((number) => `work.${number}`, isVacant) : name);
      const place = Workplace.of(
        main,
        await Checkout.add(repository, path, { at: { commit }, lock: BEING_MADE, isConfined: isSandboxOn(main) }),
        mark,
      );
      rmSync(join(place.gitDir, 'locked'));
      return place;
    });
  }

  /** The worktree that `move` made for the task, if this clone has it. */
  static async borrow(main: Context, { uid, handoff }: Task): Promise<Workplace | undefined> {
    const moved = (await locateWorktrees(main.repository)).find(
      (each) =>
        each.gitDir && !each.main && worktreeId({ ...main.repository, gitDir: each.gitDir }) === handoff?.worktree,
    );
    const mark: Mark = { task: uid, branch: null, state: 'borrowed' };
    return moved && Workplace.of(main, await Checkout.open(main.repository, moved.path, isSandboxOn(main)), mark);
  }

  private static of(main: Context, checkout: Checkout, mark: Mark): Workplace {
    const place = new Workplace(main, checkout.path, checkout.repository.gitDir, mark);
    place.opened = Promise.resolve(checkout);
    return place.replaceMark(mark);
  }

  private static marked(main: Context): Workplace[] {
    return Workplace.find(main, (read) => objectIn<Mark>(read(MARK_FILE)));
  }

  private static find(main: Context, markOf: (read: (file: string) => string) => Mark | undefined): Workplace[] {
    return registeredWorktrees(main.repository).flatMap((name) => {
      const gitDir = join(main.repository.commonDir, 'worktrees', name);
      const read = (file: string): string => readFileIfPresent(join(gitDir, file))?.toString().trim() ?? '';
      const mark = markOf(read);
      return mark && read('gitdir') ? new Workplace(main, dirname(resolve(gitDir, read('gitdir'))), gitDir, mark) : [];
    });
  }

  get exists(): boolean {
    return existsSync(join(this.path, '.git'));
  }

  update(change: Partial<Mark>): void {
    this.replaceMark({ ...this.mark, ...change });
  }

  checkout(): Promise<Checkout> {
    this.opened ??= Checkout.open(this.main.repository, this.path, isSandboxOn(this.main));
    return this.opened;
  }

  /** With no session, a claim belongs to whatever runs under that name in this worktree. */
  async contextOf(agent: string, env: Environment = {}): Promise<Context> {
    const { repository } = await this.checkout();
    return {
      ...this.main,
      agent,
      session: null,
      repository: { ...repository, git: repository.git.with([], env).detached() },
    };
  }

  /** Checks out `work`, or else `commit`. A reviewer's worktree stays `empty`, as nothing in it is anyone's work. */
  async fill(commit: string, work?: WorkSnapshot): Promise<void> {
    const checkout = await this.checkout();
    const { branch } = this.mark;
    await forgetKeptRefs(checkout.git, this.gitDir);
    await checkout.switchTo(work?.head ?? commit, branch);
    await this.updateSubmodules();
    if (!branch) return;
    await removeLeftovers(checkout);
    if (work) await applyWork({ ...checkout.repository, git: checkout.git }, work, branch);
    this.isUntouched = !work;
    this.update({ state: 'filled' });
  }

  /** Brings the dependencies up to date with HEAD. Once an agent's work is here, that deletes nothing. */
  async setUp(holder: Context, policy: SetUpPolicy | null, options: RunningOptions): Promise<Failure | undefined> {
    return setUp(holder, await this.checkout(), 'HEAD', policy, { ...options, clean: this.isUntouched });
  }

  /** A submodule that cannot be had is no reason to stop: the agent may mend it, and the clean check says whose fault it is. */
  async updateSubmodules(): Promise<void> {
    const complaint = await (await this.checkout()).updateSubmodules();
    if (complaint) this.main.warn(`the submodules in '${this.path}' are not all checked out: ${complaint}`);
  }

  /** Removes the locks of a git that was killed. Call it only while no agent is at work here. */
  unlock(): void {
    const { branch } = this.mark;
    removeStaleLocks(this.gitDir);
    // With reftable, there is no such folder.
    if (branch) ifPresent(() => rmSync(join(this.main.repository.commonDir, 'refs/heads', `${branch}.lock`)));
  }

  /**
   * Removes it, or keeps it as a spare, unless that could lose work: a file that is not committed, or a commit that no
   * branch has. Its branch goes too if one of `landed` has it. `beforehand` gets a last look at an agent's files.
   */
  remove(landed: string[], beforehand?: (checkout: Checkout) => Promise<void>): Promise<void> {
    const { git } = this.main.repository;
    const { task, state, branch } = this.mark;
    const hasLanded = async (commit: string | null): Promise<boolean> => {
      for (const each of landed) if (commit && (await isAncestor(git, commit, each).catch(() => false))) return true;
      return false;
    };
    return withLock(this.main.repository, 'move', async () => {
      // While this waited, the worktree may have been removed, or given to another task.
      if (objectIn<Mark>(readFileIfPresent(join(this.gitDir, MARK_FILE))?.toString() ?? '')?.task !== task) return;
      if (state === 'borrowed') return rmSync(join(this.gitDir, MARK_FILE));
      if (!(await this.vacate(hasLanded, beforehand))) return;
      const tip = branch && (await readBranchTip(git, branch));
      if (branch && tip && (state === 'empty' || (await hasLanded(tip)))) await deleteBranch(git, branch, tip);
    });
  }

  /** Says whether its task has left it. */
  private async vacate(
    hasLanded: (commit: string | null) => Promise<boolean>,
    beforehand?: (checkout: Checkout) => Promise<void>,
  ): Promise<boolean> {
    const { repository } = this.main;
    if (this.mark.state !== 'filled' || !this.exists) return Checkout.remove(repository, this.path, 'lock');
    const checkout = await this.checkout();
    const { head, branch, dirty, content } = (await observe(await this.contextOf(this.main.agent))).fingerprint;
    const isLanded = await hasLanded(head);
    const isLocked = existsSync(join(this.gitDir, 'locked'));
    if (dirty || content === null || head === null || isLocked || !(isLanded || branch)) return false;
    // A confined agent's other branches and its stash would go with the worktree.
    if (!isLanded && hasKeptWork(this.gitDir)) return false;
    // The commits of a submodule are kept in this worktree's git folder, and may be nowhere else.
    if (checkout.hasSubmodules && !(isLanded && (await hasOnlyPushedSubmodules(checkout)))) return false;
    await beforehand?.(checkout);
    if (!isSetUp(checkout) || !/[\\/]work\.\d+$/.test(this.path) || operationIn(this))
      return Checkout.remove(repository, this.path, checkout.hasSubmodules ? 'changes' : 'none');
    await checkout.switchTo(head);
    this.replaceMark(SPARE);
    return true;
  }

  private replaceMark(mark: Mark): this {
    this.mark = mark;
    savePrivateFile(join(this.gitDir, MARK_FILE), JSON.stringify(mark));
    return this;
  }
}

async function hasOnlyPushedSubmodules({ git }: Checkout): Promise<boolean> {
  const unpushed = 'git rev-list --max-count=1 HEAD --reflog --branches --not --remotes';
  const { status, stdout } = await git.run(['submodule', '--quiet', 'foreach', '--recursive', unpushed]);
  return status === 0 && stdout.length === 0;
}

/** The first of the names for 1, 2, 3 and so on that is free. */
async function firstOf(
  nameFor: (number: number) => string,
  isFree: (name: string) => boolean | Promise<boolean>,
): Promise<string> {
  let number = 1;
  while (!(await isFree(nameFor(number)))) number++;
  return nameFor(number);
}
