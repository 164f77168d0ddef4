// Installs and removes an agent's integration.
import { relative } from 'node:path';
import { invalid } from '../../errors.js';
import type { SetupChange, SetupReply } from '../../generated/types.js';
import { shellLine } from '../../model/command-line.js';
import type { Agent } from '../descriptor.js';
import { placeOf, type Scope, textIn } from '../places.js';
import { carryOut } from './apply.js';
import { requireAgent } from './choices.js';
import { hasTraces, isInPlace, namesUs, partsOf } from './layouts.js';
import { exclusionOf, hasLocalSetup, localPartsOf, nameIn } from './local.js';
import { type Edit, isChange, Plan, whatIsIn } from './plan.js';
import { planLocalRemoval, planRemoval } from './removal.js';
import { ignoredAmong, type WorktreeRoot } from './worktrees.js';

export interface SetupRequest {
  agent: string;
  remove?: boolean;
  /** Change no file that git tracks, and do so in every worktree of the clone. */
  local?: boolean;
  /** Only say what would change. */
  dryRun?: boolean;
}

export function setup({ root, env }: Scope, request: SetupRequest): SetupReply {
  const { remove = false, local = false, dryRun = false } = request;
  const agent = requireAgent(request.agent);
  if (local && !root) throw invalid('usage', '--local and --user cannot be used together');
  const scope = { root, env, local };
  const plan = new Plan();
  // A set-up for the project takes the place of a local one, whose files git would not show.
  if (root && (remove || !local) && hasLocalSetup(scope, agent)) planLocalRemoval(plan, { root, env }, [agent]);
  let last: string[] = [];
  if (remove) planRemoval(plan, scope, local ? [] : [agent]);
  else last = root && local ? planLocal(plan, { root, env }, agent) : planShared(plan, scope, agent);

  const place = placeOf(scope);
  const edits = carryOut(plan, scope, dryRun).filter((edit) => isChange(edit) || edit.before !== undefined || remove);
  return {
    agent: agent.name,
    scope: place.scope,
    dryRun,
    changes: edits.map((edit) => describeEdit(scope, edit)),
    steps: remove ? [] : [...agent.steps(place).filter((step) => step !== false), ...untestedNote(agent), ...last],
  };
}

/** Gives what is left for the user to do. */
function planShared(plan: Plan, scope: Scope, agent: Agent): string[] {
  const parts = partsOf(agent, scope);
  plan.add(parts);
  if (!scope.root) return ['Sessions that start from now on use it.'];
  const worktree = { root: scope.root, env: scope.env };
  const names = new Set(parts.flatMap((part) => nameIn(worktree, part) ?? []));
  const ignored = ignoredAmong(worktree, [...names]);
  return [
    'Commit these files, so that every worktree has them.',
    ...(ignored.length > 0
      ? [`git ignores some of them, so first run: ${shellLine(['git', 'add', '-f', ...ignored])}`]
      : []),
  ];
}

/** Gives what is left for the user to do. */
function planLocal(plan: Plan, worktree: WorktreeRoot, agent: Agent): string[] {
  const worktrees = localPartsOf(agent, worktree);
  // A local set-up is refused on top of another, because removal could not tell their files apart.
  const taken = worktrees
    .filter(({ worktree }) => hasTraces(worktree, agent))
    .flatMap(({ untracked }) => untracked)
    .find(isInPlace);
  if (taken && !hasLocalSetup(worktree, agent))
    throw invalid(
      'settings-conflict',
      `'${taken.path}' is part of another set-up for ${agent.name}; nothing was changed`,
      {
        data: { path: taken.path },
        hint: `commit that set-up, or first run 'git handoff setup ${agent.name} --remove' where it is`,
      },
    );
  const leftOut = worktrees.flatMap(({ tracked }) => tracked).filter(({ path }) => !namesUs(textIn(path)));
  const hookFile = partsOf(agent, { ...worktree, local: true })[0]?.path;
  if (leftOut.some(({ path }) => path === hookFile))
    throw invalid('settings-conflict', `cannot add the hooks to '${hookFile}': git tracks it; nothing was changed`, {
      data: { path: hookFile },
      hint: `to change nothing in the project, run 'git handoff setup ${agent.name} --user'`,
    });
  // The exclude file is written first, so that git never shows the others.
  plan.add([exclusionOf(agent, worktrees), ...worktrees.flatMap(({ untracked }) => untracked)]);
  return [
    ...leftOut.map(({ path, what }) => `git tracks '${shown(worktree, path)}', so ${what} could not go there.`),
    'Run this again when you have made another worktree, or list these files in .worktreeinclude.',
  ];
}

function untestedNote({ title, lowestVersion }: Agent): string[] {
  return lowestVersion
    ? []
    : [`This set-up is untested with ${title}: check that a handed-off worktree denies an edit.`];
}

function describeEdit(scope: Scope, edit: Edit): SetupChange {
  const { parts, before, after } = edit;
  const action =
    before === after ? 'keep' : before === undefined ? 'create' : after === undefined ? 'delete' : 'update';
  const entry = [...new Set(parts.flatMap((part) => part.entry ?? []))].join('\n') || null;
  return { path: shown(scope, parts[0].path), what: whatIsIn(edit), action, entry };
}

function shown({ root }: Scope, path: string): string {
  return root ? relative(root, path).replaceAll('\\', '/') : path;
}
