// Checks a stack of changes on the target, and works out who is at fault if it fails.
import type { Failure } from '../checkouts/check-run.js';
import type { CommandLine } from '../generated/types.js';
import type { Git } from '../git/git.js';
import { type CodeCommit, requireCommit } from '../git/revisions.js';
import { sameCommand } from '../model/rules/evidence.js';
import type { Task } from '../model/state.js';
import { requiredCommands } from '../project/policy.js';
import type { Policy } from '../project/policy-file.js';
import type { Target } from '../project/target.js';
import { listOf } from '../views/text.js';
import { bisect, type Probe } from './bisect.js';
import { type Checker, LOOK_AT_COMMIT } from './checker.js';

export interface Ground {
  git: Git;
  checker: Checker;
  target: Target;
  policy: Policy | null;
}

export interface Stacked {
  task: Task;
  /** The target with this change and all before it. */
  tip: CodeCommit;
  /** The policy that it brings. */
  newPolicy?: Policy | null;
}

export type Blame<Change> =
  /** The last of `passed` has passed every command that any of them requires. */
  | { passed: Change[]; culprit?: { change: Change; failure: Failure } }
  /** `failure` is that of the stack, which led to the look at the target. */
  | { redTarget: Failure; failure: Failure };

/** A change is blamed only if it has failed twice, and the target alone has passed in between. */
export async function checkStack<Change extends Stacked>(ground: Ground, stack: Change[]): Promise<Blame<Change>> {
  const { checker, policy, target } = ground;
  const probes: Probe[] = [];
  const failures = new Map<number, Failure>();
  const cleared: CommandLine[] = [];
  for (;;) {
    const next = bisect(stack.length, probes);
    if ('lands' in next) {
      const change = stack[next.lands];
      const failure = failures.get(next.lands + 1);
      const culprit = next.blamesNext && change && failure ? { change, failure } : undefined;
      return { passed: stack.slice(0, next.lands), culprit };
    }
    const tested = stack.slice(0, next.test);
    const { tip, newPolicy } = tested.at(-1) as Change;
    checker.tasks = tested.map(({ task }) => task.name);
    const what = `${target.name} + ${listOf(checker.tasks)}`;
    const failure = await checker.test(tip, commandsFor(policy, tested), newPolicy ?? policy, what);
    probes.push({ size: next.test, passed: !failure });
    if (!failure) continue;
    failures.set(next.test, failure);
    if (cleared.some((command) => sameCommand(command, failure.check.command))) continue;
    const redTarget = await failureOfTarget(ground, tested, failure);
    if (redTarget) return { redTarget, failure };
    cleared.push(failure.check.command);
  }
}

/** A change of the policy must pass the commands of both, or it could leave the target red. */
export function commandsFor(policy: Policy | null, stack: Stacked[]): CommandLine[] {
  const require = [policy, stack.at(-1)?.newPolicy].flatMap((each) => each?.require ?? []);
  const required = requiredCommands({ require }, ...stack.map(({ task }) => task));
  return required.length > 0 ? required : [LOOK_AT_COMMIT];
}

/** How the target fails by itself, if it does so twice. */
async function failureOfTarget(
  { git, checker, target, policy }: Ground,
  stack: Stacked[],
  { check: { command }, isSetup }: Failure,
): Promise<Failure | undefined> {
  const project = policy?.require ?? [];
  const asker = stack.find(({ task }) => task.definition.commands.some((each) => sameCommand(each, command)));
  // A command that only a new policy requires says nothing of the target.
  const isOwn = !isSetup && asker !== undefined && !project.some((each) => sameCommand(each, command));
  const commands = [...project, ...(isOwn ? [command] : []), ...(isSetup ? [LOOK_AT_COMMIT] : [])];
  const alone = (): Promise<Failure | undefined> =>
    checker.test(target, commands, policy, `${target.name} alone`, { now: true });
  const failure = await alone();
  if (!failure) return undefined;
  if (isOwn && sameCommand(failure.check.command, command)) {
    // A task's own command may be meant to fail without the task. It tells against the target only if it used to pass.
    const { submission, name } = asker.task;
    const base = submission ? await requireCommit(git, submission.base) : target;
    if (base.tree === target.tree || (await checker.test(base, commands, policy, `where ${name} began`)))
      return undefined;
  }
  return alone();
}
