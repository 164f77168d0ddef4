import type { DoneReply } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { transact } from '../../ledger/transaction.js';
import { assertBytesWithin, LIMITS } from '../../limits.js';
import { isGoal } from '../../model/goals.js';
import { unblockedBy } from '../../model/graph.js';
import { shortfall } from '../../model/rules/evidence.js';
import { assertNothingUnfinished } from '../../model/rules/ownership.js';
import type { Task } from '../../model/state.js';
import { mustLand, readProject } from '../../project/project.js';
import { labelOf } from '../../views/entries.js';
import { toLink } from '../../views/task-view.js';
import { oneLine } from '../../views/text.js';
import { boundedChanges } from '../../workspace/fingerprint.js';
import { observe } from '../../workspace/observe.js';
import { requireEvidence } from '../evidence/changed-files.js';
import { asHolder, type HolderRequest, lifecycle, taskReply, writtenTask } from '../task-write.js';
import { assertNoRequirementSetAside } from './edit-conflicts.js';
import { finishGoals } from './finish-goals.js';
import { assertWordsSeen, showMissedWords } from './heed-words.js';
import { changesOfTask } from './own-changes.js';
import { assertNothingLeft } from './own-gate.js';

export interface DoneRequest extends HolderRequest {
  /** What came of it, for the record and for the parent task. */
  result?: string;
}

/** Finishes a task on the evidence that its holder has captured. It never runs a command. */
export async function done(context: Context, request: DoneRequest = {}): Promise<DoneReply> {
  assertBytesWithin('result', request.result ?? '', LIMITS.text);
  const written = await transact(context, {
    verb: 'done',
    request,
    ownership: true,
    prepareEarly: () => Promise.all([observe(context), readProject(context)]),
    decide: async (input, [workspace, project]) => {
      const { task, claim } = asHolder(input, 'finish', request);
      const { fingerprint } = workspace;
      assertNothingUnfinished(input.board, task);
      assertNoRequirementSetAside(input.board, task);
      assertWordsSeen(input.board, task, 'finish');
      const own = await changesOfTask(context, input.board, task, workspace, project.target);
      const assertGate = (): Promise<void> => assertNothingLeft(context, project, input.board, task, fingerprint, own);
      const isGated = mustLand(project, input.board, task);
      // A task that must land is told to `submit` first, rather than asked for evidence that `done` would still refuse.
      if (isGated) await assertGate();
      const evidence = await requireEvidence(context, task, workspace);
      if (!isGated) await assertGate();
      warnOfWeakEvidence(context, task, evidence, fingerprint.content);
      const body = {
        ...lifecycle(task, request),
        result: request.result || null,
        fingerprint,
        changes: boundedChanges({ ...workspace, changes: own.recorded }),
      };
      return [
        {
          type: 'done',
          subject: task.uid,
          preconditions: { claim: claim.id, revision: task.revision.id, evidence },
          body,
        },
      ];
    },
  });
  await finishGoals(context, written.board, request);
  const unblocked = unblockedBy(written.board, writtenTask(written)).filter((task) => !isGoal(task));
  showMissedWords(context, written);
  return { ...taskReply(context, written), unblocked: unblocked.map(toLink) };
}

/** A task that requires nothing is finished on any capture. This warns if that capture failed or is stale. */
function warnOfWeakEvidence(context: Context, task: Task, evidence: string[], content: string | null): void {
  for (const { envelope, observation } of task.observations) {
    const why = evidence.includes(envelope) && shortfall(observation, content);
    if (why)
      context.warn(
        `'${task.name}' requires no command, but its latest capture is no pass for these files (${why}): ${oneLine(labelOf(observation), 80)}`,
      );
  }
}
