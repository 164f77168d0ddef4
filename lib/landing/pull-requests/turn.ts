// One turn at one submission's pull request: look, decide and act, until it waits or has left the host.
//
// Looking takes no lock. Whatever changes the host is done under the lander's claim, after another look, so no two machines act
// on one pull request. Each such act is safe to repeat, so a turn that is cut short is made good by the next.
import { setTimeout as sleep } from 'node:timers/promises';
import { askPersonSteps } from '../../actions/ownership/ask-person.js';
import { assertNotStopped, type Failure } from '../../checkouts/check-run.js';
import { HandoffError } from '../../errors.js';
import type { PullRequest } from '../../forges/forge.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import type { Board } from '../../model/board.js';
import { commandText } from '../../model/command-line.js';
import { holds } from '../../model/holder.js';
import type { Submission, Task } from '../../model/state.js';
import { policyAt } from '../../project/policy.js';
import { fetchTarget } from '../../project/target.js';
import { SubmissionPolicies } from '../../project/unattended-policy.js';
import { listOf, oneLine, shortId } from '../../views/text.js';
import { examineAlone } from '../examine.js';
import type { Results } from '../results.js';
import { returnStatement } from '../statements.js';
import { submittedChange } from './branch.js';
import { type Checking, failureOf, failureOfMerge, recheckTarget } from './check.js';
import { decide, type Step, type Wait, wait } from './decide.js';
import { mergeMessageOf } from './description.js';
import { finishMerged } from './finish.js';
import type { Host } from './host.js';
import { describe, open, reply, retitle } from './posts.js';
import { Recorder } from './recorder.js';
import { failureSteps, rejectionSteps, withClosingWords } from './send-back.js';
import { type Head, type Memory, type Scene, type Seen, survey } from './survey.js';
import { updateBranch } from './update.js';

/** What the turns of one `land` share. A turn that fetches the target leaves it here for the next. */
export interface Tending extends Checking, Pick<Scene, 'target' | 'mayExecute' | 'leastApprovals'> {
  host: Host;
  signal?: AbortSignal;
}

export type Outcome =
  | (Wait & Partial<Pick<Memory, 'number' | 'url'>>)
  | { kind: 'leave' }
  | { kind: 'landed'; commit: string }
  | { kind: 'returned'; cause: Parameters<Results['returned']>[1] }
  | { kind: 'asked'; question: string };

/** A turn needs about eight steps at most. More mean that the host keeps changing, and a later turn goes on. */
const MOST_STEPS = 16;
const MERGE_RETRY_MS = 2000;
/** All that a caller who executes nothing does. It leaves the rest to `land`. */
const ANNOUNCING: Step['kind'][] = ['wait', 'leave', 'open', 'reply', 'retarget', 'describe'];

export class Turn {
  private readonly tending: Tending;
  private readonly uid: string;
  private readonly submission: Submission;
  private readonly recorder: Recorder;
  private isMergeRefused = false;
  private hasFetchedMerge = false;

  constructor(tending: Tending, task: Task) {
    this.tending = tending;
    this.uid = task.uid;
    this.submission = task.submission as Submission;
    this.recorder = new Recorder(tending.lander, task.uid, this.submission.id);
  }

  private get memory(): Memory | undefined {
    return this.recorder.memory;
  }

  run(): Promise<Outcome> {
    return this.takeSteps().catch(async (error: unknown) => {
      if (error instanceof HandoffError && error.code === 'queue-changed') await this.recorder.recordIfTakenOut();
      throw error;
    });
  }

  private async takeSteps(): Promise<Outcome> {
    const { lander, signal, mayExecute } = this.tending;
    for (let steps = 0; steps < MOST_STEPS; steps++) {
      assertNotStopped(signal);
      const { scene, pullRequest } = await this.look();
      const seen = await survey(scene, pullRequest);
      const step = decide(seen.facts);
      if (step.kind === 'wait') return this.rest(step);
      if (step.kind === 'leave') return step;
      if (!mayExecute && !ANNOUNCING.includes(step.kind))
        return this.rest(wait('check', "waits for 'git handoff land' or 'run'"));
      if (holds(lander.caller, scene.task)) {
        const outcome = await this.carryOut(step, scene, seen, pullRequest as PullRequest);
        if (outcome) return outcome;
      } else await lander.take([scene.task]);
      if (this.memory) await this.tending.host.lookAfresh(this.memory.number);
    }
    return this.rest({ ...wait('host', 'waits for the host to settle'), isBrief: true });
  }

