import type { Environment } from '../git/git.js';
import type { Agent } from './descriptor.js';
import { KNOWN } from './known/index.js';

export const AGENTS: Agent[] = KNOWN;
export const AGENT_NAMES: string[] = AGENTS.map(({ name }) => name);

export function findAgent(name: string | null | undefined): Agent | undefined {
  return AGENTS.find((agent) => agent.name === name);
}

/**
 * The agents that this process runs under, the likeliest first. Variables are inherited, so an agent that another one
 * started shows both. The first in the list, Claude Code, is most often the outer one.
 */
export function runningAgents(env: Environment): Agent[] {
  const running = AGENTS.filter(({ environment }) => environment.isInside(env));
  return running[0] && running[0] === AGENTS[0] ? [...running.slice(1), running[0]] : running;
}

export function sessionOf({ environment: { session } }: Agent, env: Environment): string | undefined {
  return (session && env[session]) || undefined;
}
