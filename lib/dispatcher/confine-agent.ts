// Puts one of a run's agents in a sandbox, with its own state and login inside and a broker outside.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { programFiles } from '../agents/runners/confined/program-files.js';
import { type AgentState, openState, sweepStates } from '../agents/runners/confined/state.js';
import type { AgentRequest } from '../agents/runners/run-agent.js';
import type { Runner } from '../agents/runners/runner.js';
import { serveTask } from '../broker/serve.js';
import type { AgentRole } from '../generated/types.js';
import { requireWorktree } from '../git/repository.js';
import type { RunRequest, RunResult } from '../launcher/run-command.js';
import type { Context } from '../ledger/context.js';
import type { Task } from '../model/state.js';
import { confined, runUnder } from '../sandbox/confine.js';
import type { PrivateGit } from '../sandbox/git/private-git.js';
import { isSandboxOn } from '../sandbox/settings.js';
import { SecretVariables } from '../workspace/secret-variables.js';
import type { Run } from './job.js';
import { Workplace } from './workplace.js';

export interface Placement {
  runner: Runner;
  role: AgentRole;
  task: Task;
  /** The agent in its worktree. */
  there: Context;
  /** The policy's hosts. */
  network: string[];
  /** The folder of this session's log. The sandbox sees only the two folders that are made in it here. */
  logs: string;
  signal: AbortSignal;
}

export interface Ending<Result> {
  result: Result;
  /** The copy of the login that the agent had, if any. It is closed. */
  login?: AgentState['login'];
}

/** `work` starts the agent with the fields that it is given, which are none where the sandbox is off. */
export async function confineAgent<Result>(
  run: Pick<Run, 'context'>,
  { runner, role, task, there, network, logs, signal }: Placement,
  work: (fields: Pick<AgentRequest, 'confinement' | 'exchange'>, state?: AgentState) => Promise<Result>,
): Promise<Ending<Result>> {
  const { context } = run;
  if (!isSandboxOn(context)) return { result: await work({}) };
  const worktree = there.repository;
  const exchange = { given: join(logs, 'given'), left: join(logs, 'left') };
  for (const folder of Object.values(exchange)) mkdirSync(folder, { mode: 0o700 });
  const runConfined = (request: RunRequest): Promise<RunResult> =>
    runUnder(context, worktree, { network }, { ...request, unattended: context.repository });
  let privateGit: PrivateGit | undefined;
  const takeIn = async (): Promise<void> => (role === 'worker' ? privateGit?.takeIn() : undefined);

  // A planner may work beside a run, whose agents' folders it must leave alone.
  if (role !== 'planner') await sweepAgentStates(context);
  const state = await openState(context, runner, task.uid, role);
  try {
    const broker = serveTask(knowingLogin(there, state), { task, role, takeIn, runConfined, signal });
    const programs = programFiles(runner, context.repository, requireWorktree(worktree));
    const request = {
      worktree,
      // Any worktree but a worker's is thrown away, so tests may write there, and nothing that they write is kept.
      access: 'write' as const,
      network,
      hosts: state.hosts,
      readable: [...state.readable, ...broker.readable, ...programs, exchange.given],
      writable: [...state.writable, ...broker.writable, exchange.left],
      links: state.links,
      env: state.env,
      keepsVariables: state.keepsVariables,
      keepsCommits: role === 'worker',
    };
    const result = await confined(context, request, async (confinement, place) => {
      privateGit = place.privateGit as PrivateGit;
      broker.announceIn(privateGit.path);
      // The broker must have finished with the private git folder before that is closed.
      return work({ confinement, exchange }, state).finally(() => broker.close());
    }).finally(() => broker.close());
    return { result, login: state.login };
  } finally {
    await state.close();
  }
}

/** Takes back the logins that a killed run has left, and removes the agents' state for each task that has no worktree. */
export function sweepAgentStates(context: Context): Promise<void> {
  const tasks = Workplace.all(context).map(({ mark }) => mark.task);
  return sweepStates(context, tasks);
}

/** With this, the broker refuses a text that holds the agent's own login, as it does one with a secret variable's value. */
function knowingLogin(there: Context, state: AgentState): Context {
  const { git } = there.repository;
  const digests = new SecretVariables({ ...git.env, ...state.secrets() }).forChild();
  return { ...there, repository: { ...there.repository, git: git.with([], digests) } };
}
