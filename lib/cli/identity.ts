import { agentBehind, runningAgents, sessionOf } from '../agents/registry.js';
import type { Environment } from '../git/git.js';

export interface Identity {
  agent?: string;
  session?: string;
}

/** Flags win, then our own variables, then what the coding agent says of itself. All are labels, not authentication. */
export function identityFrom(flags: { as?: string; session?: string }, env: Environment): Identity {
  const running = runningAgents(env);
  const agent = flags.as ?? (env.GIT_HANDOFF_AGENT || running[0]?.name);
  const detected = running.find((each) => each.name === agent) ?? running[0];
  return { agent, session: flags.session ?? (env.GIT_HANDOFF_SESSION || (detected && sessionOf(detected, env))) };
}

export interface AgentFlags {
  /** The program that started the hook or server. It names the caller unless the user chose another name. */
  agent?: string;
  as?: string;
  session?: string;
}

/** The name and session that the user chose, if any. A hook learns the rest from each event. */
export function userIdentity(flags: AgentFlags, env: Environment): Identity {
  return {
    agent: flags.as ?? (env.GIT_HANDOFF_AGENT || undefined),
    session: flags.session ?? (env.GIT_HANDOFF_SESSION || undefined),
  };
}

/** The MCP server's identity. It has a session only if the user or a call names one. */
export function chosenIdentity(flags: AgentFlags, env: Environment): Identity {
  const { agent, session } = userIdentity(flags, env);
  return { agent: agent ?? agentBehind(flags.agent, env)?.name ?? flags.agent ?? runningAgents(env)[0]?.name, session };
}
