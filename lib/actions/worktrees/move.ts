import { asHandoffError, HandoffError, invalid } from '../../errors.js';
import type { HandoffContext, MoveReply, MoveStatement } from '../../generated/types.js';
import { readBranch, readHead } from '../../git/content.js';
import { type Repository, requireWorktree } from '../../git/repository.js';
import { applyWork } from '../../git/work-apply.js';
import { snapshotWork, type WorkSnapshot } from '../../git/work-snapshot.js';
import { orWarn } from '../../ledger/aftermath.js';
import type { Step } from '../../ledger/compose.js';
import { type Context, worktreeId } from '../../ledger/context.js';
import { withLock } from '../../ledger/lock.js';
import { type DecisionInput, transact, type Written } from '../../ledger/transaction.js';
import { shellLine } from '../../model/command-line.js';
import { holds, lostRun, requireHolder } from '../../model/holder.js';
import { wrongState } from '../../model/rules/claims.js';
import { type Claim, type EntryOf, hasEnded, hasExpired, type Task } from '../../model/state.js';
import { plural } from '../../views/text.js';
import type { Workspace } from '../../workspace/fingerprint.js';
import { observe } from '../../workspace/observe.js';
import { findHeld, findMeant } from '../find-task.js';
import { buildHandoff, unfinishedHandoff } from '../handoff/build.js';
import { checkContext } from '../handoff/context.js';
import { findHandoff } from '../handoff/find-handoff.js';
import { type CheckedHandoff, checkHandoff, resumeStatement } from '../handoff/resume.js';
import { claimStatement, warnIfHeldUp } from '../ownership/claim.js';
import { assertNotAsking } from '../ownership/own-gate.js';
import { lifecycle, requireText } from '../task-write.js';
import { pathOfWorktree } from '../whereabouts.js';
import { Destination, type DestinationRequest } from './destination.js';
import { checkOffer, type OfferRequest, offerIn, offerReply, offerStatement } from './offer.js';
import { type Starter, startOnce } from './start.js';

const WHY_INTERRUPTED = 'workspace_changed';

export interface MoveRequest extends OfferRequest, DestinationRequest {
  /** Copy the uncommitted changes to the new worktree. The old one keeps them too. */
  carry?: boolean;
}

/** The task as it was found, before anything was made. */
interface Origin {
  uid: string;
  branch: string | null;
  /** Set if it has to be resumed first. */
  waiting?: CheckedHandoff;
}

interface Prepared {
  origin: Origin;
  worktree: string | null;
  workspace: Workspace;
}

/**
 * Continues a task in a new worktree. It makes the branch and the worktree; then one commit takes the task if need be,
 * ends its run, and leaves the handoff there. So no reader ever sees the task open, or without its continuation.
 */
export async function move(context: Context, request: MoveRequest, starter?: Starter): Promise<MoveReply> {
  requireWorktree(context.repository);
  requireText('branch', request.branch);
  const semantic = checkOffer(request);
  const destination = new Destination(context, request);

  const prepare = async (input: DecisionInput): Promise<Prepared> => {
    const origin = await findOrigin(context, input, request);
    starter?.assertReady();
    const source = await observe(context);
    const work = request.carry ? await snapshotWork(context.repository, context.now()) : undefined;
    const repository = await destination.make(input);
    if (work) await carry(repository, work);
    const workspace = await observe({ ...context, repository });
    warnOfChangesLeft(context, source, workspace, request);
    return { origin, worktree: worktreeId(repository), workspace };
  };

  const decide = (input: DecisionInput, prepared: Prepared): Step[] => stepsOfMove(input, prepared, request, semantic);
  const attempt = async (): Promise<Written> => {
    try {
      return await transact(context, { verb: 'move', request, ownership: true, prepare, decide });
    } catch (error) {
      throw (await destination.discard().catch(() => false)) ? error : withNothingRemoved(error);
    }
  };

  // A repeat of the operation waits for the first try, whose half-made worktree it would otherwise take over.
  const written = await (request.operation === undefined ? attempt() : withLock(context.repository, 'move', attempt));
  destination.keep(offerIn(written));
  if (written.entries[0]?.type === 'claim') warnIfHeldUp(context, written);
  const { run, board } = await startOnce(context, written, starter);
  return { ...offerReply(context, { ...written, board }), worktree: await worktreeOf(context, written), run };
}

