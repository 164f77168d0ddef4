import type { Starter } from '../actions/worktrees/start.js';
import type { Context } from '../ledger/context.js';
import { runnerFor } from './runners/choose.js';
import { assertReady } from './runners/readiness.js';
import { startAgent } from './runners/run-agent.js';

export interface StarterOptions {
  timeoutMs?: number;
  /** Stops the agent. */
  signal?: AbortSignal;
  /** Called just before it starts, with its folder. */
  onStart?: (cwd: string) => void;
}

/** What `move` and `delegate` need to start an agent with the runner that local config gives it. */
export function starterFor(context: Context, agent: string, { onStart, ...limits }: StarterOptions = {}): Starter {
  const { repository } = context;
  return {
    agent,
    assertReady: (): void => assertReady(runnerFor(repository, agent), repository.git.cwd, repository.git.env),
    async run(cwd: string, prompt: string): ReturnType<Starter['run']> {
      onStart?.(cwd);
      const run = await startAgent(context, runnerFor(repository, agent), { ...limits, cwd, prompt });
      return { ...run, outcome: run.outcome === 'lost-session' ? 'failed' : run.outcome };
    },
  };
}
