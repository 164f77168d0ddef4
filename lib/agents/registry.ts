import type { Environment } from '../git/git.js';
import type { Agent, Fields } from './descriptor.js';
import { claude } from './known/claude.js';
import { codex } from './known/codex.js';
import { copilot } from './known/copilot.js';
import { cursor } from './known/cursor.js';
import { gemini } from './known/gemini.js';
import { opencode } from './known/opencode.js';
import { pi } from './known/pi.js';

export const AGENTS: Agent[] = [claude, codex, pi, gemini, opencode, copilot, cursor];
export const AGENT_NAMES: string[] = AGENTS.map(({ name }) => name);

export function findAgent(name: string | null | undefined): Agent | undefined {
  return AGENTS.find((agent) => agent.name === name);
}

/** The agents that this process runs under, the likeliest first. An agent that another one started shows both. */
export function runningAgents(env: Environment): Agent[] {
  const rank = ({ environment }: Agent): number => (environment.usuallyOuter ? 1 : 0);
  return AGENTS.filter(({ environment }) => environment.isInside(env)).sort((a, b) => rank(a) - rank(b));
}

/** Who started a hook or a server that was installed for `wiredFor`: that agent, or one that borrows its wiring. */
export function agentBehind(wiredFor: string | undefined, env: Environment, event?: Fields): Agent | undefined {
  const owner = findAgent(wiredFor);
  if (!owner || (event?.session_id && event.session_id === sessionOf(owner, env))) return owner;
  const [innermost] = runningAgents(env);
  const isCaller = (agent: Agent): boolean => (event && agent.hook.isOwn?.(event)) ?? agent === innermost;
  return AGENTS.find((agent) => agent.borrows === wiredFor && isCaller(agent)) ?? owner;
}

export function sessionOf({ environment: { session } }: Agent, env: Environment): string | undefined {
  return (session && env[session]) || undefined;
}
