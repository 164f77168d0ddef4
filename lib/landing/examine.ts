// Examines agents' work before it lands or is reviewed, and records the holds that this finds.
import type { Failure } from '../checkouts/check-run.js';
import { isNetworkFault } from '../checkouts/network-fault.js';
import { refused } from '../errors.js';
import { bisect, type Probe } from '../gate/bisect.js';
import type { Checker } from '../gate/checker.js';
import { gateOf, touchedBy } from '../gate/gate.js';
import { type AgentsWork, failedTrialReason, type Suspicion, standingHold, suspicionOf } from '../gate/holds.js';
import type { HoldReason } from '../generated/types.js';
import type { Git } from '../git/git.js';
import { plumbingCommit } from '../git/merge.js';
import { readObjects } from '../git/objects.js';
import type { CodeCommit } from '../git/revisions.js';
import { makerOf } from '../model/authorship.js';
import type { Board } from '../model/board.js';
import { commandText } from '../model/command-line.js';
import { isApproved } from '../model/stage.js';
import type { Entry, Submission, Task } from '../model/state.js';
import { mergeChange, readChange } from '../project/change.js';
import { requiredCommands } from '../project/policy.js';
import type { Policy } from '../project/policy-file.js';
import type { Target } from '../project/target.js';
import { SubmissionPolicies } from '../project/unattended-policy.js';
import { listOf } from '../views/text.js';
import type { Batch, Member } from './batch.js';
import type { Lander } from './lander.js';
import { addsToBatch } from './stacking.js';

export interface Examiner {
  git: Git;
  board: Board;
  target: Target;
  /** The policy that judges the work. */
  policy: Policy | null;
  lander: Lander;
  checker: Checker;
}

/** One task's work, on the commit that it was merged with. */
interface Subject {
  task: Task;
  work: AgentsWork;
  suspicion: Suspicion;
}

/** Why work must wait. `failure` is that of the target's tests, which is then the first reason. */
interface Grounds {
  reasons: HoldReason[];
  failure?: Failure;
}

/** Examines a batch that has passed its own checks. False means that a member is now held, so the rest must be stacked anew. */
export async function examineBatch(examiner: Examiner, members: Member[]): Promise<boolean> {
  const subjects: (Subject | undefined)[] = [];
  for (const { task, before, tip } of members)
    if (before)
      subjects.push(needsExamining(examiner, task) ? await subjectOf(examiner, task, before, tip) : undefined);
  const flagged = subjects
    .filter((subject) => subject !== undefined)
    .filter(({ suspicion }) => suspicion.reasons.length > 0);
  for (const subject of flagged) await hold(examiner, subject, await groundsAgainst(examiner, subject));
  if (flagged.length > 0) return false;
  for (const series of seriesIn(subjects)) if (!(await examineSeries(examiner, series))) return false;
  return true;
}

/**
 * Examines one submission as if it alone were merged, so that whoever reviews it sees the hold. One that conflicts or fails its
 * own checks is not held: it goes back when it comes to land.
 */
export async function examineAlone(examiner: Examiner, task: Task): Promise<void> {
  const { git, board, target, policy } = examiner;
  const { id, commit } = task.submission as Submission;
  if (!needsExamining(examiner, task) || !(await readObjects(git, [commit]))[0]) return;
  const change = await readChange(git, board, { task, commit, position: (board.entry(id) as Entry).position }, target);
  const merged = change.unrelated ? undefined : await mergeChange(git, change, target);
  if (!merged || !addsToBatch({ merged, onto: target })) return;
  const after = { commit: await plumbingCommit(git, merged.tree, [target.commit], task.name), tree: merged.tree };
  await examiner.checker.turnTo([makerOf(board, task)], policy);
  const subject = await subjectOf(examiner, task, target, after);
  const grounds = await groundsAgainst(examiner, subject);
  if (grounds.reasons.length === 0) return;
  const isTested = requiredCommands(policy, task).length > 0;
  if (isTested && (await failsTwice(examiner, after, [task], `${target.name} + ${task.name}`))) return;
  await hold(examiner, subject, grounds);
}

/**
 * Examines the submissions that wait for the host to merge them, so that `check` knows of their holds. As in a batch, no code
 * is executed while it lacks an approval that the policy asks of every change.
 */
