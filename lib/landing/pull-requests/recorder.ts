// What a turn has learned of its pull request, and the writes that put it in the ledger for later turns on any machine.
import { isDeepStrictEqual } from 'node:util';
import { refused } from '../../errors.js';
import type { PullRequest } from '../../forges/forge.js';
import type { PullRequestAnnotation } from '../../generated/types.js';
import type { Proposal, Step } from '../../ledger/compose.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import type { Board } from '../../model/board.js';
import { holds } from '../../model/holder.js';
import { liveSubmission, stageOf } from '../../model/stage.js';
import type { Task } from '../../model/state.js';
import type { Lander } from '../lander.js';
import { noteStatement, requeueStatement } from '../statements.js';
import type { Wait } from './decide.js';
import type { Memory } from './survey.js';

export class Recorder {
  /** Undefined until the pull request has been opened or found. */
  memory: Memory | undefined;
  private readonly lander: Lander;
  private readonly uid: string;
  private readonly submission: string;
  /** The task's pull request in the ledger, when `memory` was last read from there. */
  private recorded: PullRequestAnnotation | undefined;
  private hasVouched = false;

  constructor(lander: Lander, uid: string, submission: string) {
    this.lander = lander;
    this.uid = uid;
    this.submission = submission;
  }

  /** Reads the task again. What the ledger has gained about its pull request replaces the memory. */
  recall(board: Board): Task {
    const task = this.stillSubmitted(board);
    if (isDeepStrictEqual(task.pullRequest, this.recorded)) return task;
    this.recorded = task.pullRequest;
    if (task.pullRequest) {
      const { waitsFor, detail, ...memory } = task.pullRequest;
      this.memory = memory;
    }
    return task;
  }

  adopt({ number, url }: PullRequest, { relayed, described, titled }: Partial<Memory> = {}): void {
    this.memory = { submission: this.submission, number, url, relayed, described, titled };
  }

  remember(changes: Partial<Memory>): void {
    this.memory = { ...(this.memory as Memory), ...changes };
  }

  vouchFor(commit: string): void {
    this.remember({ checked: commit });
    this.hasVouched = true;
  }

  /** Gives the claim up, and records what the pull request waits for if the ledger says otherwise. */
  async recordWait(step: Wait): Promise<void> {
    const { board } = await readSnapshot(this.lander.context, { quiet: true });
    if (this.waitStatements(board, step).length > 0)
      await this.lander.write((input) => this.waitStatements(input.board, step));
  }

  /** Records what has been done at the host in the same write as `steps`, which end the claim. */
  async recordLeaving(detail: string, steps: Step[]): Promise<void> {
    await this.lander.write(({ board }) => [this.note(this.stillSubmitted(board), detail), ...steps]);
  }

  /** A pull request that was merged before any turn recorded it would otherwise leave its task without a link. */
  async recordMerge(task: Task): Promise<void> {
    if (this.recorded?.number !== this.memory?.number) await this.lander.write(() => [this.note(task, 'is merged')]);
  }

  /** The ledger must know what this turn has opened or vouched for, or that could never be withdrawn. */
  recordIfTakenOut(): Promise<void> {
    return this.lander.write(({ board }) => {
      const task = board.requireTask(this.uid);
      const isTakenOut = task.submission?.id === this.memory?.submission && !liveSubmission(task);
      const isNews = task.pullRequest?.number !== this.memory?.number || this.hasVouched;
      return isTakenOut && isNews && task.state !== 'done' ? [this.note(task, 'was left at the host', 'host')] : [];
    });
  }

  private waitStatements(board: Board, step: Wait): Proposal[] {
    const task = this.stillSubmitted(board);
    const release = holds(this.lander.caller, task) ? [requeueStatement(board, task, 'it waits at the host')] : [];
    if (!this.memory) return release;
    const before = task.pullRequest;
    const isStillSo = step.isBrief && before?.submission === this.memory.submission && before.waitsFor !== null;
    const { waitsFor, detail } = isStillSo ? before : step;
    const isNews = !isDeepStrictEqual(before, this.annotation(waitsFor, detail));
    // Without the claim, what another machine has recorded meanwhile stands.
    const mayWrite = release.length > 0 || (stageOf(task) !== 'landing' && isDeepStrictEqual(before, this.recorded));
    return isNews && mayWrite ? [this.note(task, detail, waitsFor), ...release] : release;
  }

  private stillSubmitted(board: Board): Task {
    const task = board.requireTask(this.uid);
    if (liveSubmission(task, this.submission) && this.lander.mayTake(task)) return task;
    throw refused('queue-changed', `'${task.name}' was changed or taken while its pull request was looked at`);
  }

  /** As the ledger would store it, which is without what is undefined. */
  private annotation(waitsFor: PullRequestAnnotation['waitsFor'], detail: string): PullRequestAnnotation {
    return JSON.parse(JSON.stringify({ ...this.memory, waitsFor, detail }));
  }

  private note(task: Task, detail: string, waitsFor: PullRequestAnnotation['waitsFor'] = null): Proposal {
    return noteStatement(task, `${this.memory?.url} ${detail}`, { 'pull-request': this.annotation(waitsFor, detail) });
  }
}
