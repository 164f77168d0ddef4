// Decides the next step for one submission's pull request. Pure. The caller carries the step out, looks again, and asks again.
import type { Check, Obstacle, PullRequest } from '../../forges/forge.js';
import type { PullRequestWait } from '../../generated/types.js';
import { listOf, oneLine } from '../../views/text.js';
import type { Requests } from './requests.js';

export interface CommonFacts {
  /** The target's branch. */
  target: string;
  /** The branch that it should be based on: that of the work below it, or the target. */
  base: string;
  /** The submitted tasks that must land first. */
  below: string[];
  /** The work below it was taken back, or a person's note or edit came after it was made. */
  isOutdated: boolean;
}

export interface UnopenedFacts extends CommonFacts {
  state: 'none';
  /** The target has the change already, or there is none. */
  isOnTarget: boolean;
}

export interface EndedFacts extends CommonFacts {
  state: 'merged' | 'closed';
  pullRequest: Pick<PullRequest, 'url' | 'base'>;
  /** The commit by which the target, as fetched, got it. */
  landedAs: string | null;
  /** Its prerequisites that are neither done nor submitted. */
  unfinished: string[];
  /** A person's note or edit came after the work was made. */
  hasUnseenWord: boolean;
}

export interface OpenFacts extends CommonFacts {
  state: 'open';
  pullRequest: Pick<PullRequest, 'base' | 'waitsFor'>;
  /** The host still shows an earlier head than the branch has. */
  isLagging: boolean;
  /** This is the first look at a new round, so the threads that led to it have no reply yet. */
  owesReplies: boolean;
  /** Its base is the target, or the branch of work that it was built on. Any other was chosen by a person. */
  isBaseOurs: boolean;
  requests: Requests | null;
  /** The paths in which its head conflicts with the target. */
  conflicts: string[];
  /** The target has commits that its head lacks. */
  isBehind: boolean;
  /** Its head still has the commits of work below it, which the host has since squashed or rebased. */
  hasLandedCommits: boolean;
  ci: CiFacts;
  /** Its head has passed our clean check. */
  isChecked: boolean;
  mayCheck: boolean;
  /** The host has the present description and status. */
  isDescribed: boolean;
  /** What it waits for in this store, if it lacks an approval. */
  awaitedApproval: string | null;
  automerge: boolean;
  /** Why only a person may merge this head, even under `automerge`. */
  barToMerge: string | null;
}

export interface CiFacts {
  /** Those of the head, without ours. */
  checks: Check[];
  /** Those of the target's tip, and of the commit at which the head parts from the target. Read only if a check has failed. */
  onTarget: Check[];
  onBase: Check[];
  /** The project has CI, and the head is too new for its silence to mean anything. */
  isExpected: boolean;
}

export type Facts = UnopenedFacts | EndedFacts | OpenFacts;

export interface Wait {
  kind: 'wait';
  waitsFor: NonNullable<PullRequestWait>;
  detail: string;
  /** It will be over in moments, so it is not worth a write to the ledger. */
  isBrief?: boolean;
}

export type Step =
  | Wait
  /** The host has no part in what comes next: the merge queue finishes the task, or sends it back. */
  | { kind: 'leave' }
  | { kind: 'open' | 'retarget' | 'reply' | 'update' | 'check' | 'describe' | 'merge' }
  | { kind: 'relay'; requests: Requests }
  | { kind: 'conflict'; paths: string[] }
  | { kind: 'ci-failed'; checks: Check[] }
  | { kind: 'finish'; commit: string }
  | { kind: 'ask'; question: string };

const FOR_REVIEWERS: Partial<Record<Obstacle, string>> = {
  draft: 'is a draft, and waits to be marked as ready',
  'changes-requested': 'waits for the reviewer who asked for changes',
  approval: 'waits for an approval at the host',
  threads: 'waits for its threads to be resolved',
};

export function decide(facts: Facts): Step {
  if (facts.state === 'none') return { kind: facts.isOnTarget || facts.isOutdated ? 'leave' : 'open' };
  return facts.state === 'open' ? whileOpen(facts) : afterEnd(facts);
}

function afterEnd(facts: EndedFacts): Step {
  const { state, pullRequest, landedAs, target, below, unfinished } = facts;
  const ask = (problem: string): Step => ({ kind: 'ask', question: `${pullRequest.url} ${problem}` });
  if (state === 'closed' && !landedAs)
    return ask('was closed without a merge. Say what to change for a new pull request, or abandon the task.');
  if (below.length > 0) return waitBelow(below);
  if (!landedAs)
    return ask(`was merged into ${pullRequest.base}, and ${target} does not have it. What should be done?`);
  if (unfinished.length > 0)
    return ask(`was merged, but the task waits for ${listOf(unfinished)}. What remains to be done after that?`);
  if (facts.hasUnseenWord)
    return ask('was merged, but its worker never saw the latest note or edit. What remains to be done?');
  return { kind: 'finish', commit: landedAs };
}

