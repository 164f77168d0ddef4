// Gathers the facts on one submission's pull request, from the ledger, git and the host. It changes none of them.
import type { Check, PullRequest } from '../../forges/forge.js';
import { gateOf } from '../../gate/gate.js';
import { presentGate } from '../../gate/present-gate.js';
import type { Gate, PullRequestAnnotation } from '../../generated/types.js';
import type { Git } from '../../git/git.js';
import { isAncestor } from '../../git/history.js';
import { type Merge, mergeBase } from '../../git/merge.js';
import { readObjects } from '../../git/objects.js';
import { type CodeCommit, requireCommit } from '../../git/revisions.js';
import type { Context } from '../../ledger/context.js';
import type { Home } from '../../ledger/sync/home.js';
import { MINUTE } from '../../limits.js';
import { presentLife } from '../../model/attempts.js';
import { makerOf } from '../../model/authorship.js';
import type { Board } from '../../model/board.js';
import { conflictsOf, isRequirement } from '../../model/edit-conflicts.js';
import { unfinishedBefore } from '../../model/graph.js';
import { submissionsBelow, tasksOf } from '../../model/stack.js';
import { countedApprovals, isApproved, liveSubmission } from '../../model/stage.js';
import type { Entry, EntryOf, Submission, Task } from '../../model/state.js';
import { isOutdated, unseenWords } from '../../model/steering.js';
import { addsNothing, baseOf, type Change, mergeChange, readChange } from '../../project/change.js';
import { executionBar } from '../../project/execute-from.js';
import type { Policy } from '../../project/policy-file.js';
import type { Target } from '../../project/target.js';
import { digestOf } from '../../signing/canonical.js';
import { awaitedText } from '../../views/landing-text.js';
import { isAnswerOnly } from '../../views/last-words.js';
import { findOnTarget } from '../on-target.js';
import { fetchBranch, isEdited } from './branch.js';
import type { CiFacts, CommonFacts, EndedFacts, Facts, OpenFacts } from './decide.js';
import { descriptionOf, STATUS_NAME, titleOf } from './description.js';
import type { Host } from './host.js';
import { hasCiAt } from './repository-files.js';
import { requestsIn } from './requests.js';

/** How long CI may take to show its first check on a new head: where the project is seen to have CI, and where it is not. */
const CI_START_MS = { known: 3 * MINUTE, unknown: 15_000 };

/** What the ledger is to remember of a pull request, beside what it waits for. */
export type Memory = Omit<PullRequestAnnotation, 'waitsFor' | 'detail'>;

export interface Scene {
  context: Context;
  /** Runs on the target's own files, whose .gitattributes choose the merge drivers. */
  git: Git;
  host: Host;
  board: Board;
  target: Target & { home: Home };
  /** The one that judges this task's work. */
  policy: Policy | null;
  task: Task;
  submission: Submission;
  change: Change;
  memory: Memory | undefined;
  /** False for a caller that executes nothing. */
  mayExecute: boolean;
  /** The approvals that the caller asks for before a merge, whatever the policy allows. */
  leastApprovals: number;
}

/** The head of an open pull request, and what it needs. */
export interface Head extends CodeCommit {
  change: Change;
  /** The head merged with the target. */
  merged: Merge;
  /** Someone has changed it since it was submitted. */
  isEdited: boolean;
  gate: Gate;
  holds: string[];
  title: string;
  description: string;
  /** A digest of all that the host is to show for it. */
  stamp: string;
}

export interface Seen {
  facts: Facts;
  head?: Head;
}

export async function survey(scene: Scene, pullRequest: PullRequest | undefined): Promise<Seen> {
  const { git, target, change, submission } = scene;
  const common = commonFacts(scene);
  if (pullRequest?.state === 'open') return surveyOpen(scene, common, pullRequest);
  const found = await findOnTarget(git, target, change, submission, false);
  if (pullRequest && (await isForThisRound(scene, pullRequest)))
    return { facts: await endedFacts(scene, common, pullRequest, found) };
  return { facts: { ...common, state: 'none', isOnTarget: found !== undefined } };
}

/** The description of a pull request that is yet to be opened. */
export async function firstDescription(scene: Scene): Promise<string> {
  return describe(scene, holdsOf(scene, await gateFor(scene, scene.change)));
}

/** The tasks whose commits lie under the submitted one, landed or not, lowest first. */
function tasksBelow({ board, task, change }: Scene): Task[] {
  const underlying = change.underlying.toReversed().map((each) => each.task);
  const all = [...tasksOf(board, submissionsBelow(board, task)), ...underlying];
  return board.tasks(new Set(all.map(({ uid }) => uid).filter((uid) => uid !== task.uid)));
}

