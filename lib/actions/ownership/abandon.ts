import type { TaskWriteReply } from '../../generated/types.js';
import type { Step } from '../../ledger/compose.js';
import type { Context } from '../../ledger/context.js';
import { type DecisionInput, transact } from '../../ledger/transaction.js';
import { holdsForRun, isUnderRun } from '../../ledger/under-run.js';
import { landingOf } from '../../model/stage.js';
import { type Entry, hasEnded, type Task } from '../../model/state.js';
import { findDropped } from '../../project/dropped-landings.js';
import { fetchTarget } from '../../project/target.js';
import { listOf, oneLine } from '../../views/text.js';
import { findHeld } from '../find-task.js';
import { type HolderRequest, holderOrAnyone, requireText, taskReply, writtenTask } from '../task-write.js';
import { askPersonSteps } from './ask-person.js';
import { finishGoals } from './finish-goals.js';
import { reopenStatement } from './reopen.js';

export interface AbandonRequest extends HolderRequest {
  reason: string;
}

const QUOTED_REASON_LENGTH = 2000;

/**
 * Ends a task unfinished. While it is claimed, only its holder may. That lets its dependents start, so an agent under
 * `run` only asks for it: the task is then blocked until a person has decided.
 */
export async function abandon(context: Context, request: AbandonRequest): Promise<TaskWriteReply> {
  const reason = requireText('reason', request.reason);
  const written = await transact(context, {
    verb: 'abandon',
    request,
    ownership: true,
    decide: async (input): Promise<Step[]> => {
      const task = findHeld(input.board, input.caller, request);
      const preconditions = holderOrAnyone(input, task, 'abandon', request);
      const statement = { type: 'abandon' as const, subject: task.uid, body: { reason, spec: task.definition.spec } };
      const mustAsk = needsPerson(context, input, task);
      if (mustAsk && !hasEnded(task)) return askPersonSteps(task, questionAbout(task, context.agent, reason));
      if (mustAsk || !(await wasDropped(context, input, task))) return [{ ...statement, preconditions }];
      return [reopenStatement(task, { reason }), ([ownership]) => ({ ...statement, preconditions: { ownership } })];
    },
  });
  await finishGoals(context, written.board, request);
  const task = writtenTask(written);
  const family = new Set(task.state === 'abandoned' ? task.children : []);
  for (const uid of family) for (const child of written.board.requireTask(uid).children) family.add(child);
  const left = written.board.tasks(family).flatMap((part) => (hasEnded(part) ? [] : part.name));
  if (left.length > 0)
    context.warn(
      `these parts of it are no longer offered, and stay until each is abandoned or given another parent: ${listOf(left, 50)}`,
    );
  return taskReply(context, written);
}

/** An agent under `run` may withdraw only a task that it has added itself, and that nobody has taken up. */
function needsPerson(context: Context, { board, caller }: DecisionInput, task: Task): boolean {
  const { author } = board.entry(task.uid) as Entry;
  const isOwnIdea = author.agent === caller.agent && author.worktree === caller.worktree && task.generation === 0;
  return (isUnderRun(context, board, caller) || holdsForRun(board, caller, task)) && !isOwnIdea;
}

function questionAbout({ name }: Task, agent: string, reason: string): string {
  const choice = `Answer to have it worked on, or agree with 'git handoff abandon ${name} --reason TEXT'.`;
  return `${agent} wants to abandon it: ${oneLine(reason, QUOTED_REASON_LENGTH)}\n${choice}`;
}

/** A landed task can be abandoned only once a force-push has taken its change off the target. */
async function wasDropped(context: Context, { board }: DecisionInput, task: Task): Promise<boolean> {
  if (!landingOf(task)) return false;
  const dropped = await findDropped(context.repository.git, board, await fetchTarget(context), { isFetched: true });
  return dropped.some(({ uid }) => uid === task.uid);
}
