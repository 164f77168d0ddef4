import type { Carry, HandoffContext, HandoffView, YieldReply, YieldStatement } from '../../generated/types.js';
import { swapRefs } from '../../git/refs.js';
import { assertWorkerName } from '../../ledger/admission.js';
import { orWarn } from '../../ledger/aftermath.js';
import type { Step } from '../../ledger/compose.js';
import type { Context } from '../../ledger/context.js';
import { homeOf } from '../../ledger/sync/home.js';
import { type DecisionInput, transact } from '../../ledger/transaction.js';
import { workRef } from '../../ledger/work-refs.js';
import type { Board } from '../../model/board.js';
import { holds } from '../../model/holder.js';
import type { Claim, HandoffEntry, Task } from '../../model/state.js';
import { startLine } from '../../views/start-line.js';
import type { Workspace } from '../../workspace/fingerprint.js';
import { observe } from '../../workspace/observe.js';
import { findTask, heldIfAny, nothingHeld, waitingIfMeant } from '../find-task.js';
import { claimStatement } from '../ownership/claim.js';
import { asHolder, type HolderRequest, lifecycle, taskReply } from '../task-write.js';
import { addStatement } from '../tasks/add.js';
import { titleFrom } from '../tasks/definition.js';
import { buildHandoff } from './build.js';
import { describeWork, packWork, warnOfWhatStays } from './carry.js';
import { type ContextFields, checkContext } from './context.js';
import { redirectStatement } from './redirect.js';

export interface YieldRequest extends HolderRequest, ContextFields {
  /** The only agent that may resume it. */
  to?: string;
  /** Take unpushed commits and uncommitted files along, for `resume --apply`. */
  carry?: boolean;
}

interface Prepared {
  workspace: Workspace;
  carry?: Carry;
}

/** Ends the caller's claim and leaves a handoff, in one commit. With no task, a goal creates one. */
export async function yieldTask(context: Context, request: YieldRequest = {}): Promise<YieldReply> {
  const semantic = checkContext(request);
  if (request.to !== undefined) assertWorkerName('the receiver (--to)', request.to);

  let observed: Workspace | undefined;
  const written = await transact<Prepared>(context, {
    verb: 'yield',
    request,
    ownership: true,
    prepare: async ({ snapshot }) => {
      observed = await observe(context);
      return {
        workspace: observed,
        carry: request.carry ? await packWork(context, snapshot, observed, request) : undefined,
      };
    },
    decide: async (input, prepared) => {
      const decided = stepsFor(input, request, semantic, prepared);
      // The work's ref is made before the envelope, so that no envelope names work that `git gc` could remove.
      const { carry } = prepared;
      if (carry) await swapRefs(context.repository.git, { ref: workRef(carry), from: null, to: carry.commit });
      return decided;
    },
  });
  const reply = taskReply(context, written);
  const handoff = reply.task.handoff as HandoffView;
  const home = homeOf(context.repository);
  const { carry } = (written.board.entry(handoff.id) as HandoffEntry).body.handoff;
  const carried = await orWarn(context, 'the task is handed off, but its work could not be listed', async () => {
    if (home && observed && !carry) await warnOfWhatStays(context, home, observed);
    return carry && describeWork(context, carry, home);
  });
  return { ...reply, handoff, start: startLine(reply.task.id, handoff.to), carried: carried ?? null };
}

function stepsFor(
  input: DecisionInput,
  request: YieldRequest,
  context: HandoffContext,
  { workspace, carry }: Prepared,
): Step[] {
  const { board, caller, time } = input;
  const handOff = (at: Board, task: Task): YieldStatement => {
    const handoff = buildHandoff(at, task, {
      to: request.to ?? null,
      worktree: caller.worktree,
      workspace,
      context,
      time,
    });
    return {
      type: 'yield',
      subject: task.uid,
      preconditions: { claim: (task.claim as Claim).id },
      body: { ...lifecycle(task, request), handoff: { ...handoff, ...(carry && { carry }) } },
    };
  };
  const named =
    request.task === undefined ? heldIfAny(board, caller, request.generation) : findTask(board, request.task);
  const namesOnlyAReceiver = request.to !== undefined && !carry && Object.keys(context).length === 0;
  const sent = namesOnlyAReceiver ? (named ?? waitingIfMeant(board, caller)) : undefined;
  if (sent?.state === 'waiting' && sent.handoff?.from === caller.agent && sent.handoff.to !== request.to)
    return [redirectStatement(sent, request)];
  if (named && (request.task !== undefined || holds(caller, named) || !context.goal))
    return [handOff(board, asHolder(input, 'yield', request).task)];
  if (!context.goal?.trim()) {
    const hint = "name the task, or add '--goal TEXT' to create one for this work";
    throw nothingHeld(board, caller, 'holds no task here', hint);
  }
  return [
    addStatement(board, undefined, { title: titleFrom(context.goal) }),
    ([uid = ''], next) => claimStatement(next.requireTask(uid), time, workspace.fingerprint.branch),
    ([uid = ''], next) => handOff(next, next.requireTask(uid)),
  ];
}