function commonFacts(scene: Scene): CommonFacts {
  const { board, task, target, change } = scene;
  const unlanded = tasksBelow(scene).filter(({ state }) => state !== 'done');
  const awaited = [...unlanded, ...unfinishedBefore(board, task).filter((each) => liveSubmission(each))];
  const standsOnAbandoned = change.underlying.some(
    (each) => each.fate === 'dropped' && each.task.state === 'abandoned',
  );
  return {
    target: target.branch,
    base: unlanded.at(-1)?.submission?.pushed ?? target.branch,
    below: [...new Set(awaited.map(({ name }) => name))],
    isOutdated: standsOnAbandoned || isOutdated(board, task),
  };
}

/** One that was merged while a worker made this round does not have this round's work. */
async function isForThisRound({ git, memory, submission, change }: Scene, pullRequest: PullRequest): Promise<boolean> {
  if (pullRequest.state === 'closed' || memory?.submission === submission.id) return true;
  const merged = await commitIfPresent(git, pullRequest.mergeCommit);
  return merged !== undefined && addsNothing(git, change, merged);
}

async function endedFacts(
  { git, board, task, target }: Scene,
  common: CommonFacts,
  pullRequest: PullRequest,
  found: string | undefined,
): Promise<EndedFacts> {
  const merged = await commitIfPresent(git, pullRequest.mergeCommit);
  const isOnTarget = merged !== undefined && (await isAncestor(git, merged.commit, target.commit));
  return {
    ...common,
    state: pullRequest.state as EndedFacts['state'],
    pullRequest,
    landedAs: isOnTarget ? merged.commit : (found ?? null),
    unfinished: unfinishedBefore(board, task).map(({ name }) => name),
    hasUnseenWord: unseenWords(board, task).length > 0,
  };
}

async function surveyOpen(scene: Scene, common: CommonFacts, pullRequest: PullRequest): Promise<Seen> {
  const { git, host, target, policy, submission } = scene;
  const memory = scene.memory as Memory;
  const head = await headOf(scene, pullRequest);
  const facts: OpenFacts = {
    ...common,
    state: 'open',
    pullRequest,
    isLagging: head.commit !== pullRequest.head,
    owesReplies: memory.submission !== submission.id,
    isBaseOurs: ownBases(scene).includes(pullRequest.base),
    requests: requestsIn(await host.feedbackOn(pullRequest), memory.relayed ?? []),
    conflicts: head.merged.conflicts,
    isBehind: !(await isAncestor(git, target.commit, head.commit)),
    hasLandedCommits: await hasLandedCommits(scene, head),
    ci: await ciFacts(scene, pullRequest, head),
    isChecked: memory.checked === head.commit,
    mayCheck: mayCheck(scene),
    isDescribed: memory.described === head.stamp,
    awaitedApproval: head.holds.length > 0 ? awaitedText(head.gate).replace(/^it /, '') : null,
    automerge: policy?.automerge ?? false,
    barToMerge: policy?.automerge ? await barToMerge(scene, pullRequest, head) : null,
  };
  return { facts, head };
}

/** The target, and the branches of the work below it. What an earlier round stood on counts, as it may still be based there. */
function ownBases(scene: Scene): (string | null | undefined)[] {
  const { board, task, target } = scene;
  const earlier = board.effectiveHistory(task.uid).flatMap(({ annotations }) => annotations?.submission?.on ?? []);
  return [
    target.branch,
    ...tasksBelow(scene).map(({ submission }) => submission?.pushed),
    ...earlier.map((id) => board.entry(id)?.annotations?.submission?.pushed),
  ];
}

async function headOf(scene: Scene, pullRequest: PullRequest): Promise<Head> {
  const { context, git, board, task, target, submission, memory } = scene;
  const isSubmitted = pullRequest.head === submission.commit;
  const fetched = isSubmitted ? undefined : await fetchBranch(context, target.home, pullRequest.branch);
  const tip = fetched ?? (await requireCommit(git, submission.commit));
  const change = fetched ? await readChange(git, board, { task, commit: tip.commit }, target) : scene.change;
  const edited = await isEdited(git, scene.change, tip, target);
  const gate = await gateFor(scene, edited ? change : scene.change);
  const holds = holdsOf(scene, gate);
  const title = titleOf(board, task, scene.change);
  const description = describe(scene, holds);
  return {
    ...tip,
    change,
    merged: change.unrelated ? { tree: tip.tree, conflicts: ['.'] } : await mergeChange(git, change, target),
    isEdited: edited,
    gate,
    holds,
    title,
    description,
    stamp: digestOf([title, description, memory?.checked === tip.commit && tip.commit]).slice(0, 16),
  };
}

async function gateFor({ git, board, task, target, policy }: Scene, change: Change): Promise<Gate> {
  const base = (await baseOf(git, change, target)) ?? target.commit;
  return (await presentGate(git, board, task, { target, policy, base, commit: change.commit })).gate;
}

function holdsOf({ board, submission }: Scene, gate: Gate): string[] {
  return isApproved(board, submission, gate) ? [] : gate.reasons;
}

