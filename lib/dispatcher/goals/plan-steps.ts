// The statements that store a planner's reply. They are one operation, so the ledger has all of a plan or none.

import { acceptanceStatement } from '../../actions/tasks/acceptance.js';
import { addStatement, unusedName } from '../../actions/tasks/add.js';
import { titleFrom } from '../../actions/tasks/definition.js';
import { endProposal, holdFollowers, isProposed } from '../../actions/tasks/proposal.js';
import type { Definition, GoalPlan, UsageAnnotation } from '../../generated/types.js';
import type { Proposal, Step } from '../../ledger/compose.js';
import type { Context } from '../../ledger/context.js';
import { asProposed } from '../../ledger/proposing.js';
import { annotate } from '../../model/annotation.js';
import type { Board } from '../../model/board.js';
import { isStranded, tasksAbove } from '../../model/goals.js';
import type { Task } from '../../model/state.js';
import { nameFromTitle } from '../../model/task-name.js';
import { portableText } from '../../workspace/portable.js';
import { usageStatement } from '../cost/usage-record.js';
import { orderedTasks } from './check-plan.js';
import type { PlannerReply } from './draft.js';

export interface Planning {
  /** The user's words: the goal, or what to revise. */
  text: string;
  /** The name that the user chose for a new goal. */
  id: string | undefined;
  /** The proposed goal that is revised. */
  goal: Task | undefined;
  reply: PlannerReply & { agent: string };
  usage: UsageAnnotation[];
  time: string;
}

/** Leaves room for the suffix that tells it from a name that is taken. */
const NAME_LENGTH = 90;

/** The goal's own statements come first, so the operation's first envelope names it. */
export function planSteps(context: Context, board: Board, planning: Planning): Step[] {
  const { text, goal, reply, usage, time } = planning;
  const plan = 'plan' in reply ? reply.plan : undefined;
  const uidOf = (ids: string[]): string => goal?.uid ?? (ids[0] as string);
  const note =
    (words: string): Step =>
    (ids) => ({ type: 'note', subject: uidOf(ids), preconditions: {}, body: { text: words } });
  const fields = plan ? { title: plan.title, body: plan.context ?? '' } : undefined;
  const name = goal?.name ?? planning.id ?? goalName(board, text, plan);

  const steps: Step[] = [];
  if (!goal) {
    const add = addStatement(board, name, fields ?? { title: titleFrom(text.replace(/^\s*#+ /, '')) });
    steps.push(asProposed({ ...add, ...annotate({ goal: { acceptance: [] } }) }, reply.agent, time));
  } else if (fields) steps.push(editStatement(goal, fields));
  steps.push(note(`${goal ? 'Revise the plan' : 'Asked for'}: ${text}`));
  if ('question' in reply) steps.push(note(`${reply.agent} asks: ${reply.question}`));
  for (const each of usage) steps.push((ids) => usageStatement(uidOf(ids), each));
  if (!plan) return steps;

  const acceptance = plan.acceptance.map((item) => portableText(context.repository, context.home, item));
  steps.push((ids) => acceptanceStatement(uidOf(ids), acceptance));

  const earlier = new Map(
    board
      .tasks(goal?.children ?? [])
      .filter(isProposed)
      .map((task) => [task.name, task]),
  );
  const stepOf = new Map<string, number>();
  for (const { id, title, body = '', after = [] } of orderedTasks(plan, mayWaitFor(board, goal))) {
    const kept = earlier.get(id);
    stepOf.set(id, steps.length);
    steps.push((ids, next) => {
      const resolve = (other: string): string =>
        (stepOf.has(other)
          ? (earlier.get(other)?.uid ?? ids[stepOf.get(other) as number])
          : board.uidNamed(other)) as string;
      const own = { title, body, after: [...new Set(after.map(resolve))], parent: uidOf(ids) };
      if (kept) return editStatement(kept, own);
      const free = next.uidNamed(id) ? unusedName(next, `${name}-${id}`.slice(0, NAME_LENGTH)) : id;
      return asProposed(addStatement(next, free, own), reply.agent, time);
    });
  }
  const leftOut = [...earlier.values()].filter((each) => !stepOf.has(each.name));
  // A task that was never accepted is no part of the goal's story, so it leaves the goal.
  for (const task of leftOut)
    steps.push(
      editStatement(task, { parent: null }),
      endProposal('abandon', task, `Left out of the revised plan '${name}'`),
    );
  return [...steps, ...holdFollowers(board, leftOut)];
}

/** A task of the plan cannot wait for its own goal, for a task of the earlier plan that this one leaves out, or for one that will never run. */
export function mayWaitFor(board: Board, goal: Task | undefined): (name: string) => boolean {
  const barred = goal ? [goal, ...tasksAbove(board, goal), ...board.tasks(goal.children).filter(isProposed)] : [];
  return (name) => {
    const uid = board.uidNamed(name);
    return uid !== undefined && !barred.some((task) => task.uid === uid) && !isStranded(board, board.requireTask(uid));
  };
}

/** A few of the user's own words. It leaves the plan's ids to its tasks. */
export function goalName(board: Board, text: string, plan?: GoalPlan): string {
  const stem = nameFromTitle(titleFrom(text)) ?? 'goal';
  const name = unusedName(board, stem);
  return plan?.tasks.some(({ id }) => id === name) ? unusedName(board, `${stem}-goal`) : name;
}

function editStatement({ uid, revision, definition }: Task, fields: Partial<Definition>): Proposal {
  return {
    type: 'edit',
    subject: uid,
    preconditions: { revision: revision.id },
    body: { definition: { ...definition, ...fields }, reason: 'The plan was revised' },
  };
}
