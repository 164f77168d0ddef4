// What `setup --remove` and `uninstall` take out.
import { relative } from 'node:path';
import type { Context } from '../../ledger/context.js';
import type { Agent } from '../descriptor.js';
import { filesOf, type Scope, textIn } from '../places.js';
import { AGENTS } from '../registry.js';
import { carryOut } from './apply.js';
import { type AgentPart, hasTraces, isInPlace, namesUs, partsOf } from './layouts.js';
import { exclusionOf, hasLocalSetup, localPartsOf, nameIn } from './local.js';
import { realPathOf } from './part.js';
import { isChange, Plan, whatIsIn } from './plan.js';
import { committedText, otherWorktrees, type WorktreeRoot } from './worktrees.js';

/** Plans the removal of these agents' set-ups. `spared` has the real paths of the files of the user's own set-up. */
export function planRemoval(
  plan: Plan,
  scope: Scope,
  agents: Agent[],
  spared: string[] = usersFilesBeside(scope),
): void {
  const partsIn = (local: boolean): AgentPart[] => agents.flatMap((agent) => partsOf(agent, { ...scope, local }));
  const leftOver = partsIn(true).filter(({ path }) => namesUs(textIn(path)));
  plan.remove(unshared([...partsIn(false), ...leftOver], scope, agents, spared));
}

export function planLocalRemoval(plan: Plan, worktree: WorktreeRoot, agents: Agent[]): void {
  for (const agent of agents) {
    const worktrees = localPartsOf(agent, worktree);
    for (const each of worktrees)
      plan.remove(unshared(each.untracked, each.worktree, agents, usersFilesBeside(each.worktree)));
    plan.remove([exclusionOf(agent, worktrees)]);
  }
}

/** The parts that may go: those whose file is not spared, and is not used by an agent that stays set up. */
function unshared(parts: AgentPart[], scope: Scope, leaving: Agent[], spared: string[]): AgentPart[] {
  return parts.filter(
    ({ path, sharedWith }) =>
      !spared.includes(realPathOf(path)) &&
      !sharedWith.some((each) => !leaving.includes(each) && hasTraces(scope, each)),
  );
}

/** In a repository at the home folder, or one that it links into, some files are both the project's and the user's. */
function usersFilesBeside(scope: Scope): string[] {
  return scope.root ? usersFiles(scope, (agent) => hasUserSetupBeside(scope, agent)) : [];
}

/** The real paths of the files of the user's own set-up, for each agent that has one. */
function usersFiles({ env }: Scope, isSetUp: (agent: Agent) => boolean): string[] {
  return AGENTS.filter(isSetUp).flatMap((agent) => realPathsOf(agent, { root: null, env }));
}

/** Whether the user's own set-up shows in a file that is not also the project's. */
function hasUserSetupBeside(scope: Scope, agent: Agent): boolean {
  const project = [false, true].flatMap((local) => realPathsOf(agent, { ...scope, local }));
  return partsOf(agent, { root: null, env: scope.env }).some(
    (part) => part.sharedWith.length === 0 && !project.includes(realPathOf(part.path)) && isInPlace(part),
  );
}

function realPathsOf(agent: Agent, scope: Scope): string[] {
  return filesOf(agent, scope).map(({ path }) => realPathOf(path));
}

/**
 * Undoes the set-up of every agent in every worktree, and never the user's own. Where another worktree has a set-up
 * from a commit, it is its branch's to change, so it stays, with a warning. Gives a line for each change.
 */
export function removeAllSetups({ repository: { root, git }, warn }: Context): string[] {
  const here = { root: root ?? git.cwd, env: git.env };
  const plan = new Plan();
  const local = AGENTS.filter((agent) => hasLocalSetup(here, agent));
  const user = { root: null, env: git.env };
  // `uninstall` names no set-up to remove, so it spares even a file that only may be the user's.
  const spared = usersFiles(user, (agent) => hasTraces(user, agent));
  for (const worktree of [...(root ? [here] : []), ...otherWorktrees(here)]) {
    const present = AGENTS.filter((agent) => hasTraces(worktree, agent));
    const kept = worktree === here ? [] : present.filter((agent) => isCommitted(worktree, agent));
    const leaving = present.filter((agent) => !kept.includes(agent));
    planRemoval(plan, worktree, leaving, spared);
    if (kept.length > 0) {
      const names = kept.map(({ name }) => name).join(', ');
      warn(`'${worktree.root}' keeps its committed set-up for ${names}; merge the removal, or run this there`);
    }
  }
  planLocalRemoval(plan, here, local);
  return carryOut(plan, here)
    .filter(isChange)
    .map((edit) => `${whatIsIn(edit)} in ${relative(here.root, edit.parts[0].path)}`);
}

function isCommitted(worktree: WorktreeRoot, agent: Agent): boolean {
  const [hooks] = partsOf(agent, worktree);
  const name = hooks && nameIn(worktree, hooks);
  return name !== undefined && namesUs(committedText(worktree, name));
}
