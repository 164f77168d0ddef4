import { refused } from '../../errors.js';
import type { HandoffView, YieldReply, YieldStatement } from '../../generated/types.js';
import { assertLabel } from '../../ledger/admission.js';
import type { Step } from '../../ledger/compose.js';
import type { Context } from '../../ledger/context.js';
import { type Scene, transact } from '../../ledger/transaction.js';
import type { Board } from '../../model/board.js';
import { holds } from '../../model/holder.js';
import type { Claim, Task } from '../../model/state.js';
import { startLine } from '../../views/start-line.js';
import type { Workspace } from '../../workspace/fingerprint.js';
import { observe } from '../evidence/observe.js';
import { findTask, heldIfAny, waitingIfAny } from '../find-task.js';
import { claimStatement } from '../ownership/claim.js';
import { asHolder, type HolderRequest, lifecycle, taskReply } from '../task-write.js';
import { addStatement } from '../tasks/add.js';
import { titleFrom } from '../tasks/definition.js';
import { buildHandoff } from './build.js';
import { type ContextFields, checkContext } from './context.js';
import { redirectStatement } from './redirect.js';

export interface YieldRequest extends HolderRequest, ContextFields {
  /** The only agent that may resume it. */
  to?: string;
}

/** Ends the caller's claim and leaves a handoff, in one commit. With no task, a goal creates one. */
export async function yieldTask(context: Context, request: YieldRequest = {}): Promise<YieldReply> {
  const semantic = checkContext(request);
  if (request.to !== undefined) assertLabel('the receiver (--to)', request.to);

  const decide = (scene: Scene, workspace: Workspace): Step[] => {
    const { board, caller, time } = scene;
    const handOff = (at: Board, task: Task): YieldStatement => {
      const handoff = buildHandoff(at, task, {
        to: request.to ?? null,
        worktree: caller.worktree,
        workspace,
        context: semantic,
        time,
      });
      return {
        type: 'yield',
        subject: task.uid,
        preconditions: { claim: (task.claim as Claim).id },
        body: { ...lifecycle(task, request), handoff },
      };
    };
    const named =
      request.task === undefined ? heldIfAny(board, caller, request.generation) : findTask(board, request.task);
    const sent = named ?? (semantic.goal ? undefined : waitingIfAny(board, caller));
    const onlyRedirects = request.to !== undefined && Object.keys(semantic).length === 0;
    if (
      onlyRedirects &&
      sent?.state === 'waiting' &&
      sent.handoff?.from === caller.agent &&
      sent.handoff.to !== request.to
    ) {
      return [redirectStatement(sent, request)];
    }
    if (named && (request.task !== undefined || holds(caller, named) || !semantic.goal))
      return [handOff(board, asHolder(scene, 'yield', request).task)];
    if (!semantic.goal?.trim()) {
      throw refused('nothing-held', `'${caller.agent}' holds no task here`, {
        hint: "name the task, or add '--goal TEXT' to create one for this work",
      });
    }
    return [
      addStatement(board, undefined, { title: titleFrom(semantic.goal) }),
      ([uid = ''], next) => claimStatement(next.task(uid) as Task, time, workspace.fingerprint.branch),
      ([uid = ''], next) => handOff(next, next.task(uid) as Task),
    ];
  };

  const written = await transact(context, {
    verb: 'yield',
    request,
    ownership: true,
    prepare: () => observe(context),
    decide,
  });
  const reply = taskReply(context, written);
  const handoff = reply.task.handoff as HandoffView;
  return { ...reply, handoff, start: startLine(reply.task.id, handoff.to) };
}
