// Tests a batch, and works out who is at fault if it fails.

import type { Failure } from '../checkouts/check-run.js';
import { type Checker, LOOK_AT_COMMIT } from '../gate/checks.js';
import type { CommandLine } from '../generated/types.js';
import type { Git } from '../git/git.js';
import { requireCommit } from '../git/revisions.js';
import { sameCommand } from '../model/rules/evidence.js';
import type { Submission } from '../model/state.js';
import { requiredCommands } from '../project/policy.js';
import type { Policy } from '../project/policy-file.js';
import type { Target } from '../project/target.js';
import { listOf } from '../views/text.js';
import type { Member } from './batch.js';
import { bisect, type Probe } from './bisect.js';

export interface Trial {
  git: Git;
  checker: Checker;
  target: Target;
  policy: Policy | null;
}

export type Verdict =
  /** The last of `passed` has passed every command that any of them requires. */
  { passed: Member[]; culprit?: { member: Member; failure: Failure } } | { redTarget: Failure };

export async function judgeBatch(trial: Trial, members: Member[]): Promise<Verdict> {
  const { checker, policy, target } = trial;
  const probes: Probe[] = [];
  const failures = new Map<number, Failure>();
  const cleared: CommandLine[] = [];
  for (;;) {
    const step = bisect(members.length, probes);
    if ('lands' in step) {
      const [member, failure] = [members[step.lands] as Member, failures.get(step.lands + 1) as Failure];
      return { passed: members.slice(0, step.lands), culprit: step.blamesNext ? { member, failure } : undefined };
    }
    const tested = members.slice(0, step.test);
    const what = `${target.name} + ${listOf(tested.map(({ task }) => task.name))}`;
    const failure = await checker.test(
      (tested.at(-1) as Member).tip,
      commandsFor(policy, tested),
      (tested.at(-1)?.newPolicy ?? policy)?.setup ?? [],
      what,
    );
    probes.push({ size: step.test, passed: !failure });
    if (!failure) continue;
    failures.set(step.test, failure);
    if (cleared.some((command) => sameCommand(command, failure.check.command))) continue;
    const redTarget = await failureOfTarget(trial, tested, failure);
    if (redTarget) return { redTarget };
    cleared.push(failure.check.command);
  }
}

/** A change of the policy must pass the commands of both, or it could leave the target red. */
export function commandsFor(policy: Policy | null, members: Member[]): CommandLine[] {
  const require = [policy, members.at(-1)?.newPolicy].flatMap((each) => each?.require ?? []);
  const required = requiredCommands({ require }, ...members.map(({ task }) => task));
  return required.length > 0 ? required : [LOOK_AT_COMMIT];
}

/** How the target fails by itself, if it does so twice. */
async function failureOfTarget(
  { git, checker, target, policy }: Trial,
  members: Member[],
  { check: { command }, isSetup }: Failure,
): Promise<Failure | undefined> {
  const [project, setup] = [policy?.require ?? [], policy?.setup ?? []];
  const asker = members.find(({ task }) => task.definition.commands.some((each) => sameCommand(each, command)));
  // A command that only a new policy requires says nothing of the target.
  const isOwn = !isSetup && asker !== undefined && !project.some((each) => sameCommand(each, command));
  const commands = [...project, ...(isOwn ? [command] : []), ...(isSetup ? [LOOK_AT_COMMIT] : [])];
  const alone = (): Promise<Failure | undefined> => checker.test(target, commands, setup, `${target.name} alone`);
  const failure = await alone();
  if (!failure) return undefined;
  if (isOwn && sameCommand(failure.check.command, command)) {
    // A task's own command may be meant to fail without the task. It tells against the target only if it used to pass.
    const base = await requireCommit(git, (asker.task.submission as Submission).base);
    if (base.tree === target.tree || (await checker.test(base, [command], setup, `where ${asker.task.name} began`)))
      return undefined;
  }
  return alone();
}
