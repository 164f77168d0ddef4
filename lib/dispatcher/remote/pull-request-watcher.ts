// Asks the host about a run's pull requests, and says which of them need a turn in a landing. The loop never waits on it.
// One that has not changed gets no turn, so it costs one shared request at each look, and no write to the ledger.
import type { HandoffError } from '../../errors.js';
import { LOOK_INTERVAL_MS } from '../../forges/forge.js';
import { type Host, isHostError, isHostOutage } from '../../landing/pull-requests/host.js';
import type { Following, Tended } from '../../landing/pull-requests/tend.js';
import { noteMerges, numbersOf } from '../../landing/pull-requests/untended.js';
import { withdraw } from '../../landing/pull-requests/withdrawal.js';
import { boardAtHome, type Snapshot } from '../../ledger/snapshot.js';
import { MINUTE } from '../../limits.js';
import type { Board } from '../../model/board.js';
import { lapsedPullRequests, untendedPullRequests } from '../../model/pull-request.js';
import { changedBelow } from '../../model/stack.js';
import { MERGE_QUEUE } from '../../model/stage.js';
import type { Task } from '../../model/state.js';
import { longestOutageMs, type Run } from '../job.js';
import { NEVER } from '../plan.js';

/** After news, looks come sooner. The more pull requests there are, the less so. */
const LOOK_MS = { least: 1500, forEach: 300 };
/** What the host's answer on a pull request does not show, such as CI on the target, is tried again after these pauses. */
const RETRY_MS = { first: 4000, most: 10 * MINUTE };

/** How a task's latest turn ended. */
interface LastTurn {
  ledger: string;
  host: string;
  /** Since when neither has changed. */
  since: number;
  retryAt: number;
  /** Until when the run waits for it, though nothing else can move. */
  awaitedUntil: number;
  /** The watcher answers for it, so it is no obstacle that it stays in the queue. */
  isFollowed: boolean;
}

type Watching = Pick<Run, 'context' | 'settings' | 'tell'>;

export class PullRequestWatcher {
  /** Why the run cannot go on, once that is so. */
  failure: unknown;
  /** Counts the looks that have ended. */
  looks = 0;
  private readonly run: Watching;
  private readonly host: Host;
  private readonly turns = new Map<string, LastTurn>();
  private numbers: number[] = [];
  /** Their pull requests share each look, only to see whether they were merged. The run does not wait for them. */
  private untended: Task[] = [];
  /** When the latest look that has ended began. */
  private lookedAt = 0;
  private notBefore = 0;
  private pauseMs = 0;
  private isDown = false;
  private isLanding = false;
  private underWay: Promise<void> | undefined;
  private withdrawals: Promise<void> = Promise.resolve();
  /** When each withdrawal was last tried, by what the ledger then said. */
  private readonly withdrawnAt = new Map<string, number>();

  constructor(run: Watching, host: Host) {
    this.run = run;
    this.host = host;
  }

  isDue(board: Board, task: Task, now: number): boolean {
    const last = this.turns.get(task.uid);
    if (now < this.notBefore) return false;
    return (
      !last || now >= last.retryAt || last.ledger !== ledgerStamp(board, task) || last.host !== this.hostStamp(task)
    );
  }

  hasTended(uid: string): boolean {
    return this.turns.has(uid);
  }

  follows(uid: string): boolean {
    return this.turns.get(uid)?.isFollowed ?? false;
  }

  /** Sets the submissions to watch. Says when to look at them again, and whether the run should wait for that. */
  watch(tasks: Task[], now: number, lastJobEndedAt: number): { wakeAt: number; isAwaited: boolean } {
    this.numbers = numbersOf(tasks);
    const turns = tasks.flatMap(({ uid }) => this.turns.get(uid) ?? []);
    const isStale = this.numbers.length > 0 && this.lookedAt < lastJobEndedAt && now >= this.notBefore;
    if (isStale) this.pauseMs = 0;
    const times = [this.notBefore, ...turns.flatMap(({ retryAt, awaitedUntil }) => [retryAt, awaitedUntil])];
    return {
      wakeAt: Math.min(...times.filter((time) => time > now)),
      isAwaited: isStale || turns.some(({ awaitedUntil }) => awaitedUntil > now),
    };
  }

  lookIfDue(): void {
    const count = this.numbers.length + this.untended.length;
    const least = Math.min(Math.max(LOOK_MS.least, LOOK_MS.forEach * count), LOOK_INTERVAL_MS);
    const pauseMs = Math.max(this.pauseMs, least);
    const dueAt = Math.max(this.lookedAt + pauseMs, this.notBefore);
    if (this.underWay || this.isLanding || count === 0 || Date.now() < dueAt) return;
    this.pauseMs = Math.min(1.5 * pauseMs, LOOK_INTERVAL_MS);
    this.underWay = this.look().finally(() => {
      this.underWay = undefined;
      this.looks++;
    });
  }

