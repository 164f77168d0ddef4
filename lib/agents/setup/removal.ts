// What `setup --remove` and `uninstall` take out.
import { relative } from 'node:path';
import type { Context } from '../../ledger/context.js';
import type { Agent } from '../descriptor.js';
import { filesOf, type Scope, textIn } from '../places.js';
import { AGENTS } from '../registry.js';
import { carryOut } from './apply.js';
import { type Checkout, checkoutsOf, committedText } from './checkouts.js';
import { type AgentPart, hasTraces, isInPlace, namesUs, partsOf } from './layouts.js';
import { exclusionOf, hasLocalSetup, localPartsOf, nameIn } from './local.js';
import { realPathOf } from './part.js';
import { isChange, Plan, whatIsIn } from './plan.js';

/** `spared` has the real paths of files to leave alone. */
export function planRemoval(plan: Plan, scope: Scope, agents: Agent[], spared: string[] = []): void {
  const partsIn = (local: boolean): AgentPart[] => agents.flatMap((agent) => partsOf(agent, { ...scope, local }));
  const leftOver = partsIn(true).filter(({ path }) => namesUs(textIn(path)));
  const parts = unshared([...partsIn(false), ...leftOver], scope, agents);
  plan.remove(parts.filter(({ path }) => !spared.includes(realPathOf(path))));
}

export function planLocalRemoval(plan: Plan, checkout: Checkout, agents: Agent[]): void {
  for (const agent of agents) {
    const worktrees = localPartsOf(agent, checkout);
    for (const each of worktrees) plan.remove(unshared(each.untracked, each.checkout, agents));
    plan.remove([exclusionOf(agent, worktrees)]);
  }
}

/** A file that another set-up also uses, an agent's or the user's own, goes with the last of them. */
function unshared(parts: AgentPart[], scope: Scope, leaving: Agent[]): AgentPart[] {
  const usersOwn = scope.root ? AGENTS.filter((agent) => hasUserSetupBeside(scope, agent)) : [];
  const spared = usersOwn.flatMap((agent) => realPathsOf(agent, { ...scope, root: null }));
  return parts.filter(
    ({ path, sharedWith }) =>
      !spared.includes(realPathOf(path)) &&
      !sharedWith.some((each) => !leaving.includes(each) && hasTraces(scope, each)),
  );
}

/** In a repository at the home folder, or one that it links into, some files are both the project's and the user's. */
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
  const usersFiles = AGENTS.filter((agent) => hasTraces(user, agent)).flatMap((agent) => realPathsOf(agent, user));
  for (const checkout of [...(root ? [here] : []), ...checkoutsOf(here)]) {
    const present = AGENTS.filter((agent) => hasTraces(checkout, agent));
    const kept = checkout === here ? [] : present.filter((agent) => isCommitted(checkout, agent));
    const leaving = present.filter((agent) => !kept.includes(agent));
    planRemoval(plan, checkout, leaving, usersFiles);
    if (kept.length > 0) {
      const names = kept.map(({ name }) => name).join(', ');
      warn(`'${checkout.root}' keeps its committed set-up for ${names}; merge the removal, or run this there`);
    }
  }
  planLocalRemoval(plan, here, local);
  return carryOut(plan, here)
    .filter(isChange)
    .map((edit) => `${whatIsIn(edit)} in ${relative(here.root, edit.parts[0].path)}`);
}

function isCommitted(checkout: Checkout, agent: Agent): boolean {
  const [hooks] = partsOf(agent, checkout);
  const name = hooks && nameIn(checkout, hooks);
  return name !== undefined && namesUs(committedText(checkout, name));
}
