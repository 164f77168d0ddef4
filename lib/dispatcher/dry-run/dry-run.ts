// What a run would do if every task passed at its first attempt.

import { join } from 'node:path';
import { assignmentFor } from '../../actions/worktrees/start.js';
import { planRun, storeFolders } from '../../agents/runners/run-agent.js';
import { worktreesFolder } from '../../checkouts/location.js';
import type { RunPlan } from '../../generated/types.js';
import type { Repository } from '../../git/repository.js';
import type { Board } from '../../model/board.js';
import { commandText, shellLine } from '../../model/command-line.js';
import { prerequisitesOf } from '../../model/graph.js';
import type { Task } from '../../model/state.js';
import { requiredCommands } from '../../project/policy.js';
import type { Policy } from '../../project/policy-file.js';
import { requireTarget } from '../../project/target.js';
import { unattendedPolicy } from '../../project/unattended-policy.js';
import { isSandboxOn } from '../../sandbox/settings.js';
import { costNotes } from '../cost/cost-notes.js';
import type { Run } from '../job.js';
import type { Scope } from '../scope.js';
import type { Surveyed } from '../survey.js';
import { type PretendedStart, pretendRun } from './pretended-run.js';

export async function dryRun(
  run: Surveyed & Pick<Run, 'logs'>,
  board: Board,
  scope: Scope,
  policy: Policy | null,
): Promise<Omit<RunPlan, 'sandbox'>> {
  const { context, roster, logs } = run;
  const { repository } = context;
  const standIn = await standInPolicy(repository, board, scope, policy);
  const policyOf = (task: Task): Policy | null => (isUntested(task, policy) ? standIn : policy);
  const approvalsFor = (task: Task): number => Math.max(policy?.approvals ?? 0, isUntested(task, standIn) ? 1 : 0);
  const { starts, costUsd, end } = pretendRun(run, board, scope, approvalsFor);
  const [first] = starts;
  const mostUsd = Math.min(run.settings.maxCostUsd, run.settings.maxTaskCostUsd);
  const commands: RunPlan['commands'] = [];
  for (const { role, runner } of roster.members) {
    const isWorker = role === 'worker';
    const { words } = await planRun(runner, repository.git.env, {
      prompt: '',
      budgetUsd: Number.isFinite(mostUsd) ? mostUsd : undefined,
      access: isWorker ? 'write' : 'read',
      isConfined: isSandboxOn(context),
      writable: storeFolders(repository),
      cwd: join(worktreesFolder(repository), 'TASK'),
      folder: join(logs, 'TASK'),
      assignment: isWorker && first ? { ...assignmentFor(first.task, policyOf(first.task)), names: [] } : undefined,
    });
    commands.push({ role: isWorker ? 'agent' : 'reviewer', task: null, command: shellLine(words) });
  }
  for (const role of ['setup', 'require'] as const)
    for (const command of policy?.[role] ?? []) commands.push({ role, task: null, command: commandText(command) });
  for (const { task } of starts.filter((each) => !each.task.goal)) {
    const own = { setup: [], require: task.definition.commands };
    const added = policyOf(task) === policy ? own : (standIn as Policy);
    for (const role of policy?.setup.length ? (['require'] as const) : (['setup', 'require'] as const))
      for (const command of added[role]) commands.push({ role, task: task.name, command: commandText(command) });
  }
  const cost = { expectedUsd: costUsd, reachesCap: end === 'max-cost', notes: await costNotes(run) };
  const checks = starts.flatMap(({ task, agent }) => (task.goal ? { goal: task.name, agent } : []));
  const order = withWaves(board, starts).filter((_, index) => !starts[index]?.task.goal);
  return { order, checks, commands, cost };
}

function isUntested(task: Task, policy: Policy | null): boolean {
  return requiredCommands(policy, task).length === 0;
}

/** The policy that judges every task of which nothing is required. */
async function standInPolicy(
  repository: Repository,
  board: Board,
  scope: Scope,
  policy: Policy | null,
): Promise<Policy | null> {
  for (const { uid } of policy?.require.length ? [] : scope.unfinished(board)) {
    const task = board.requireTask(uid);
    if (isUntested(task, policy))
      return unattendedPolicy(repository.git, await requireTarget(repository), policy, task);
  }
  return policy;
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