  /** One that fails is tried again after the longest pause. */
  withdrawIfDue(snapshot: Snapshot, now: number): void {
    const { context } = this.run;
    this.untended = untendedPullRequests(snapshot.board);
    for (const task of lapsedPullRequests(snapshot.board, boardAtHome(snapshot))) {
      const key = JSON.stringify([task.ownership, task.pullRequest]);
      if (now < (this.withdrawnAt.get(key) ?? 0) + RETRY_MS.most) continue;
      this.withdrawnAt.set(key, now);
      this.withdrawals = this.withdrawals
        .then(() => withdraw(context, this.host, task))
        .catch((error: unknown) => {
          this.failure = error;
        });
    }
  }

  /** Runs a landing of these tasks as `board` has them. No look is made meanwhile, as its news would pass for dealt with. */
  async during<Result>(
    board: Board,
    tasks: Task[],
    landing: (following: Following) => Promise<Result>,
  ): Promise<Result> {
    const earlier = new Map(this.turns);
    for (const { uid } of tasks) this.turns.delete(uid);
    this.isLanding = true;
    try {
      await this.settled();
      return await landing({
        host: this.host,
        leastApprovals: this.run.settings.reviewers.length > 0 ? 1 : 0,
        onTended: (task, tended) => this.noteTurn(board, board.requireTask(task.uid), tended, earlier.get(task.uid)),
      });
    } finally {
      this.isLanding = false;
    }
  }

  async settled(): Promise<void> {
    await Promise.all([this.underWay, this.withdrawals]);
  }

  private noteTurn(board: Board, task: Task, tended: Tended, earlier: LastTurn | undefined): void {
    const { settings } = this.run;
    const now = Date.now();
    const error = tended.kind === 'failed' ? tended.error : undefined;
    const isPassing = isHostOutage(error) || error?.code === 'queue-changed';
    if (error && isHostOutage(error)) this.lost(error);
    if (error && !isPassing) return;
    const ledger = ledgerStamp(board, task);
    const host = this.stampOf((tended.kind === 'wait' && tended.number) || task.pullRequest?.number);
    const since = earlier?.ledger === ledger && earlier.host === host ? earlier.since : now;
    const waitsFor = tended.kind === 'wait' ? tended.waitsFor : undefined;
    const isMoving = waitsFor === 'ci' || waitsFor === 'host';
    const isRetried = isMoving || isPassing || waitsFor === 'target' || tended.kind === 'leave';
    const patienceMs = isPassing ? longestOutageMs(settings) : isMoving ? settings.timeoutMs : 0;
    this.turns.set(task.uid, {
      ledger,
      host,
      since,
      retryAt: isRetried ? now + Math.min(Math.max(RETRY_MS.first, now - since), RETRY_MS.most) : NEVER,
      awaitedUntil: since + patienceMs,
      isFollowed: tended.kind !== 'leave',
    });
  }

  private async look(): Promise<void> {
    const began = Date.now();
    try {
      const { untended } = this;
      await this.host.look([...new Set([...this.numbers, ...numbersOf(untended)])]);
      if (this.isDown) this.run.tell(null, 'the host answers again');
      this.isDown = false;
      await noteMerges(this.run.context, this.host, untended);
    } catch (error) {
      if (isHostError(error)) this.lost(error);
      else this.failure = error;
    }
    this.lookedAt = began;
  }

  private lost({ message, data }: HandoffError): void {
    if (!this.isDown) this.run.tell(null, `${message}; trying again`);
    this.isDown = true;
    this.notBefore = new Date((data.retryAt as string | number | undefined) ?? 0).getTime();
  }

  private hostStamp({ pullRequest }: Task): string {
    return this.stampOf(pullRequest?.number);
  }

  private stampOf(number: number | undefined): string {
    const { state, base, head, version, waitsFor } = this.host.latest(number) ?? {};
    return JSON.stringify([state, base, head, version, waitsFor]);
  }
}

/** Changes with whatever in the ledger could change the next step, but not with a lander's own writes. */
function ledgerStamp(board: Board, task: Task): string {
  const last = board.effectiveHistory(task.uid).findLast(({ author }) => author.agent !== MERGE_QUEUE);
  const { done, abandoned } = board.store.counts;
  const ended = task.pullRequest?.waitsFor === 'below' ? done + abandoned : 0;
  return [last?.id, ended, changedBelow(board, task).length].join();
}