  private async look(): Promise<{ scene: Scene; pullRequest: PullRequest | undefined }> {
    const { tending } = this;
    const { host, lander, checker, mayExecute, leastApprovals } = tending;
    const { context } = lander;
    const { board } = await readSnapshot(context, { quiet: true });
    const task = this.recorder.recall(board);
    const pullRequest = await this.find(board);
    if (pullRequest?.state === 'merged' && !this.hasFetchedMerge) {
      tending.target = { ...(await fetchTarget(context)), home: tending.target.home };
      this.hasFetchedMerge = true;
    }
    const { target } = tending;
    const { git } = await checker.mergingCheckoutAt(target.commit);
    const scene: Scene = {
      context,
      git,
      host,
      board,
      target,
      policy: await new SubmissionPolicies(git, board, target, await policyAt(git, target)).of(task),
      task,
      submission: task.submission as Submission,
      change: await submittedChange(git, board, task, target),
      memory: this.memory,
      mayExecute,
      leastApprovals,
    };
    return { scene, pullRequest };
  }

  /** Branch names get used again, so the branch is searched for only while no number is known. */
  private async find(board: Board): Promise<PullRequest | undefined> {
    const { host } = this.tending;
    const { pushed, commit } = this.submission;
    const known = host.latest(this.memory?.number);
    if (known) return known;
    const found = await host.forge.findPullRequest(pushed as string, { endedAt: commit });
    if (!found) return undefined;
    const earlier = board
      .effectiveHistory(this.uid)
      .map(({ annotations }) => annotations?.['pull-request'])
      .findLast((each) => each?.number === found.number);
    // A person has been asked about its end already.
    if (earlier?.isClosed && found.state !== 'open') return undefined;
    this.adopt(found, earlier);
    return found;
  }

  private adopt(pullRequest: PullRequest, earlier?: Partial<Memory>): void {
    this.tending.host.remember(pullRequest);
    this.recorder.adopt(pullRequest, earlier);
  }

  /** Resolves to nothing if the turn goes on. Only `open` is carried out without a pull request. */
  private async carryOut(step: Step, scene: Scene, seen: Seen, pullRequest: PullRequest): Promise<Outcome | undefined> {
    const { host, checker } = this.tending;
    const head = seen.head as Head;
    switch (step.kind) {
      case 'open': {
        const { opened, titled } = await open(scene, seen.facts.base);
        this.adopt(opened, { titled });
        break;
      }
      case 'retarget':
        await host.forge.updatePullRequest(pullRequest.number, { base: seen.facts.base });
        break;
      case 'reply':
        this.recorder.remember(await reply(scene, pullRequest));
        break;
      case 'describe':
        await this.describe(scene, pullRequest, head);
        break;
      case 'update':
        await updateBranch(scene, checker, pullRequest.branch, head);
        break;
      case 'check':
        return this.check(scene, head);
      case 'merge':
        return this.merge(scene, pullRequest, head);
      case 'relay': {
        this.recorder.remember({ relayed: [...(this.memory?.relayed ?? []), ...step.requests.ids] });
        await this.recorder.recordLeaving('is sent back', await rejectionSteps(scene, pullRequest.url, step.requests));
        return { kind: 'returned', cause: { why: 'rejected', detail: `changes were asked for in ${pullRequest.url}` } };
      }
      case 'ci-failed': {
        await this.recorder.recordLeaving(
          'is sent back',
          await failureSteps(scene, pullRequest.url, head, step.checks),
        );
        const names = listOf(step.checks.map(({ name }) => oneLine(name, 80)));
        return { kind: 'returned', cause: { why: 'failed', detail: `CI failed on ${pullRequest.url}: ${names}` } };
      }
      case 'conflict': {
        const { name } = scene.target;
        const detail = `${pullRequest.url} conflicts with ${name} in ${listOf(step.paths)}; merge ${name} into its branch`;
        const cause = { why: 'conflict' as const, evidence: null };
        await this.recorder.recordLeaving('is sent back', [returnStatement(scene.board, scene.task, detail, cause)]);
        return { kind: 'returned', cause: { why: 'conflict', detail, paths: step.paths } };
      }
      case 'finish':
        return this.finish(scene, pullRequest, step.commit);
      case 'ask':
        return this.ask(scene, await withClosingWords(scene, pullRequest, step.question));
    }
    return undefined;
  }