function describe(scene: Scene, holds: string[]): string {
  const { board, task } = scene;
  const below = tasksBelow(scene).flatMap(({ state, pullRequest }) => (state !== 'done' && pullRequest?.number) || []);
  return descriptionOf(board, task, { holds, below, issue: issueOf(scene) });
}

/** The import put the issue's address at the end of the task's body. A later edit, perhaps an agent's, has no say. */
function issueOf({ board, task, host }: Scene): number | null {
  if (!task.imported) return null;
  const { body } = (board.entry(task.uid) as EntryOf<'add'>).body.definition;
  const number = host.forge.issueNumber(body.trim().split('\n').at(-1) ?? '');
  return task.imported.id.endsWith(`#${number}`) ? number : null;
}

/** A merge of the target leaves those commits in the history, but no longer in what the host shows as the change. */
async function hasLandedCommits({ git, target }: Scene, { change }: Head): Promise<boolean> {
  for (const { task, fate } of change.underlying) {
    const landed = fate === 'landed' && (await commitIfPresent(git, task.submission?.landing?.commit ?? null));
    if (!landed || (await isAncestor(git, landed.commit, change.commit))) continue;
    if (await isAncestor(git, landed.commit, target.commit)) return true;
  }
  return false;
}

async function ciFacts(scene: Scene, pullRequest: PullRequest, head: Head): Promise<CiFacts> {
  const { context, git, host, target, policy } = scene;
  const checksAt = async (commit: string | undefined): Promise<Check[]> =>
    commit ? (await host.forge.checks(commit)).filter(isProjects) : [];
  const checks = (await host.checksOf(pullRequest)).filter(isProjects);
  const hasFailed = checks.some(({ state }) => state === 'failed');
  const mayYetStart = async (): Promise<boolean> => {
    const age = context.now().getTime() - (await pushTimeOf(scene, head));
    if (age >= CI_START_MS.known) return false;
    if (policy?.automerge && age < CI_START_MS.unknown) return true;
    return (await hasCiAt(git, head.commit, host.forge.kind)) || (await checksAt(target.commit)).length > 0;
  };
  return {
    checks,
    onTarget: hasFailed ? await checksAt(target.commit) : [],
    onBase: hasFailed ? await checksAt(await mergeBase(git, head.commit, [target.commit])) : [],
    isExpected: checks.length === 0 && (await mayYetStart()),
  };
}

/** As near as every machine can tell alike. A commit that is dated in the future says nothing. */
async function pushTimeOf({ context, git, board, submission }: Scene, head: Head): Promise<number> {
  const submitted = Date.parse((board.entry(submission.id) as Entry).time);
  if (head.commit === submission.commit) return submitted;
  const committed = 1000 * Number(await git.text(['log', '-1', '--no-show-signature', '--format=%ct', head.commit]));
  return committed > context.now().getTime() + MINUTE ? submitted : Math.max(submitted, committed);
}

/** Leaves out our status, and a job named for this program: `git handoff check` fails for a hold, which no worker can mend. */
function isProjects({ name }: Check): boolean {
  return !name.includes(STATUS_NAME);
}

/** As in the merge queue, code is not executed while it lacks an approval that is asked of every change, unless a run made it. */
function mayCheck({ context, board, task, submission, policy, mayExecute }: Scene): boolean {
  if (!mayExecute || executionBar(context, board, task.uid)) return false;
  if (context.isRun && makerOf(board, task) === 'run') return true;
  return isApproved(board, submission, gateOf(board, [task], policy, { policyFile: false, protectedPaths: [] }));
}

async function barToMerge(scene: Scene, pullRequest: PullRequest, head: Head): Promise<string | null> {
  const { git, host, board, task, submission, change, memory, leastApprovals } = scene;
  if (countedApprovals(board, submission).length < leastApprovals) return 'nobody has reviewed it';
  if (memory?.refused === pullRequest.version) return 'the host has refused the merge';
  if (conflictsOf(board, task).some(isRequirement)) return 'two edits of its requirements conflict';
  const rounds = presentLife(board.effectiveHistory(task.uid)).flatMap(
    ({ annotations }) => annotations?.submission ?? [],
  );
  if (rounds.some(({ result }) => isAnswerOnly(result)) && requestsIn(await host.feedbackOn(pullRequest), []))
    return 'a reviewer got an answer and no change, and has not agreed';
  if (!head.isEdited) return null;
  if (head.gate.approvals > 0) return 'it has changed since it was approved';
  const hasAll = (await isAncestor(git, submission.commit, head.commit)) || (await addsNothing(git, change, head));
  return hasAll ? null : 'its branch no longer has all that was submitted';
}

async function commitIfPresent(git: Git, commit: string | null): Promise<CodeCommit | undefined> {
  return commit && (await readObjects(git, [commit]))[0] ? requireCommit(git, commit) : undefined;
}
