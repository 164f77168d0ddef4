// The branch and the worktree that a move makes before its commit. An intent names them first, so that whatever a
// killed move leaves behind can be found, and taken over when its operation is repeated.
import { existsSync, lstatSync, mkdirSync, readdirSync, rmdirSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { Checkout } from '../../checkouts/checkout.js';
import { type HandoffError, invalid, refused } from '../../errors.js';
import { ifPresent, ignoring } from '../../files.js';
import type { Intent, WorktreeEffect } from '../../generated/types.js';
import { validate } from '../../generated/validators/stored/worktree-effect.js';
import { assertBranchName, createBranch, deleteBranch, readBranchTip, resolveCommit } from '../../git/branches.js';
import { realPath } from '../../git/paths.js';
import { openRepository, type Repository, requireWorktree } from '../../git/repository.js';
import { listWorktrees, locateWorktrees } from '../../git/worktrees.js';
import { isRunning } from '../../launcher/process-tree.js';
import type { Context } from '../../ledger/context.js';
import { dropIntent, listIntents, saveIntent, settleIntent } from '../../ledger/intents.js';
import { readSnapshot, type Snapshot } from '../../ledger/snapshot.js';
import type { Verdict } from '../../ledger/sync/push-intents.js';
import type { DecisionInput } from '../../ledger/transaction.js';
import { shellLine } from '../../model/command-line.js';
import type { Entry } from '../../model/state.js';
import { findIncluded } from '../../project/include.js';
import { assertShape } from '../../shapes.js';

export interface DestinationRequest {
  /** It must not exist yet, unless `existing` is set. */
  branch: string;
  /** Take the branch as it is. If a worktree has it checked out, the task moves there. */
  existing?: boolean;
  /** Where the branch starts. Defaults to the caller's HEAD. */
  base?: string;
  /** Defaults to a folder beside the main worktree, named after that and the branch. */
  path?: string;
}

/** The verb of a move's intent where the branch is the user's own, and so is never to be removed. */
const TAKES_BRANCH = 'move --existing';

export class Destination {
  private readonly context: Context;
  private readonly request: DestinationRequest;
  private intent: Intent | undefined;
  /** Undoes what this process made, last first. What an earlier try made is left, as someone may have worked in it. */
  private readonly undoSteps: (() => unknown)[] = [];
  private inherited = false;

  constructor(context: Context, request: DestinationRequest) {
    this.context = context;
    this.request = request;
  }

  /** Makes the branch and the worktree, or whichever of them an earlier attempt did not get to. */
  async make({ caller: { key, agent }, operation, time }: DecisionInput): Promise<Repository> {
    const { repository } = this.context;
    const { branch, existing } = this.request;
    const checkout = existing
      ? (await listWorktrees(repository.git)).find((each) => each.branch === branch && !each.prunable && !each.locked)
      : undefined;
    if (checkout && (this.request.path === undefined || (await this.path()) === checkout.path))
      return openRepository(checkout.path, repository.git.env);
    const [earlier] = attemptsAt(repository, { key, agent, operation });
    const effect = earlier ? await this.planAgain(earlier) : await this.plan();
    this.intent = saveIntent(repository, {
      operation,
      key,
      agent,
      verb: existing ? TAKES_BRANCH : 'move',
      time,
      effect: { ...effect },
    });
    this.inherited = earlier !== undefined;
    if (earlier && effectOf(earlier).pid !== effect.pid) dropIntent(repository, earlier);
    if (!((earlier || existing) && (await readBranchTip(repository.git, effect.branch)))) await this.makeBranch(effect);
    if (!(earlier && (await isCheckedOut(repository, effect)))) await this.makeWorktree(effect);
    return openRepository(effect.path, repository.git.env);
  }

  /** Drops the move's intents, once the ledger has the move. */
  keep({ author, operation }: Entry): void {
    const { repository } = this.context;
    for (const intent of attemptsAt(repository, { ...author, operation: operation.id })) dropIntent(repository, intent);
  }

  /** After a failure. Removes what was made only if the move certainly did not happen, and says whether it did so. */
  async discard(): Promise<boolean> {
    const { context, intent } = this;
    if (!intent) return true;
    if (await mayHaveLanded(context, intent)) return false;
    for (const undo of this.undoSteps) await undo();
    if (!this.inherited) settleIntent(context.repository, intent, 'did-not-happen');
    return !this.inherited;
  }

  private async plan(): Promise<WorktreeEffect> {
    const { repository } = this.context;
    const { branch, existing } = this.request;
    if (existing && this.request.base !== undefined)
      throw invalid('usage', '--existing and --base cannot be used together');
    const remote = repository.config.get('handoff.remote') ?? 'origin';
    const revision = existing ? `refs/remotes/${remote}/${branch}` : (this.request.base ?? 'HEAD');
    await assertBranchName(repository.git, branch);
    const [start, tip, path] = await Promise.all([
      resolveCommit(repository.git, revision),
      readBranchTip(repository.git, branch),
      this.path(),
    ]);
    const base = (existing && tip) || start;
    if (!base && existing)
      throw refused('no-such-branch', `no branch is named '${branch}', here or at '${remote}'`, {
        hint: 'leave out --existing to create it',
      });
    if (!base) {
      throw invalid('invalid-field', `cannot start a branch at '${revision}': it is not a commit`, {
        data: { field: 'base' },
      });
    }
    if (tip && !existing) throw branchExists(repository, branch);
    await assertVacant(repository, path);
    return { kind: 'worktree', branch, base, path, pid: process.pid };
  }

  private async planAgain(earlier: Intent): Promise<WorktreeEffect> {
    const effect = effectOf(earlier);
    if (effect.branch === this.request.branch && effect.path === (await this.path()))
      return { ...effect, pid: process.pid };
    throw refused('operation-reused', `operation '${earlier.operation}' began a move to another branch or folder`, {
      data: { operation: earlier.operation },
      hint: 'use a new operation id',
    });
  }

  private async path(): Promise<string> {
    const { repository } = this.context;
    const { path, branch } = this.request;
    if (path !== undefined) return withoutLinks(resolve(requireWorktree(repository), repository.folder, path));
    const [first] = await locateWorktrees(repository);
    const beside = first?.main ? first.path : repository.commonDir.replace(/[\\/]?\.git$/, '');
    return withoutLinks(join(dirname(beside), `${basename(beside)}-${branch.replaceAll('/', '-')}`));
  }

  private async makeBranch({ branch, base }: WorktreeEffect): Promise<void> {
    const { git } = this.context.repository;
    const complaint = await createBranch(git, branch, base);
    if (complaint) {
      throw refused('branch-unavailable', `cannot create branch '${branch}': ${complaint}`, {
        hint: 'choose another with --branch',
      });
    }
    this.undoSteps.unshift(() => deleteBranch(git, branch, base));
  }

  private async makeWorktree({ branch, path }: WorktreeEffect): Promise<void> {
    const { repository, warn } = this.context;
    const existing = nearestExisting(path);
    // Before the attempt, as a git that is killed leaves part of the worktree.
    this.undoSteps.unshift(async () => {
      const ours = (await listWorktrees(repository.git)).some((each) => each.path === path && each.branch === branch);
      if (ours) await Checkout.remove(repository, path, 'changes');
      for (let folder = path; folder !== existing; folder = dirname(folder)) ignoring([], () => rmdirSync(folder));
      if (existing === path) mkdirSync(path, { recursive: true });
    });
    const checkout = await Checkout.add(repository, path, { at: { branch } });
    const complaint = await checkout.updateSubmodules();
    if (complaint) warn(`the submodules in '${path}' are not all checked out: ${complaint}`);
    await (await findIncluded(repository, path)).copyTo(checkout);
  }
}

/** Tells `reconcile` what became of a move. If the move's push is in doubt, that push's own intent overrules this. */
export async function judgeWorktree({ repository }: Context, intent: Intent, { board }: Snapshot): Promise<Verdict> {
  const { branch, path, pid } = effectOf(intent);
  const [entry] = board.operation(intent, intent.operation);
  if (entry && !entry.setAside) return { outcome: 'happened', detail: `the task continues in '${path}'` };
  if (pid !== process.pid && isRunning(pid)) return { outcome: 'unknown', detail: `process ${pid} is still at it` };
  const removals = [
    existsSync(join(path, '.git')) && shellLine(['git', 'worktree', 'remove', path]),
    intent.verb !== TAKES_BRANCH &&
      (await readBranchTip(repository.git, branch)) &&
      shellLine(['git', 'branch', '-d', branch]),
  ].filter(Boolean);
  const detail =
    removals.length === 0
      ? 'the task did not move, and nothing is left of the attempt'
      : `the task did not move; repeat the move with this operation id, or run: ${removals.join(' && ')}`;
  return { outcome: 'did-not-happen', detail };
}

async function mayHaveLanded(context: Context, { key, agent, operation }: Intent): Promise<boolean> {
  const pushes = listIntents(context.repository, 'open').filter(({ effect }) => effect.kind === 'push');
  if (pushes.some((push) => push.operation === operation)) return true;
  const { board } = await readSnapshot(context, { quiet: true });
  return board.operation({ key, agent }, operation).length > 0;
}

function unfinishedMoves(repository: Repository): Intent[] {
  return listIntents(repository, 'open').filter(({ effect }) => effect.kind === 'worktree');
}

function attemptsAt(repository: Repository, of: Pick<Intent, 'key' | 'agent' | 'operation'>): Intent[] {
  return unfinishedMoves(repository).filter(
    ({ key, agent, operation }) => key === of.key && agent === of.agent && operation === of.operation,
  );
}

function effectOf({ effect, operation }: Intent): WorktreeEffect {
  return assertShape(validate, effect, `the intent of operation '${operation}'`);
}

async function isCheckedOut({ git }: Repository, { branch, path }: WorktreeEffect): Promise<boolean> {
  const found = (await listWorktrees(git)).find((each) => each.path === path);
  if (!found || (found.branch === branch && !found.locked && !found.prunable)) return found !== undefined;
  throw refused('worktree-unfinished', `the worktree that this operation began at '${path}' is not ready for use`, {
    hint: `unless git is still checking it out, run: ${shellLine(['git', 'worktree', 'remove', '-f', '-f', path])}\nthen repeat the move`,
  });
}

async function assertVacant({ git }: Repository, path: string): Promise<void> {
  const stats = ifPresent(() => lstatSync(path));
  if (stats && !(stats.isDirectory() && readdirSync(path).length === 0))
    throw refused('path-exists', `'${path}' already exists`, { hint: 'choose another folder with --path' });
  if (!(await listWorktrees(git)).some((each) => each.path === path)) return;
  throw refused('path-exists', `git still has a worktree on record at '${path}'`, {
    hint: "run 'git worktree prune', or choose another folder with --path",
  });
}

function branchExists(repository: Repository, branch: string): HandoffError {
  const unfinished = unfinishedMoves(repository).find((intent) => effectOf(intent).branch === branch);
  return refused('branch-exists', `a branch named '${branch}' already exists`, {
    data: { branch },
    hint: unfinished
      ? `an unfinished move made it; to finish that, repeat it with: --operation ${shellLine([unfinished.operation])}`
      : `to continue on it, add --existing; to build on it, choose a new name and add: --base ${shellLine([branch])}`,
  });
}

function nearestExisting(path: string): string {
  return existsSync(path) || dirname(path) === path ? path : nearestExisting(dirname(path));
}

/** Resolves symbolic links in a path that need not exist yet, giving the path as git will list it. */
function withoutLinks(path: string): string {
  const existing = nearestExisting(path);
  return join(realPath(existing), relative(existing, path));
}