  private async describe(scene: Scene, pullRequest: PullRequest, head: Head): Promise<void> {
    const { task } = scene;
    this.recorder.remember(await retitle(scene, pullRequest, head.title));
    const described = await describe(scene, pullRequest, head);
    // The policy may have come to ask for more since the submission, which `status` and `review` should then say too.
    if (head.holds.length > 0 && !head.isEdited && task.submission?.gate.approvals === 0)
      await this.tending.lander.noteGate(task, head.gate);
    this.recorder.remember(described);
  }

  /** The status is for the head. Its merge with the target is checked too, as a hold is set only on work that passes there. */
  private async check(scene: Scene, head: Head): Promise<Outcome | undefined> {
    const { lander, checker } = this.tending;
    const { git, board, task, target, policy } = scene;
    const failure = (await failureOf(scene, this.tending, head)) ?? (await failureOfMerge(scene, this.tending, head));
    if (failure) return this.sendBack(scene, failure);
    await examineAlone({ git, board, target, policy, lander, checker }, task);
    this.recorder.vouchFor(head.commit);
    return undefined;
  }

  private async sendBack({ task, target }: Scene, failure: Failure): Promise<Outcome> {
    const { lander } = this.tending;
    const command = `'${commandText(failure.check.command)}'`;
    const detail = `${command} ${failure.how} on ${this.memory?.url}, as it is or merged with ${target.name}`;
    const body = await lander.store(failure.check);
    await this.recorder.recordLeaving('is sent back', [
      { type: 'capture', subject: task.uid, preconditions: {}, body },
      (earlier, next) =>
        returnStatement(next, next.requireTask(task.uid), detail, { why: 'failed', evidence: earlier.at(-1) ?? null }),
    ]);
    return { kind: 'returned', cause: { why: 'failed', detail } };
  }

  private async merge(scene: Scene, pullRequest: PullRequest, head: Head): Promise<Outcome | undefined> {
    const { host, lander, signal } = this.tending;
    const { context, task } = scene;
    // The target may have moved since the head was checked.
    const failure = await failureOfMerge(scene, this.tending, head);
    if (failure) return this.sendBack(scene, failure);
    // This asks the home remote, so a stop, a note or an edit on any machine is in time until now.
    await lander.keep([{ task, tip: head, commit: head.commit, before: null, gate: head.gate }]);
    const wording = {
      title: `${pullRequest.title} (#${pullRequest.number})`,
      message: mergeMessageOf(scene.board, task, head.change),
    };
    const result = await host.forge.merge(pullRequest.number, head.commit, wording);
    if (result.outcome === 'queued') return this.rest(wait('host', "waits in the host's merge queue"));
    if (result.outcome !== 'refused') return undefined;
    // A host may refuse for a moment, while it catches up with a new status.
    if (this.isMergeRefused) {
      context.warn(`the host did not merge ${pullRequest.url}: ${oneLine(result.reason, 300)}`);
      this.recorder.remember({ refused: pullRequest.version });
    } else await sleep(MERGE_RETRY_MS, undefined, { signal }).catch(() => {});
    this.isMergeRefused = true;
    return undefined;
  }

  private async finish(scene: Scene, { url }: PullRequest, commit: string): Promise<Outcome> {
    await this.recorder.recordMerge(scene.task);
    await recheckTarget(scene, this.tending);
    const unmet = await finishMerged(scene, this.tending, commit);
    if (!unmet) return { kind: 'landed', commit };
    return this.ask(scene, `${url} was merged as ${shortId(commit)}, but there ${unmet}. What should be done?`);
  }

  private async ask({ task }: Scene, question: string): Promise<Outcome> {
    this.recorder.remember({ isClosed: true });
    await this.recorder.recordLeaving('has ended', askPersonSteps(task, question));
    return { kind: 'asked', question };
  }

  private async rest(step: Wait): Promise<Outcome> {
    await this.recorder.recordWait(step);
    return { ...step, number: this.memory?.number, url: this.memory?.url };
  }
}