export async function examinePullRequests(examiner: Examiner, { heldBack }: Pick<Batch, 'heldBack'>): Promise<void> {
  const { git, board, target, policy } = examiner;
  const policies = new SubmissionPolicies(git, board, target, policy);
  for (const { uid } of heldBack.filter(({ why }) => why === 'pull-request')) {
    const task = board.requireTask(uid);
    const gate = gateOf(board, [task], policy, { policyFile: false, protectedPaths: [] });
    if (isApproved(board, task.submission as Submission, gate))
      await examineAlone({ ...examiner, policy: await policies.of(task) }, task);
  }
}

/** Work with a hold has been examined, and only its reviewer has more to say. */
function needsExamining({ board, policy }: Pick<Examiner, 'board' | 'policy'>, task: Task): boolean {
  return makerOf(board, task) !== 'person' && !standingHold(board, task, policy);
}

async function subjectOf(examiner: Examiner, task: Task, before: CodeCommit, after: CodeCommit): Promise<Subject> {
  const work = { tasks: [task], maker: makerOf(examiner.board, task), before, after };
  return { task, work, suspicion: await suspicionOf(examiner.git, examiner.policy, work) };
}

/** The unbroken stretches of examined work. A person's or an approved change between them may rightly change the tests. */
function seriesIn(subjects: (Subject | undefined)[]): Subject[][] {
  const series: Subject[][] = [[]];
  for (const subject of subjects) {
    if (subject) series.at(-1)?.push(subject);
    else series.push([]);
  }
  return series.filter((each) => each.some(({ suspicion }) => suspicion.trial));
}

/**
 * Tries changes together: one may loosen a test and another break what it tested, and one trial is cheaper than one each.
 * If they fail, the first change with which they do is held.
 */
async function examineSeries(examiner: Examiner, series: Subject[]): Promise<boolean> {
  const probes: Probe[] = [];
  const groundsBySize = new Map<number, Grounds>();
  let step = bisect(series.length, probes);
  while ('test' in step) {
    const size = step.test;
    // Grounds rest on two failures already, so the bisection's own second look needs no run.
    const grounds =
      groundsBySize.get(size) ?? (await groundsAgainst(examiner, await together(examiner, series.slice(0, size))));
    groundsBySize.set(size, grounds);
    probes.push({ size, passed: grounds.reasons.length === 0 });
    step = bisect(series.length, probes);
  }
  const culprit = series[step.lands];
  if (culprit) await hold(examiner, culprit, groundsBySize.get(step.lands + 1) as Grounds);
  return !culprit;
}

async function together({ git, policy }: Examiner, subjects: Subject[]): Promise<Subject> {
  const first = subjects[0] as Subject;
  const last = subjects.at(-1) as Subject;
  if (first === last) return first;
  const work = { ...last.work, tasks: subjects.map(({ task }) => task), before: first.work.before };
  return { task: last.task, work, suspicion: await suspicionOf(git, policy, work) };
}

async function groundsAgainst(examiner: Examiner, { work, suspicion }: Subject): Promise<Grounds> {
  const { reasons, trial } = suspicion;
  const what = `${listOf(work.tasks.map(({ name }) => name))} with the tests of ${examiner.target.name}`;
  const failure = trial && (await failsTwice(examiner, trial.candidate, work.tasks, what));
  return failure ? { reasons: [failedTrialReason(trial, failure), ...reasons], failure } : { reasons };
}

/** One failure may be a flaky test. A fault of the network says nothing of the work, which then neither lands nor is held. */
async function failsTwice(
  { checker, policy }: Examiner,
  candidate: CodeCommit,
  tasks: Task[],
  what: string,
): Promise<Failure | undefined> {
  checker.tasks = tasks.map(({ name }) => name);
  const run = (): Promise<Failure | undefined> =>
    checker.test(candidate, requiredCommands(policy, ...tasks), policy, what);
  const failure = (await run()) && (await run());
  if (!failure || !isNetworkFault(failure)) return failure;
  throw refused('setup-failed', `'${commandText(failure.check.command)}' could not reach the network for ${what}`, {
    hint: "run 'git handoff land' again once it can",
  });
}

async function hold(examiner: Examiner, { task, work }: Subject, { reasons, failure }: Grounds): Promise<void> {
  const { git, board, policy, lander } = examiner;
  const touched = await touchedBy(git, policy, work.before.tree, work.after.tree);
  await lander.hold(task, gateOf(board, [task], policy, touched, { reasons }), reasons, failure?.check);
}
