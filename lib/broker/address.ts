// How a program finds out that it is in a sandbox, and where its broker is. The address is a file in the sandbox's own git
// folder, and not a variable, as some agents pass no variables on to an MCP server.
import { readFileSync, realpathSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { ignoring } from '../files.js';
import type { Environment } from '../git/git.js';
import { gitDirNamedAt, worktreesAround } from '../git/on-disk.js';

export const ADDRESS_FILE = 'handoff-broker';

export interface Address {
  /** The folder that both sides share. */
  channel: string;
  agent: string;
  task: string;
}

export interface FoundBroker extends Address {
  root: string;
  /** Where the caller stands, relative to the root. */
  folder: string;
}

/** Undefined outside a sandbox, and in any other repository inside one, such as one that a test has made. */
export function findBroker(cwd: string, env: Environment): FoundBroker | undefined {
  for (const { root, gitDir: usual } of worktreesAround(cwd)) {
    // The user's own wrapper may leave the real git folder in sight, which alone would pass for being outside.
    const gitDir = (env.GIT_HANDOFF_SANDBOX_WORKTREE === root && gitDirNamedAt(root)) || usual;
    const address = addressIn(gitDir);
    if (!address) continue;
    // Git outside names the worktree's real git folder, and so do the hooks that it starts.
    if (env.GIT_DIR && realPath(resolve(cwd, env.GIT_DIR)) !== gitDir) return undefined;
    return { ...address, root, folder: relative(root, realPath(cwd)).split(sep).join('/') || '.' };
  }
  return undefined;
}

function addressIn(gitDir: string): Address | undefined {
  try {
    const { channel, agent, task } = JSON.parse(readFileSync(join(gitDir, ADDRESS_FILE), 'utf8'));
    return [channel, agent, task].every((field) => typeof field === 'string') ? { channel, agent, task } : undefined;
  } catch {
    return undefined;
  }
}

function realPath(path: string): string {
  return ignoring([], () => realpathSync.native(path)) ?? resolve(path);
}
