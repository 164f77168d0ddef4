// What a run would do if every task passed at its first attempt.
import { join } from 'node:path';
import { assignmentFor } from '../actions/worktrees/start.js';
import { planRun, storeFolders } from '../agents/runners/run-agent.js';
import type { RunPlan } from '../generated/types.js';
import type { Board } from '../model/board.js';
import { commandText, shellLine } from '../model/command-line.js';
import { prerequisitesOf } from '../model/graph.js';
import type { Policy } from '../project/policy-file.js';
import type { Run } from './job.js';
import { type PretendedStart, pretendRun } from './pretended-run.js';
import type { Scope } from './scope.js';
import type { Surveyed } from './survey.js';
import { worktreesFolder } from './workplace.js';

export async function dryRun(
  run: Surveyed & Pick<Run, 'logs'>,
  board: Board,
  scope: Scope,
  policy: Policy | null,
): Promise<RunPlan> {
  const { context, roster, logs } = run;
  const { repository } = context;
  const starts = pretendRun(run, board, scope, policy?.approvals ?? 0);
  const [first] = starts;
  const commands: RunPlan['commands'] = [];
  for (const { role, runner } of roster.members) {
    const isWorker = role === 'worker';
    const { words } = await planRun(runner, repository.git.env, {
      prompt: '',
      access: isWorker ? 'write' : 'read',
      writable: storeFolders(repository),
      cwd: join(worktreesFolder(repository), 'TASK'),
      folder: join(logs, 'TASK'),
      assignment: isWorker && first ? { ...assignmentFor(first.task, policy), names: [] } : undefined,
    });
    commands.push({ role: isWorker ? 'agent' : 'reviewer', task: null, command: shellLine(words) });
  }
  for (const role of ['setup', 'require'] as const)
    for (const command of policy?.[role] ?? []) commands.push({ role, task: null, command: commandText(command) });
  for (const { task } of starts)
    for (const command of task.definition.commands)
      commands.push({ role: 'require', task: task.name, command: commandText(command) });
  return { order: withWaves(board, starts), commands };
}

/** A task's wave is one more than the highest among the tasks that it had to wait for. */
function withWaves(board: Board, starts: PretendedStart[]): RunPlan['order'] {
  const waves = new Map<string, number>();
  return starts.map(({ task, agent }) => {
    const wave = 1 + prerequisitesOf(board, task).reduce((most, uid) => Math.max(most, waves.get(uid) ?? 0), 0);
    waves.set(task.uid, wave);
    return { task: task.name, wave, agent };
  });
}
