import { requireEvidence } from '../actions/evidence/changed-files.js';
import { findHeld } from '../actions/find-task.js';
import { type ContextFields, checkContext } from '../actions/handoff/context.js';
import { block } from '../actions/ownership/block.js';
import { assertNoRequirementSetAside } from '../actions/ownership/edit-conflicts.js';
import { assertWordsSeen, showMissedWords } from '../actions/ownership/heed-words.js';
import { asHolder, type HolderRequest, taskReply } from '../actions/task-write.js';
import { assertNoneIncluded } from '../checkouts/include.js';
import { refused } from '../errors.js';
import { inertMessage } from '../forges/inert-text.js';
import { gateOf, type Touched, touchedBy } from '../gate/gate.js';
import { admit, assertFlawless } from '../gate/whole-change/admit.js';
import { readWork } from '../gate/whole-change/facts.js';
import { readJournal } from '../gate/whole-change/journal.js';
import { droppedCommits, formerCommits } from '../gate/whole-change/target-moves.js';
import type { Carry, HandoffContext, TaskWriteReply } from '../generated/types.js';
import { withoutHooks } from '../git/hooks.js';
import { pathsEverWritten } from '../git/listing.js';
import { swapRefs } from '../git/refs.js';
import { rewriteCommits } from '../git/rewrite-commits.js';
import { snapshotCommit } from '../git/work-snapshot.js';
import { type Context, callerOf } from '../ledger/context.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { type DecisionInput, transact } from '../ledger/transaction.js';
import { checkWork, workRef } from '../ledger/work-refs.js';
import { assertBytesWithin, LIMITS } from '../limits.js';
import { dispatchTerms, isDispatched } from '../model/attempts.js';
import { makerOf } from '../model/authorship.js';
import type { Board } from '../model/board.js';
import { assertNothingUnfinished } from '../model/rules/ownership.js';
import { unfinishedBesideStack } from '../model/stack.js';
import type { Task } from '../model/state.js';
import { baseOf, type Change, readChange, rebaseLine } from '../project/change.js';
import { recordedGround } from '../project/ground.js';
import { policyAt, underPolicy } from '../project/policy.js';
import type { Policy } from '../project/policy-file.js';
import { fetchTarget, requireTarget, type Target } from '../project/target.js';
import { questionIn } from '../views/last-words.js';
import { toTaskView } from '../views/task-view.js';
import { listOf, shortId } from '../views/text.js';
import type { Workspace } from '../workspace/fingerprint.js';
import { observe } from '../workspace/observe.js';
import { portableText } from '../workspace/portable.js';
import { pushForPullRequest } from './push-branch.js';
import { submitStatement } from './statements.js';

export interface SubmitRequest extends Omit<HolderRequest, 'reason'>, Omit<ContextFields, 'next'> {
  /** What came of it. It becomes the body of the landed commit's message. */
  result?: string;
  /** Also push the branch, for a pull request. The host then does the merging. */
  push?: boolean;
}

interface Pinned {
  /** The board as it was before the work was read. */
  begun: Board;
  workspace: Workspace;
  policy: Policy | null;
  touched: Touched;
  carry: Carry;
  commit: string;
  base: string;
  tip: string;
  target: string;
  pushed: string | null;
  on?: string[];
  message?: string;
}

/** A commit that a run has just collected, with the message that the project's hooks accepted for it. */
export interface Collected {
  commit: string;
  message?: string;
}

/** Pins HEAD, ends the caller's claim and hands the task to the merge queue, with the commits. It runs none of the required commands. */
export async function submit(context: Context, request: SubmitRequest = {}): Promise<TaskWriteReply> {
  assertBytesWithin('result', request.result ?? '', LIMITS.text);
  const question = questionIn(request.result ?? '');
  if (question) {
    const { board } = await readSnapshot(context, { quiet: true });
    // A mere refusal would not do: the agent could end with other words, and the run would then submit the work.
    if (isDispatched(board, findHeld(board, callerOf(context), request))) {
      context.warn('the result is a question, so nothing is submitted, and a person is asked');
      return block(context, { ...request, reason: question, human: true });
    }
  }
  const reply = await submitCommit(context, request);
  const { uid, submission } = reply.task;
  if (!submission?.pushed) return reply;
  // A run opens the pull requests of its own workers, so that the host's token is needed nowhere near them.
  const before = (await readSnapshot(context, { quiet: true })).board;
  if (makerOf(before, before.requireTask(uid)) === 'run') return reply;
  const { announce } = await import('./pull-requests/tend.js');
  await announce(context, uid);
  const { board } = await readSnapshot(context, { quiet: true });
  return { ...reply, task: toTaskView(board, board.requireTask(uid), context.now()) };
}

/** With `collected`, it does not examine that commit a second time. */
export async function submitCommit(
  context: Context,
  request: SubmitRequest,
  collected?: Collected,
): Promise<TaskWriteReply> {
  const semantic: HandoffContext = checkContext(request);
  const result = request.result ? portableText(context.repository, context.home, request.result) : null;
  const written = await transact(context, {
    verb: 'submit',
    request,
    ownership: true,
    prepare: (input) => pin(context, input, { ...request, result: result ?? undefined }, collected),
    decide: async (input, { begun, policy, touched, workspace, carry, ...pinned }) => {
      const task = await submittable(context, input, request, policy, workspace);
      assertWordsSeen(input.board, task, 'submit', begun);
      const submission = {
        ...pinned,
        result,
        byAgent: context.isAgent,
        gate: gateOf(input.board, [task], policy, touched),
      };
      // The ref goes first, so that no envelope names work that `git gc` could remove.
      await swapRefs(context.repository.git, { ref: workRef(carry), from: null, to: carry.commit });
      return [submitStatement(input, task, { submission, workspace, carry, context: semantic })];
    },
  });
  showMissedWords(context, written);
  return taskReply(context, written);
}

