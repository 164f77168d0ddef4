// Where an agent's files lie on this machine.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { ignoring } from '../files.js';
import type { Environment } from '../git/git.js';
import { worktreesAround } from '../git/on-disk.js';
import type { Agent, AgentFile, Place } from './descriptor.js';

export interface Scope {
  /** The project's worktree, or null for the user's own settings. */
  root: string | null;
  env: Environment;
  /** Only files of the worktree that git does not track. */
  local?: boolean;
}

export function placeOf({ root, env, local }: Scope): Place {
  return {
    scope: root ? (local ? 'local' : 'project') : 'user',
    movedBy: (variable) => (!root && env[variable] ? resolve(env[variable]) : undefined),
  };
}

export function baseOf({ root, env }: Scope): string {
  return root ?? (env.HOME || env.USERPROFILE || homedir());
}

/** With absolute paths. */
export function filesOf(agent: Agent, scope: Scope): AgentFile[] {
  return agent.files(placeOf(scope)).map((file) => ({ ...file, path: resolve(baseOf(scope), file.path) }));
}

/** Whether the agent has our hooks in files of its own, in the project around `cwd` or in the user's settings. */
export function hasHooks(agent: Agent, cwd: string, env: Environment): boolean {
  const [project] = worktreesAround(cwd);
  return [project?.root ?? cwd, null].some((root) =>
    textIn((filesOf(agent, { root, env })[0] as AgentFile).path).includes(`handoff hook --agent ${agent.name}`),
  );
}

/** Empty for a file that cannot be read. */
export function textIn(path: string): string {
  return ignoring([], () => readFileSync(path, 'utf8')) ?? '';
}
