// How an MCP server in a sandbox has its calls carried out.
import { isAbsolute } from 'node:path';
import type { PerformerFor } from '../agents/mcp/server.js';
import { invalid } from '../errors.js';
import { type FoundBroker, findBroker } from './address.js';
import { brokerPerformer } from './client.js';

/** `launch` is the broker of the folder in which the server was started. */
export function throughBroker(launch: FoundBroker): PerformerFor {
  return async ({ name, cwd, warn }) =>
    brokerPerformer(cwd === undefined ? launch : sameBrokerAt(cwd, launch), {
      command: `this use of the tool '${name}'`,
      warn,
    });
}

function sameBrokerAt(cwd: string, launch: FoundBroker): FoundBroker {
  if (!isAbsolute(cwd)) throw invalid('invalid-field', 'cwd must be an absolute path', { data: { field: 'cwd' } });
  const found = findBroker(cwd, { GIT_HANDOFF_SANDBOX_WORKTREE: launch.root });
  if (found?.channel === launch.channel) return found;
  throw invalid('other-repository', `'${cwd}' is not in the worktree of '${launch.task}', which this server serves`);
}
