// Turns the files that a descriptor lists into the parts that set-up installs.
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { HOOK_FILES } from '../../generated/hooks.js';
import type { Environment } from '../../git/git.js';
import type { Agent, AgentFile, Place } from '../descriptor.js';
import { hookEntries, serverEntry } from './json-settings.js';
import { type Part, wholeFile } from './part.js';
import { serverTable } from './toml-settings.js';

export interface Scope {
  /** The project's worktree, or null for the user's own settings. */
  root: string | null;
  env: Environment;
}

/** The first part is the one that makes the agent run the hook. */
export function partsOf(agent: Agent, scope: Scope): Part[] {
  const base = scope.root ?? (scope.env.HOME || scope.env.USERPROFILE || homedir());
  return agent.files(placeOf(scope)).map((file) => partFor(file, resolve(base, file.path)));
}

function placeOf({ root, env }: Scope): Place {
  return {
    scope: root ? 'project' : 'user',
    movedBy: (variable) => (!root && env[variable] ? resolve(env[variable]) : undefined),
  };
}

function partFor(file: AgentFile, path: string): Part {
  if (file.kind === 'copy') return wholeFile(path, file.what, HOOK_FILES[file.source]);
  if (file.kind === 'hooks') return hookEntries(path, file.entries);
  return file.kind === 'json-server' ? serverEntry(path, file.server) : serverTable(path, file.server);
}

/** What is left for the user to do. */
export function stepsAfter(agent: Agent, scope: Scope): string[] {
  const last = scope.root
    ? 'Commit these files, so that every worktree has them.'
    : 'Sessions that start from now on use it.';
  return [...agent.steps(placeOf(scope)), last].filter((step) => step !== false);
}
