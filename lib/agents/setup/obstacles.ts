// What leaves a worktree unguarded although every installed file is current.
import { readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { ignoring } from '../../files.js';
import { Git } from '../../git/git.js';
import type { Agent } from '../descriptor.js';
import { partsOf, type Scope } from './layouts.js';
import type { Part } from './part.js';
import { hasTraces } from './setup.js';

export interface Obstacle {
  problem: string;
  remedy: string;
}

export async function obstaclesTo(scope: Scope, agent: Agent): Promise<Obstacle[]> {
  const { path } = partsOf(agent, scope)[0] as Part;
  return [...(agent.name === 'claude' ? hooksSwitchedOff(path) : []), ...(await ignoredByGit(scope, agent, path))];
}

/** The local file wins over the shared one. */
function hooksSwitchedOff(settings: string): Obstacle[] {
  for (const path of [join(dirname(settings), 'settings.local.json'), settings]) {
    const text = ignoring([], () => readFileSync(path, 'utf8')) ?? '';
    const [, value] = /"disableAllHooks"\s*:\s*(true|false)/.exec(text) ?? [];
    if (value === 'false') break;
    if (value) return [{ problem: `'${path}' switches all hooks off`, remedy: "remove 'disableAllHooks' from it" }];
  }
  return [];
}

/** A linked worktree has only the files that were committed. */
async function ignoredByGit({ root, env }: Scope, agent: Agent, path: string): Promise<Obstacle[]> {
  if (!root || hasTraces({ root: null, env }, agent)) return [];
  const file = relative(root, path).replaceAll('\\', '/');
  if ((await new Git(root, env).run(['check-ignore', '-q', '--', file])).status !== 0) return [];
  const remedy = `run 'git add -f ${file}', or 'git handoff setup ${agent.name} --user'`;
  return [{ problem: `git ignores '${file}', so no other worktree will be guarded`, remedy }];
}
