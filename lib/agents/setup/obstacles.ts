// What leaves a worktree unguarded although every installed file is current.
import { dirname, join, relative } from 'node:path';
import { Git } from '../../git/git.js';
import type { Agent, AgentFile } from '../descriptor.js';
import { filesOf, type Scope, textIn } from '../places.js';
import { hasTraces } from './layouts.js';

export interface Obstacle {
  problem: string;
  remedy: string;
}

export async function obstaclesTo(scope: Scope, agent: Agent): Promise<Obstacle[]> {
  const [shared] = filesOf(agent, { ...scope, local: false }) as [AgentFile];
  return [...hooksSwitchedOff(shared), ...(await ignoredByGit(scope, agent, shared.path))];
}

function hooksSwitchedOff(file: AgentFile): Obstacle[] {
  if (file.kind !== 'hooks' || !file.offSwitch) return [];
  const { setting, overriddenIn } = file.offSwitch;
  for (const path of [...overriddenIn.map((name) => join(dirname(file.path), name)), file.path]) {
    const [, value] = new RegExp(`"${setting}"\\s*:\\s*(true|false)`).exec(textIn(path)) ?? [];
    if (value === 'false') break;
    if (value) return [{ problem: `'${path}' switches all hooks off`, remedy: `remove '${setting}' from it` }];
  }
  return [];
}

/** A linked worktree has only the files that were committed. */
async function ignoredByGit({ root, env, local }: Scope, agent: Agent, path: string): Promise<Obstacle[]> {
  if (!root || local || hasTraces({ root: null, env }, agent)) return [];
  const file = relative(root, path).replaceAll('\\', '/');
  if ((await new Git(root, env).run(['check-ignore', '-q', '--', file])).status !== 0) return [];
  const remedy = `run 'git add -f ${file}', or 'git handoff setup ${agent.name} --user'`;
  return [{ problem: `git ignores '${file}', so no other worktree will be guarded`, remedy }];
}