function whileOpen(facts: OpenFacts): Step {
  const { pullRequest, requests, below, isBaseOurs } = facts;
  if (facts.owesReplies) return { kind: 'reply' };
  if (facts.isOutdated) return { kind: 'leave' };
  if (facts.isLagging) return briefly('waits for the host to notice a push');
  if (requests) return { kind: 'relay', requests };
  if (isBaseOurs && pullRequest.base !== facts.base) return { kind: 'retarget' };
  // Until it is based on the target, a conflict or a failure may be that of the work below it.
  if (below.length > 0) return described(facts) ?? waitBelow(below);
  if (!isBaseOurs) return described(facts) ?? wait('merge', `was moved to ${pullRequest.base}, and waits for a person`);
  if (facts.conflicts.length > 0) return { kind: 'conflict', paths: facts.conflicts };
  if (facts.hasLandedCommits) return { kind: 'update' };
  const failure = afterFailedCi(facts);
  if (failure && failure.kind !== 'wait') return failure;
  if (!facts.isChecked && facts.mayCheck) return { kind: 'check' };
  return described(facts) ?? failure ?? untilReady(facts) ?? whenReady(facts);
}

function described({ isDescribed }: OpenFacts): Step | undefined {
  return isDescribed ? undefined : { kind: 'describe' };
}

/** A check that fails without the change too is no fault of the change. */
function afterFailedCi({ ci, target, isBehind }: OpenFacts): Step | undefined {
  const failed = ci.checks.filter(({ state }) => state === 'failed');
  if (failed.length === 0) return undefined;
  const stateIn = (checks: Check[], { name }: Check): Check['state'] | undefined =>
    checks.find((each) => each.name === name)?.state;
  const suspect = failed.filter((check) => stateIn(ci.onTarget, check) !== 'failed');
  if (suspect.length === 0) return wait('target', `waits for a mend of ${target}, where ${namesOf(failed)} fails too`);
  const own = suspect.filter((check) => stateIn(ci.onTarget, check) !== 'pending');
  if (own.length === 0) return wait('ci', `waits for CI on ${target}, to see whether ${namesOf(suspect)} fails there`);
  const wasInherited = isBehind && own.every((check) => stateIn(ci.onBase, check) === 'failed');
  return wasInherited ? { kind: 'update' } : { kind: 'ci-failed', checks: own };
}

function untilReady({ pullRequest, ci, awaitedApproval, isChecked }: OpenFacts): Step | undefined {
  const { waitsFor } = pullRequest;
  const pending = ci.checks.filter(({ state }) => state === 'pending');
  const manual = pending.filter(({ isManual }) => isManual);
  if (manual.length > 0) return wait('review', `waits for a person to start ${namesOf(manual)}`);
  if (pending.length > 0) return wait('ci', 'waits for CI');
  if (ci.checks.length === 0 && ci.isExpected) return wait('ci', 'waits a few minutes for CI to start');
  if (awaitedApproval) return wait('approval', awaitedApproval);
  if (!isChecked) return wait('check', "waits for the clean check, which 'git handoff land' or 'run' makes");
  if (waitsFor.includes('queue')) return wait('host', "waits in the host's merge queue");
  if (waitsFor.includes('checking')) return briefly('waits for the host to see whether it can be merged');
  // A check that the host requires may not have reported yet.
  if (waitsFor.includes('ci-running')) return wait('ci', 'waits for CI');
  const forReviewer = waitsFor.map((obstacle) => FOR_REVIEWERS[obstacle]).find(Boolean);
  return forReviewer ? wait('review', forReviewer) : undefined;
}

function whenReady({ pullRequest: { waitsFor }, automerge, barToMerge, isBehind }: OpenFacts): Step {
  // git merges it cleanly, so the host will too once the target has been merged into it.
  if (waitsFor.includes('conflict') && isBehind) return { kind: 'update' };
  if (!automerge) return wait('merge', 'waits for a person to merge it');
  if (barToMerge) return wait('merge', `waits for a person to merge it, as ${barToMerge}`);
  if (waitsFor.includes('behind') && isBehind) return { kind: 'update' };
  if (waitsFor.includes('rules')) return wait('merge', "waits for a person, as a rule of the host's is not met");
  return waitsFor.length > 0 ? briefly('waits for the host to see whether it can be merged') : { kind: 'merge' };
}

function namesOf(checks: Check[]): string {
  return listOf(checks.map(({ name }) => `'${oneLine(name, 80)}'`));
}

function waitBelow(below: string[]): Wait {
  return wait('below', `waits for ${listOf(below)} to land`);
}

function briefly(detail: string): Wait {
  return { ...wait('host', detail), isBrief: true };
}

export function wait(waitsFor: Wait['waitsFor'], detail: string): Wait {
  return { kind: 'wait', waitsFor, detail };
}