/** The task that the caller holds, if it has all that `done` would need, and the policy's commands have passed too. */
async function submittable(
  context: Context,
  input: DecisionInput,
  request: SubmitRequest,
  policy: Policy | null,
  workspace: Workspace,
): Promise<Task> {
  const { task } = asHolder(input, 'submit', request);
  if (unfinishedBesideStack(input.board, task).length > 0) assertNothingUnfinished(input.board, task, 'submit');
  assertNoRequirementSetAside(input.board, task, 'submit');
  assertCommitted(task, workspace);
  await requireEvidence(context, underPolicy(task, policy), workspace, 'submit');
  return task;
}

async function pin(
  context: Context,
  input: DecisionInput,
  request: SubmitRequest,
  collected?: Collected,
): Promise<Pinned> {
  const { repository } = context;
  const { git } = repository;
  assertWordsSeen(input.board, asHolder(input, 'submit', request).task, 'submit');
  const [workspace, target] = await Promise.all([
    observe(context),
    request.offline ? requireTarget(repository) : fetchTarget(context),
  ]);
  const policy = await policyAt(git, target);
  const task = await submittable(context, input, request, policy, workspace);
  const commit = workspace.fingerprint.head as string;
  const { board } = input;
  const ground = await recordedGround(git, board, task, target);
  const change = await readChange(git, board, { task, commit }, ground);
  const base = await requireOwnBase(context, task, change, ground);
  const head = { commit, tree: workspace.fingerprint.content as string };
  const push = request.push === true || dispatchTerms(board.effectiveHistory(task.uid)).push === true;
  const work = await readWork(repository, readJournal(repository, board, task), { head, target: ground, change, base });
  const isCollected = collected?.commit === commit;
  // A force-push may have come while the work was being checked.
  if (isCollected)
    assertFlawless(
      task,
      { broughtBack: droppedCommits(work, await formerCommits(work, board, task)).map(shortId) },
      target.name,
    );
  const offer = { board, task, policy, push, result: request.result ?? null };
  const message = isCollected ? collected.message : await admit(context, work, offer);
  if (!request.allowSecret) await assertNoneIncluded(repository, () => pathsEverWritten(git, [commit, `^${base}`]));
  const touched = await touchedBy(git, policy, base, commit);
  // A bad policy would stop every later landing, including the one that mends it.
  if (touched.policyFile) await policyAt(git, { commit, name: workspace.fingerprint.branch ?? 'HEAD' });
  const isForHost = push && isDispatched(board, task);
  const final = isForHost ? await rewriteCommits(withoutHooks(repository), base, commit, inertMessage) : commit;
  workspace.fingerprint.head = final;
  const carry = await carryCommit(context, { ...head, commit: final }, target, request);
  const pushed = push ? await pushForPullRequest(context, board, task, workspace.fingerprint, target, request) : null;
  return {
    begun: board,
    workspace,
    policy,
    touched,
    carry,
    commit: final,
    base,
    tip: target.commit,
    target: target.branch,
    pushed,
    ...(message && { message }),
    ...(ground.on && { on: ground.on }),
  };
}

/** Wraps a commit as carried work, after checking all that pushing it would publish. */
export async function carryCommit(
  context: Context,
  pinned: { commit: string; tree: string },
  target: Target,
  request: { allowSecret?: boolean },
): Promise<Carry> {
  const { home } = target;
  const { git } = context.repository;
  const work = await snapshotCommit(git, pinned, context.now());
  await checkWork(context, { git, work, home, target: target.commit }, request);
  return { commit: work.commit, shared: home !== null };
}

function assertCommitted({ name }: Task, { fingerprint, changes, problem }: Workspace): void {
  if (!fingerprint.dirty && fingerprint.head) return;
  const paths = changes.map(({ path }) => path);
  const what = problem ?? (paths.length > 0 ? `these are not committed: ${listOf(paths)}` : 'there is no commit yet');
  throw refused('uncommitted-changes', `cannot submit '${name}': ${what}`, {
    data: { task: name, paths },
    hint: 'commit them, remove them or have git ignore them; a pass on the same content still counts after the commit',
  });
}

async function requireOwnBase(
  { repository, warn }: Context,
  { name }: Task,
  change: Change,
  target: Target,
): Promise<string> {
  const base = await baseOf(repository.git, change, target);
  if (!base) {
    throw refused(
      'unrelated-history',
      `cannot submit '${name}': HEAD shares no history with '${target.name}' in this clone`,
      {
        hint: "in a shallow clone, run 'git fetch --unshallow'",
      },
    );
  }
  const unlanded = change.underlying.filter(({ fate }) => fate !== 'landed');
  const others = listOf([...new Set(unlanded.map(({ task }) => `'${task.name}'`))]);
  if (change.entangled) {
    throw refused('entangled-commits', `cannot submit '${name}': its commits lie on both sides of those of ${others}`, {
      hint: `cherry-pick its own commits onto a new branch from ${target.name}`,
    });
  }
  if (unlanded.length > 0)
    warn(
      `'${name}' is built on ${others}, and cannot land without that; to part them, run: ${rebaseLine(change, target.name)}`,
    );
  if (base === change.commit) warn(`'${name}' adds no commit to ${target.name}, so landing it will only finish it`);
  return base;
}
