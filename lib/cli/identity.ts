import type { Environment } from '../git/git.js';

export interface Identity {
  agent?: string;
  session?: string;
}

/** Flags win, then our own variables, then what the coding agent says of itself. All are labels, not authentication. */
export function identityFrom(flags: { as?: string; session?: string }, env: Environment): Identity {
  const running = runningAgents(env);
  const agent = flags.as ?? (env.GIT_HANDOFF_AGENT || running[0]?.agent);
  const detected = running.find((each) => each.agent === agent) ?? running[0];
  return { agent, session: flags.session ?? (env.GIT_HANDOFF_SESSION || detected?.session) };
}

export interface AgentFlags {
  /** The program that started the hook or server. It names the caller unless the user chose another name. */
  agent?: string;
  as?: string;
  session?: string;
}

/** For a hook or a server, which learns the agent's own session from each event or call. */
export function chosenIdentity(flags: AgentFlags, env: Environment): Identity {
  return {
    agent: flags.as ?? (env.GIT_HANDOFF_AGENT || flags.agent) ?? runningAgents(env)[0]?.agent,
    session: flags.session ?? (env.GIT_HANDOFF_SESSION || undefined),
  };
}

/** Variables are inherited, so an agent that another one started shows both. Claude Code is most often the outer one. */
function runningAgents(env: Environment): Identity[] {
  const agents = [
    env.CODEX_THREAD_ID && { agent: 'codex', session: env.CODEX_THREAD_ID },
    env.PI_CODING_AGENT && { agent: 'pi', session: env.PI_SESSION_ID },
    // CLAUDECODE alone is also set in an IDE's terminal, where a person types.
    env.CLAUDECODE &&
      (env.CLAUDE_CODE_SESSION_ID || env.CLAUDE_CODE_CHILD_SESSION) && {
        agent: 'claude',
        session: env.CLAUDE_CODE_SESSION_ID,
      },
  ];
  return agents.filter((agent) => typeof agent === 'object');
}
