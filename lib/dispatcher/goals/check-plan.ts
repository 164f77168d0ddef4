// What a plan's schema cannot say of it. Pure.
import { invalid } from '../../errors.js';
import type { GoalPlan, GoalPlanTask } from '../../generated/types.js';

const PLAN_FIELDS = ['title', 'context', 'acceptance', 'tasks'];
const TASK_FIELDS = ['id', 'title', 'body', 'after'];

/** The tasks in an order in which each follows those that it waits for. `exists` says which other names may be waited for. */
export function orderedTasks({ tasks }: GoalPlan, exists: (name: string) => boolean): GoalPlanTask[] {
  const byId = new Map<string, GoalPlanTask>();
  for (const task of tasks) {
    if (byId.has(task.id)) throw invalid('invalid-field', `the plan has two tasks with the id '${task.id}'`);
    byId.set(task.id, task);
    // A dependency under another name, such as 'depends_on', would otherwise be lost.
    if (Object.entries(task).some((entry) => isOtherDependency(entry, task.after ?? [])))
      throw invalid('invalid-field', `the plan's task '${task.id}' must list its dependencies in 'after'`);
    if (!task.body && Object.keys(task).some((field) => /^(desc|detail|instruction|prompt)/i.test(field)))
      throw invalid('invalid-field', `the plan's task '${task.id}' must have its instructions in 'body'`);
  }
  const ordered = new Set<GoalPlanTask>();
  const visit = (task: GoalPlanTask, path: string[]): void => {
    if (ordered.has(task)) return;
    if (path.includes(task.id)) {
      const cycle = [...path.slice(path.indexOf(task.id)), task.id];
      throw invalid('cycle', `the plan has a cycle of tasks that wait for each other: ${cycle.join(' -> ')}`);
    }
    for (const id of task.after ?? []) {
      const earlier = byId.get(id);
      if (earlier) visit(earlier, [...path, task.id]);
      else if (!exists(id))
        throw invalid(
          'task-not-found',
          `the plan's task '${task.id}' is after '${id}', which is no task that it can wait for`,
        );
    }
    ordered.add(task);
  };
  for (const task of tasks) visit(task, []);
  return [...ordered];
}

/** Names the plan's tasks that have the title of one in `open`. Undefined if there is none. */
export function repeatsIn({ tasks }: GoalPlan, open: { name: string; title: string }[]): string | undefined {
  const wordsOf = (title: string): string =>
    title
      .toLowerCase()
      .replace(/[\s.]+/g, ' ')
      .trim();
  const names = new Map(open.map(({ name, title }) => [wordsOf(title), name]));
  const repeats = tasks.flatMap(({ id, title }) => {
    const name = names.get(wordsOf(title));
    return name ? `the plan's task '${id}' has the same title as '${name}', which exists already` : [];
  });
  return repeats.length > 0 ? repeats.join('; ') : undefined;
}

/** The fields that are not stored. A plan brings no commands, so `require` is among them. */
export function ignoredFields(plan: GoalPlan): string[] {
  return [...new Set([...othersIn(plan, PLAN_FIELDS), ...plan.tasks.flatMap((task) => othersIn(task, TASK_FIELDS))])];
}

function isOtherDependency([field, value]: [string, unknown], after: string[]): boolean {
  const isUnlisted = (name: unknown): boolean => Boolean(name) && !after.includes(name as string);
  return (
    /dep|need|block|before|prereq/i.test(field) &&
    (typeof value === 'string' || Array.isArray(value)) &&
    [value].flat().some(isUnlisted)
  );
}

function othersIn(value: object, known: string[]): string[] {
  return Object.keys(value).filter((field) => !known.includes(field));
}
