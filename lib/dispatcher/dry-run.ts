// What a run would do if every task passed at its first attempt.
import { join } from 'node:path';
import { assignmentFor } from '../actions/worktrees/start.js';
import { planRun, storeFolders } from '../agents/runners/run-agent.js';
import type { RunPlan } from '../generated/types.js';
import { isDispatched } from '../model/attempts.js';
import type { Board } from '../model/board.js';
import { commandText, shellLine } from '../model/command-line.js';
import { unfinishedBefore, waitedForBy } from '../model/graph.js';
import { Holds } from '../model/holds.js';
import { summarize } from '../model/indexes.js';
import { isInQueue, MERGE_QUEUE, stageOf } from '../model/stage.js';
import { hasExpired, type Task } from '../model/state.js';
import { executionBar } from '../project/execute-from.js';
import type { Policy } from '../project/policy-file.js';
import type { Run } from './job.js';
import type { Scope } from './scope.js';
import { worktreesFolder } from './workplace.js';

type Rehearsal = Pick<Run, 'context' | 'settings' | 'roster' | 'logs'>;

export async function rehearse(run: Rehearsal, board: Board, scope: Scope, policy: Policy | null): Promise<RunPlan> {
  const { context, roster, logs } = run;
  const { repository } = context;
  const order = orderOf(run, board, scope);
  const [first] = order;
  const commands: RunPlan['commands'] = [];
  for (const { role, runner } of roster.members) {
    const isWorker = role === 'worker';
    const { words } = await planRun(runner, repository.git.env, {
      ...{ prompt: '', access: isWorker ? 'write' : 'read', writable: storeFolders(repository) },
      ...{ cwd: join(worktreesFolder(repository), 'TASK'), folder: join(logs, 'TASK') },
      assignment: isWorker && first ? { ...assignmentFor(first.task, policy), names: [] } : undefined,
    });
    commands.push({ role: isWorker ? 'agent' : 'reviewer', task: null, command: shellLine(words) });
  }
  for (const role of ['setup', 'require'] as const)
    for (const command of policy?.[role] ?? []) commands.push({ role, task: null, command: commandText(command) });
  for (const { task } of order)
    for (const command of task.definition.commands)
      commands.push({ role: 'require', task: task.name, command: commandText(command) });
  return { order: order.map((each) => ({ ...each, task: each.task.name })), commands };
}

function orderOf(
  { context, settings }: Rehearsal,
  board: Board,
  scope: Scope,
): { task: Task; wave: number; agent: string }[] {
  const slots = settings.workers.flatMap(({ name, slots: count }) => Array<string>(count).fill(name));
  const time = context.now().toISOString();
  const holds = new Holds(board, time);
  const isSubmitted = (task: Task): boolean => isInQueue(stageOf(task));
  const receiverOf = (task: Task): string | undefined => (task.state === 'waiting' && task.handoff?.to) || undefined;
  const mayTake = (task: Task): boolean => {
    if (task.state === 'blocked' || executionBar(context, board, task.uid)) return false;
    if (isSubmitted(task)) return true;
    if ((holds.on(summarize(task))?.why ?? 'prerequisite') !== 'prerequisite') return false;
    if (task.claim && !hasExpired(task.claim, time) && !isDispatched(board, task)) return false;
    return slots.includes(receiverOf(task) ?? slots[0] ?? '');
  };
  const left = new Map(
    board
      .tasks([...scope.unfinished(board)].map(({ uid }) => uid))
      .filter(mayTake)
      .map((task) => [task.uid, task]),
  );
  const placed = new Set<string>();
  const order: ReturnType<typeof orderOf> = [];
  let [next, taken] = [[...left.values()], 0];
  for (let wave = 1; next.length > 0; wave++) {
    const free = next
      .filter((task) => unfinishedBefore(board, task).every(({ uid }) => placed.has(uid)))
      .sort((one, other) => one.definition.priority - other.definition.priority || one.position - other.position)
      .filter((task) => isSubmitted(task) || ++taken <= settings.maxTasks);
    for (const [index, task] of free.entries()) {
      order.push({
        task,
        wave,
        agent: isSubmitted(task) ? MERGE_QUEUE : (receiverOf(task) ?? (slots[index % slots.length] as string)),
      });
      placed.add(task.uid);
    }
    next = [...new Set(free.flatMap(waitedForBy))].flatMap((uid) => left.get(uid) ?? []);
  }
  return order;
}