/** Refuses now whatever can be foreseen, so that nothing is made only to be removed. */
async function findOrigin(context: Context, input: DecisionInput, request: MoveRequest): Promise<Origin> {
  const { board, caller } = input;
  const task =
    request.generation === undefined ? findMeant(board, caller, request.task) : findHeld(board, caller, request);
  const origin: Origin = { uid: task.uid, branch: await readBranch(context.repository.git) };
  if (task.state === 'waiting' && request.generation === undefined)
    origin.waiting = await checkHandoff(context, input, findHandoff(board, caller, task.name), {});
  await assertNotAsking(context, task, 'move');
  stepsToHold(input, origin, request);
  return origin;
}

/** What makes the caller the holder: nothing if it is, and otherwise the `claim` or `resume` that it could have run. */
function stepsToHold(input: DecisionInput, { uid, branch, waiting }: Origin, { generation }: MoveRequest): Step[] {
  const { board, caller, time } = input;
  const task = board.requireTask(uid);
  if (waiting) return [resumeStatement(input, waiting, {})];
  const held = task.claim !== null && (holds(caller, task) || !hasExpired(task.claim, time));
  if (held || generation !== undefined || lostRun(caller, task)) {
    requireHolder(caller, task, 'move', generation);
    return [];
  }
  if (hasEnded(task) || task.state === 'waiting') throw wrongState(task, 'move');
  return [claimStatement(task, time, branch)];
}

async function carry(repository: Repository, work: WorkSnapshot): Promise<void> {
  const { commit, branch } = await readHead(repository.git);
  if (commit !== work.head) {
    throw invalid('usage', 'uncommitted changes can be carried only to a branch that starts at HEAD', {
      hint: 'leave out --base, and rebase in the new worktree',
    });
  }
  await applyWork(repository, work, branch);
}

function warnOfChangesLeft({ warn }: Context, source: Workspace, arrived: Workspace, request: MoveRequest): void {
  const there = new Set(arrived.changes.map(({ path }) => path));
  const { length } = source.changes.filter(({ path }) => !there.has(path));
  const why = request.carry ? 'submodules are not carried' : '--carry was not given';
  if (length > 0) warn(`uncommitted changes to ${plural(length, 'path')} stay behind: ${why}`);
}

function stepsOfMove(input: DecisionInput, prepared: Prepared, request: MoveRequest, semantic: HandoffContext): Step[] {
  const { board, time } = input;
  const { origin, worktree, workspace } = prepared;
  const { uid } = origin;
  const before = board.requireTask(uid);
  // The work goes on, so what its last handoff said still stands, except where this one says otherwise.
  const context = checkContext({ context: { ...unfinishedHandoff(board, before)?.context, ...semantic } });
  const draft = { to: request.to ?? null, worktree, workspace, context, time };
  return [
    ...stepsToHold(input, origin, request),
    (_, next) => moveStatement(next.requireTask(uid), request.branch),
    (_, next) => {
      const task = next.requireTask(uid);
      const handoff = { ...buildHandoff(board, before, draft), generation: task.generation };
      return offerStatement(task, request, { origin: 'move', handoff });
    },
  ];
}

function moveStatement(task: Task, branch: string): MoveStatement {
  return {
    type: 'move',
    subject: task.uid,
    preconditions: { claim: (task.claim as Claim).id },
    body: { ...lifecycle(task, {}), reason: WHY_INTERRUPTED, outcome: 'interrupted', branch },
  };
}

async function worktreeOf(context: Context, written: Written): Promise<MoveReply['worktree']> {
  const { branch } = (written.entries.at(-2) as EntryOf<'move'>).body;
  const path = await orWarn(context, 'the task has moved, but its worktree could not be looked up', () =>
    pathOfWorktree(context.repository, offerIn(written).body.handoff.worktree),
  );
  return { branch, path: path ?? null };
}

function withNothingRemoved(error: unknown): unknown {
  const failure = asHandoffError(error);
  if (!failure) return error;
  const { kind, code, message, hint, data } = failure;
  const repeat =
    typeof data.operation === 'string'
      ? `to finish the move, repeat it with: --operation ${shellLine([data.operation])}`
      : "see 'git handoff reconcile'";
  const kept = `its branch and worktree were left in place; ${repeat}`;
  return new HandoffError(kind, code, message, { hint: hint ? `${hint}\n${kept}` : kept, data, cause: error });
}
