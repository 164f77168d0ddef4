import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { invalid } from '../errors.js';
import type { Environment } from '../git/git.js';
import { openRepository } from '../git/repository.js';
import type { Context } from '../ledger/context.js';
import { MERGE_QUEUE } from '../model/stage.js';
import { runningAgents } from './registry.js';

export interface ConnectOptions extends Partial<Pick<Context, 'now' | 'warn' | 'progress'>> {
  /** Any folder of the repository. Its worktree is the one that gets observed. */
  cwd: string;
  /** The environment for git and for captured commands. It also says where the machine's key is. */
  env: Environment;
  /** Defaults to git's user name. */
  agent?: string;
  session?: string | null;
  /** Says that the caller is an agent, where `env` does not show it. Nothing makes an agent a person. */
  isAgent?: boolean;
  /** The process has nothing else to do until it is connected. That saves a few milliseconds. */
  mayBlock?: boolean;
}

/** What `run` sets for the programs that it starts, and what any runner of the user's own is given. */
const UNATTENDED = ['GIT_HANDOFF_RUN', 'GIT_HANDOFF_SLOT', 'GIT_HANDOFF_ACCESS'];

/** Finds the repository and says who is acting. Every action takes the result as its first argument. */
export async function connect(options: ConnectOptions): Promise<Context> {
  const { cwd, env, agent, session, now, warn, progress } = options;
  if (agent === MERGE_QUEUE)
    throw invalid('invalid-field', `the agent name '${MERGE_QUEUE}' is reserved for 'land'`, {
      data: { field: 'agent' },
    });
  const repository = await openRepository(resolve(cwd), env, { mayBlock: options.mayBlock });
  const home = env.HOME || env.USERPROFILE || homedir();
  const configHome = env.XDG_CONFIG_HOME || join(home, '.config');
  return {
    repository,
    agent: agent ?? (repository.config.get('user.name')?.trim() || 'user'),
    session: session || null,
    isAgent: options.isAgent || runningAgents(env).length > 0 || UNATTENDED.some((name) => env[name]),
    keyPath: resolve(cwd, env.GIT_HANDOFF_KEY || join(configHome, 'git-handoff', 'key')),
    home,
    now: now ?? ((): Date => new Date()),
    warn: warn ?? ((): void => {}),
    progress: progress ?? ((): void => {}),
  };
}
