import { findTask } from '../actions/find-task.js';
import { claimStatement } from '../actions/ownership/claim.js';
import { type ReopenRequest, reopenStatement } from '../actions/ownership/reopen.js';
import { taskReply } from '../actions/task-write.js';
import { addStatement, unusedName } from '../actions/tasks/add.js';
import { refused } from '../errors.js';
import { gateOf, touchedBy } from '../gate/gate.js';
import type { RevertReply } from '../generated/types.js';
import { committerSettings, writeCommit } from '../git/merge.js';
import { swapRefs } from '../git/refs.js';
import { requireCommit } from '../git/revisions.js';
import type { Context } from '../ledger/context.js';
import { type DecisionInput, transact } from '../ledger/transaction.js';
import { workRef } from '../ledger/work-refs.js';
import { annotate } from '../model/annotation.js';
import type { Board } from '../model/board.js';
import { landingOf } from '../model/stage.js';
import type { Entry, Submission, Task } from '../model/state.js';
import { policyAt } from '../project/policy.js';
import { fetchTarget, requireTarget } from '../project/target.js';
import { taskNameOf } from '../views/entries.js';
import { toTaskView } from '../views/task-view.js';
import { lines, oneLine, shortId } from '../views/text.js';
import { portableText } from '../workspace/portable.js';
import { submitStatement } from './statements.js';
import { carryCommit } from './submit.js';

/**
 * Reopens a landed task, and submits the undoing of its change as a task of its own. The reopened task waits for that one,
 * so its next worker starts from a target without the change.
 */
export async function revert(context: Context, request: ReopenRequest): Promise<RevertReply> {
  const { repository } = context;
  const { git } = repository;
  const prepare = async ({ board }: DecisionInput) => {
    const { name, definition, submission } = landedTask(board, request.task);
    const target = await (request.offline ? requireTarget(repository) : fetchTarget(context, { work: true }));
    const { landing } = submission;
    if (landing && !landing.before) assertOwnLanding(context, board, name, landing.commit);
    // Where a person or a host did the merging, the commit may hold more than this task, or only part of it.
    const [before, after] = landing?.before ? [landing.before, landing.commit] : [submission.base, submission.commit];
    const [{ tree }, { user }, policy] = await Promise.all([
      requireCommit(git, before),
      committerSettings(git),
      policyAt(git, target),
      requireCommit(git, after),
    ]);
    const title = `Revert "${oneLine(definition.title, 200)}"`;
    const commit = await writeCommit(git, {
      tree,
      parents: [after],
      message: `${title}\n`,
      author: user,
      committer: user,
    });
    const reason = request.reason && portableText(repository, context.home, request.reason);
    const result = lines(
      `This undoes '${name}', which landed as ${shortId(landing?.commit ?? after)}.`,
      reason && `\n${reason}`,
    );
    return {
      title,
      tree,
      policy,
      undoes: submission.id,
      pinned: { commit, base: after, tip: target.commit, target: target.branch, result, pushed: null },
      touched: await touchedBy(git, policy, after, commit),
      carry: await carryCommit(context, { commit, tree }, target, { allowSecret: true }),
    };
  };
  const written = await transact(context, {
    verb: 'reopen --revert',
    request,
    ownership: true,
    prepare,
    decide: async ({ board, time }, { title, tree, policy, undoes, pinned, touched, carry }) => {
      const task = landedTask(board, request.task, undoes);
      const workspace = {
        fingerprint: { head: pinned.commit, branch: null, content: tree, dirty: false },
        changes: [],
        problem: null,
      };
      await swapRefs(git, { ref: workRef(carry), from: null, to: carry.commit });
      return [
        addStatement(board, unusedName(board, `revert-${task.name.slice(0, 80)}`), {
          title,
          body: pinned.result,
          priority: 0,
        }),
        ([uid = ''], next) => claimStatement(next.requireTask(uid), time, null),
        ([uid = ''], next) => {
          const undoing = next.requireTask(uid);
          const submission = { ...pinned, byAgent: context.isAgent, gate: gateOf(next, [undoing], policy, touched) };
          return submitStatement({ board: next, time }, undoing, { submission, workspace, carry, context: {} });
        },
        ([uid = '']) => ({
          type: 'edit',
          subject: task.uid,
          preconditions: { revision: task.revision.id },
          body: {
            definition: { ...task.definition, after: [...task.definition.after, uid] },
            reason: 'It waits for its revert',
          },
        }),
        ([uid = '']) => ({ ...reopenStatement(task, request), ...annotate({ revert: { task: uid } }) }),
      ];
    },
  });
  const undoing = written.board.requireTask((written.entries[0] as Entry).id);
  return { ...taskReply(context, written), revert: toTaskView(written.board, undoing, context.now()) };
}

/** A task that was finished because the target had its change already may only have repeated another's. */
function assertOwnLanding({ warn }: Context, board: Board, name: string, commit: string): void {
  const bringer = board.entriesBy('landed', commit).find(({ annotations }) => annotations?.landing?.before);
  const other = bringer && taskNameOf(board, bringer);
  if (other) {
    throw refused('not-landed', `cannot revert '${name}': it added nothing to what '${other}' had landed`, {
      data: { task: name },
      hint: `revert '${other}', or reopen '${name}' without --revert`,
    });
  }
  warn(`the target had the change of '${name}' before 'land' came to it; this undoes all of it, whoever brought it`);
}

function landedTask(board: Board, name: string, submission?: string): Task & { submission: Submission } {
  const task = findTask(board, name);
  const landing = landingOf(task);
  if (landing && (submission ?? landing.submission) === landing.submission)
    return task as Task & { submission: Submission };
  throw refused('not-landed', `cannot revert '${task.name}': it has not landed`, {
    data: { task: task.name },
    hint: `run 'git handoff show ${task.name}'`,
  });
}
