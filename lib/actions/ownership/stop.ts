import { type HandoffError, invalid, refused } from '../../errors.js';
import type { StopReply } from '../../generated/types.js';
import type { WriteOptions } from '../../ledger/admission.js';
import type { Step } from '../../ledger/compose.js';
import type { Context } from '../../ledger/context.js';
import { type DecisionInput, transact } from '../../ledger/transaction.js';
import { annotate } from '../../model/annotation.js';
import { dispatchTerms, isDispatched, isWorkersClaim, workIn } from '../../model/attempts.js';
import { makerOf } from '../../model/authorship.js';
import type { Board } from '../../model/board.js';
import { tasksAbove, tasksBelow } from '../../model/goals.js';
import { holds } from '../../model/holder.js';
import { wrongState } from '../../model/rules/claims.js';
import { landingOf, liveSubmission, stageOf, submittedTasks } from '../../model/stage.js';
import { type Entry, hasEnded, type Task } from '../../model/state.js';
import { findTask } from '../find-task.js';
import { lifecycle, requireText } from '../task-write.js';
import { claimStatement } from './claim.js';

export interface StopRequest extends WriteOptions {
  tasks?: string[];
  /** In place of `tasks`: all that a run works on, checks, has an agent review, or is about to land, on any machine. */
  all?: boolean;
  /** Why, for the record and for the next worker. */
  reason?: string;
}

const STOPPED = annotate({ stopped: {} });

/** Thrown by a decision that finds nothing to stop, since an operation cannot be empty. */
const NOTHING = Symbol('nothing to stop');

/**
 * Takes the tasks over and blocks them, in one operation. A run that sees this ends their agents and saves their work. A task
 * that has just landed does not keep the others from being stopped. What runs are doing below a task is stopped with it.
 */
export async function stop(context: Context, request: StopRequest): Promise<StopReply> {
  const { tasks: names = [], all = false } = request;
  if (all === names.length > 0)
    throw invalid(
      'usage',
      all ? "give task names or '--all', but not both" : "name the tasks to stop, or give '--all'",
    );
  if (context.isSandboxed || context.repository.git.env.GIT_HANDOFF_RUN)
    throw refused('not-served', "'stop' is not available to a program that 'run' has started", {
      hint: "to give up your own task, run 'git handoff block'",
    });
  const why = request.reason === undefined ? '' : `: ${requireText('reason', request.reason)}`;
  const reason = `Stopped by ${context.agent}${why}`;
  let passedOver: Task[] = [];
  const written = await transact(context, {
    verb: 'stop',
    request,
    ownership: true,
    decide: (input) => {
      const { board } = input;
      const chosen = all ? underWay(board) : withParts(board, names);
      passedOver = chosen.filter((task) => hasEnded(task) || task.block);
      const steps = chosen
        .filter((task) => !passedOver.includes(task))
        .flatMap((task) => stopSteps(input, task, reason));
      if (steps.length > 0) return steps;
      const ended = passedOver.find(hasEnded);
      throw ended ? tooLate(ended) : NOTHING;
    },
  }).catch((error: unknown) => {
    if (error !== NOTHING) throw error;
  });
  for (const task of passedOver)
    context.warn(hasEnded(task) ? tooLate(task).message : `'${task.name}' is blocked already`);
  if (!written) return { stopped: [], parts: [], receipt: null };
  const uids = written.entries.flatMap((entry) => (entry.type === 'block' ? entry.subject : []));
  const stopped = written.board.tasks(uids);
  const parts = stopped.filter((task) => tasksAbove(written.board, task).some(({ uid }) => uids.includes(uid)));
  return { stopped: stopped.map(({ name }) => name), parts: parts.map(({ name }) => name), receipt: written.receipt };
}

/** A blocked task keeps its open parts from starting, but not those that have begun. */
function withParts(board: Board, names: string[]): Task[] {
  const named = names.map((name) => findTask(board, name));
  const below = named.flatMap((task) => tasksBelow(board, task));
  const moving = new Set(below.length > 0 ? underWay(board).map(({ uid }) => uid) : []);
  const parts = below.filter((task) => moving.has(task.uid) || awaitsNextWorker(board, task));
  return board.tasks(new Set([...named, ...parts].map(({ uid }) => uid)));
}

/** Whether a run's work on the task was sent back or handed back, so that a run would go on with it. */
function awaitsNextWorker(board: Board, task: Task): boolean {
  const { state, handoff } = task;
  if (state !== 'waiting' || !handoff || liveSubmission(task)) return false;
  const claim = board.effectiveHistory(task.uid).findLast(isWorkersClaim);
  return claim?.annotations?.dispatched !== undefined && workIn(board.entry(handoff.id) as Entry) !== undefined;
}

/** Claims that were made by hand are left alone, and so is work that only waits for a person's verdict. */
function underWay(board: Board): Task[] {
  const claimed = [...board.queue('claimed')].filter((task) => isDispatched(board, task));
  const movesByItself = (task: Task): boolean =>
    stageOf(task) !== 'review' || dispatchTerms(board.effectiveHistory(task.uid)).review === true;
  return [
    ...board.tasks(claimed.map(({ uid }) => uid)),
    ...submittedTasks(board).filter((task) => makerOf(board, task) === 'run' && movesByItself(task)),
  ];
}

function stopSteps({ board, caller, time }: DecisionInput, task: Task, reason: string): Step[] {
  const { uid: subject, ownership, handoff } = task;
  const block: Step = (_, next) => {
    const now = next.requireTask(subject);
    const preconditions = now.claim ? { claim: now.claim.id } : { ownership: now.ownership };
    return {
      type: 'block',
      subject,
      preconditions,
      body: { reason, spec: task.definition.spec, human: false },
      ...STOPPED,
    };
  };
  if (task.state === 'waiting' && handoff) {
    // The next worker finds files that were not carried only through the handoff, so it must not be closed.
    if (handoff.origin !== 'delegate' && !workIn(board.entry(handoff.id) as Entry)) throw wrongState(task, 'stop');
    const preconditions = { ownership, handoff: handoff.id };
    return [{ type: 'close', subject, preconditions, body: lifecycle(task, { reason }) }, block];
  }
  if (!task.claim || holds(caller, task)) return [block];
  return [{ ...claimStatement(task, time, task.branch, { takeover: true, reason }), ...STOPPED }, block];
}

function tooLate(task: Task): HandoffError {
  const hasLanded = landingOf(task) !== null;
  return refused(
    'task-ended',
    `cannot stop '${task.name}': it ${hasLanded ? 'has already landed' : `is ${task.state}`}`,
    {
      data: { task: task.name, state: task.state },
      hint: hasLanded ? `to undo it, run 'git handoff reopen ${task.name} --revert'` : undefined,
    },
  );
}
