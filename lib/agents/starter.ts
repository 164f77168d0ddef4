import type { Assignment, Starter } from '../actions/worktrees/start.js';
import type { Context } from '../ledger/context.js';
import { runnerFor } from './runners/choose.js';
import { assertReady } from './runners/readiness.js';
import type { AgentRun } from './runners/run-agent.js';
import { startAgent } from './runners/session.js';

export interface StarterOptions {
  timeoutMs?: number;
  /** Stops the agent. */
  signal?: AbortSignal;
  /** Called just before it starts, with its folder. */
  onStart?: (cwd: string) => void;
}

/** A start record knows fewer outcomes than a runner does. The rest are failures, with a cause. */
const RECORDED_AS: Partial<Record<AgentRun['outcome'], 'replied' | 'killed'>> = {
  finished: 'replied',
  killed: 'killed',
};

/** What `move` and `delegate` need to start an agent with the runner that local config gives it. */
export function starterFor(context: Context, agent: string, { onStart, ...limits }: StarterOptions = {}): Starter {
  const { repository } = context;
  return {
    agent,
    assertReady: (): void => assertReady(runnerFor(repository, agent), repository.git.cwd, repository.git.env),
    async run(cwd: string, prompt: string, assignment?: Assignment): ReturnType<Starter['run']> {
      onStart?.(cwd);
      const run = await startAgent(context, runnerFor(repository, agent), { ...limits, cwd, prompt, assignment })
        .result;
      const { outcome, resetsAt } = run;
      const cause = outcome === 'usage-limit' || outcome === 'outage' || outcome === 'not-logged-in' ? outcome : null;
      return { ...run, outcome: RECORDED_AS[outcome] ?? 'failed', cause, resetsAt: resetsAt?.toISOString() ?? null };
    },
  };
}
