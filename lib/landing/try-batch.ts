// Claims a batch and tests it. Then it lands the part that passed, and sends back the change that failed.

import { scan } from '../actions/evidence/scan.js';
import { assertNotStopped, type Check, type Failure } from '../checkouts/check-run.js';
import type { Scratch } from '../checkouts/scratch.js';
import type { HandoffError } from '../errors.js';
import { type CheckOptions, LOOK_AT_COMMIT } from '../gate/checks.js';
import type { CommandLine } from '../generated/types.js';
import type { CodeCommit } from '../git/revisions.js';
import type { Board } from '../model/board.js';
import { commandText } from '../model/command-line.js';
import { sameCommand } from '../model/rules/evidence.js';
import { endOfOutput } from '../views/output-text.js';
import { shortId } from '../views/text.js';
import type { Member } from './batch.js';
import { commandsFor, judgeBatch, type Trial } from './judge.js';
import type { Lander } from './lander.js';
import { publish } from './publish.js';
import { reportRedTarget, withdrawRedTarget } from './red-target.js';
import type { Results } from './results.js';

interface Attempt extends Omit<Trial, 'git'>, Pick<CheckOptions, 'onProgress' | 'signal'> {
  lander: Lander;
  results: Results;
  board: Board;
  scratch: Scratch;
}

/** The target fails a command that only these tasks require, so others can still land. */
export interface Halt {
  tasks: string[];
  error: HandoffError;
}

/** The members that come after a failed one are left for the next batch. */
export async function tryBatch(attempt: Attempt, members: Member[]): Promise<Halt | undefined> {
  const { lander, target, policy, checker } = attempt;
  const { context } = lander;
  if (commandsFor(policy, members)[0] === LOOK_AT_COMMIT)
    context.warn(
      `no command is required, so nothing tests what lands; add 'require' to .handoffconfig on ${target.branch}`,
    );
  await lander.take(members.map(({ task }) => task));
  const verdict = await judgeBatch({ git: context.repository.git, checker, target, policy }, members);
  await recordFlaky(attempt, members);
  if ('redTarget' in verdict) return haltFor(attempt, members, verdict.redTarget);
  const { passed, culprit } = verdict;
  const tested = passed.at(-1)?.tip;
  if (tested) {
    // The culprit was judged on top of every member that passed, so it is not blamed if one of those goes back.
    if (!(await scansAgree(attempt, passed, tested))) return undefined;
    await landPassed(attempt, passed, tested);
  }
  if (culprit) await sendBack(attempt, culprit.member, culprit.failure);
  return undefined;
}

async function haltFor({ lander, target, policy }: Attempt, members: Member[], failure: Failure): Promise<Halt> {
  const error = await reportRedTarget(lander, target, failure);
  const failed = (command: CommandLine): boolean => sameCommand(command, failure.check.command);
  if (failure.isSetup || policy?.require.some(failed)) throw error;
  return {
    error,
    tasks: members.filter(({ task }) => task.definition.commands.some(failed)).map(({ task }) => task.uid),
  };
}

async function recordFlaky({ lander, checker, results }: Attempt, members: Member[]): Promise<void> {
  for (const pair of checker.flaky.splice(0)) {
    const { task } = members.find(({ tip }) => tip.tree === pair.passed.after.content) ?? (members[0] as Member);
    await lander.noteFlaky(task, pair);
    const reports = [(await lander.store(pair.failed)).report.sha256, (await lander.store(pair.passed)).report.sha256];
    results.reply.flaky.push({ task: task.name, command: commandText(pair.passed.command), reports });
  }
}

/** The rules finish a task that requires a scan only on a scan by its present holder. One that fails it goes back. */
async function scansAgree(
  { lander, scratch, results }: Attempt,
  members: Member[],
  tested: CodeCommit,
): Promise<boolean> {
  const context = { ...lander.context, repository: scratch.repository };
  for (const { task } of members.filter((member) => member.task.definition.scan)) {
    await scratch.checkOut(tested.commit);
    const { coverage, conclusion, report } = await scan(context, { task: task.name });
    if (coverage.status === 'complete' && conclusion === task.definition.scan) continue;
    const detail = `the scan that it requires was ${coverage.status}, and concluded: ${conclusion ?? 'nothing'}`;
    await lander.sendBack(task, `Cannot land: ${detail}`, 'failed');
    results.returned(task, { why: 'failed', detail, report: report?.sha256 ?? null });
    return false;
  }
  return true;
}

async function landPassed(attempt: Attempt, members: Member[], tested: CodeCommit): Promise<void> {
  const { lander, results, board, target, policy, checker } = attempt;
  assertNotStopped(attempt.signal);
  const passesFor = (some: Member[]): Check[] =>
    commandsFor(policy, some).flatMap((command) => checker.passOf(tested, command) ?? []);
  // A task that requires nothing still needs an observation by its lander, and takes those of the batch.
  const passesOf = (member: Member): Check[] => passesFor(passesFor([member]).length > 0 ? [member] : members);
  await publish(lander, target, { members, target: target.branch, passesOf });
  for (const { task, commit } of members) {
    results.landed(task, commit);
    attempt.onProgress(`landed ${task.name} as ${shortId(commit)}`);
  }
  await withdrawRedTarget(lander, board, target, ({ definition }) =>
    definition.commands.every((command) => checker.passOf(tested, command)),
  );
}

async function sendBack(
  { lander, results, target }: Attempt,
  { task }: Member,
  { check, how }: Failure,
): Promise<void> {
  const detail = `'${commandText(check.command)}' ${how} once it was merged with ${target.name}`;
  await lander.sendBack(task, `Cannot land: ${detail}`, 'failed', check);
  const { report } = await lander.store(check);
  results.returned(task, { why: 'failed', detail, report: report.sha256, output: endOfOutput(check.output) });
}
