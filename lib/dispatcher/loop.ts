// Reconcile, then dispatch. Each turn starts from the ledger and the worktrees, so a restart is only another turn.

import { asHandoffError } from '../errors.js';
import type { EventName, RunReply } from '../generated/types.js';
import { Lander } from '../landing/lander.js';
import { readSnapshot, readStoreRefs, type Snapshot } from '../ledger/snapshot.js';
import { homeOf } from '../ledger/sync/home.js';
import type { Board } from '../model/board.js';
import { waitedForBy } from '../model/graph.js';
import { isSameWorker } from '../model/holder.js';
import { summarize } from '../model/indexes.js';
import { submittedTasks } from '../model/stage.js';
import { type Claim, type Entry, type Task, type TaskSummary, taskOf } from '../model/state.js';
import { requireTarget } from '../project/target.js';
import { eventsAfter, eventText } from '../views/event-view.js';
import type { RunState } from '../views/run-text.js';
import { clockTime } from '../views/text.js';
import type { HeldTask } from './held-task.js';
import { heldTasksOf } from './held-task.js';
import { isOutage, type Run } from './job.js';
import { Jobs } from './jobs.js';
import { plan, tasksOf } from './plan.js';
import { RemotePoller } from './remote-poller.js';
import type { Scope } from './scope.js';
import { rivalsOf, Survey, spentPlaces } from './survey.js';
import { Workplace } from './workplace.js';

/** How often the local refs are looked at. That reads a few small files, and starts no process. */
const GLANCE_MS = 500;
const TOLD: EventName[] = [
  'submitted',
  'approved',
  'rejected',
  'returned',
  'landed',
  'question',
  'stuck',
  'answered',
  'blocked',
  'done',
];
/** A deferral ends, and a person's claim expires, with no change to any ref. */
const RECHECK_MS = 60_000;
const NEVER = Number.POSITIVE_INFINITY;

export class Loop {
  readonly landed: string[] = [];
  readonly started = new Set<string>();
  readonly jobs: Jobs;
  readonly poller: RemotePoller;
  private readonly run: Run;
  private readonly scope: Scope;
  /** The worktrees that could not be removed, each with the state that its task had. */
  private readonly tidied = new Set<string>();
  private seen: number | undefined;
  private queue: RunState['queue'] = [];
  private renewal: Promise<void> | undefined;
  private renewAfter = 0;
  private waitsUntil = 0;
  private isWoken = false;
  private ring: (() => void) | undefined;

  constructor(run: Run, scope: Scope) {
    this.run = run;
    this.scope = scope;
    this.poller = new RemotePoller(run, () => this.wake());
    this.jobs = new Jobs(run, this.poller, () => this.wake());
    run.signal.addEventListener('abort', () => this.wake());
  }

  /** Ends when nothing more can move, or when the run is stopped. Jobs may then still be under way. */
  async turnUntilIdle(): Promise<void> {
    while (!this.run.signal.aborted) {
      const failure = this.jobs.failure ?? this.poller.failure;
      if (failure) throw failure;
      this.isWoken = false;
      const refs = await this.refs();
      const wakeAt = await this.turn();
      if (wakeAt === undefined) return;
      await this.sleep(wakeAt, refs);
    }
  }

  async settled(): Promise<void> {
    await Promise.all([this.jobs.settled(), this.poller.settled(), this.renewal]);
  }

  get costUsd(): number | null {
    const costs = [...this.run.roster.report(), ...this.jobs.all].flatMap(({ costUsd }) => costUsd || []);
    return costs.length > 0 ? costs.reduce((sum, cost) => sum + cost) : null;
  }

  get isOverBudget(): boolean {
    return (this.costUsd ?? 0) >= this.run.settings.maxCostUsd;
  }

  /** Which limit of the run, if any, keeps it from starting more. */
  get limit(): RunReply['stopped'] {
    const { maxCostUsd, maxTasks, workers } = this.run.settings;
    if (workers.length > 0 && this.run.roster.states('worker').every(({ restsUntil }) => restsUntil === NEVER))
      return { code: 'no-agent', message: 'none of its agents is logged in any more' };
    if (this.isOverBudget) return { code: 'max-cost', message: `it has reached its cap of $${maxCostUsd}` };
    return this.started.size < maxTasks
      ? null
      : { code: 'max-tasks', message: `it has reached its cap of ${maxTasks} on tasks` };
  }

  state(): RunState {
    const { roster } = this.run;
    const jobs = this.jobs.all;
    const resting = new Map(
      [...roster.states('worker'), ...roster.states('reviewer')].map(({ name, restsUntil }) => [name, restsUntil]),
    );
    return {
      slots: jobs.flatMap(({ planned, slot, name, attempt, startedAt, activity, activeAt }) =>
        'agent' in planned
          ? { slot: slot as number, agent: planned.agent, task: name, attempt, startedAt, activity, activeAt }
          : [],
      ),
      landing: jobs.find(({ planned }) => planned.kind === 'land')?.activity ?? null,
      resting: [...resting].flatMap(([agent, until]) => (until > Date.now() ? { agent, until } : [])),
      ...{ queue: this.queue, landed: this.landed.length, costUsd: this.costUsd },
    };
  }

  /** Tells of what the ledger has gained. Only what the home remote has confirmed keeps its place, so only that is read. */
  narrate(snapshot: Snapshot): void {
    const { board } = snapshot.verified ?? snapshot;
    const { caller } = new Lander(this.run.context);
    for (const event of eventsAfter(board, this.seen ?? board.store.size)) {
      this.poller.stir();
      if (!TOLD.includes(event.event)) continue;
      const entry = board.entry(event.envelope) as Entry;
      if (event.event === 'landed' && isSameWorker(entry.author, caller)) this.landed.push(event.task);
      if (this.scope.has(board, summarize(board.task(taskOf(entry) as string) as Task)))
        this.run.tell(event.task, eventText(event));
    }
    this.seen = board.store.size;
  }

  /** Returns when to turn again at the latest, or undefined if the run is over. */
  private async turn(): Promise<number | undefined> {
    const { run, jobs, poller, scope, started } = this;
    const { context, settings, roster, obstacles } = run;
    // Read before the board, so that a job which ends meanwhile is never started again on the board from before it.
    const [running, heardAt, isUp] = [jobs.all.map(({ planned }) => planned), poller.heardAt, poller.isUp];
    const [snapshot, target] = await Promise.all([
      readSnapshot(context, { quiet: true }),
      requireTarget(context.repository),
    ]);
    const { board } = snapshot;
    const now = Date.now();
    this.narrate(snapshot);
    this.queue = submittedTasks(board).map((task) => ({ task: task.name, stage: summarize(task).stage as string }));
    const graceEnds = jobs.stopIdle(board, this.isOverBudget);
    if (!isUp) return graceEnds;

    // A task that another machine won does not count towards the cap.
    for (const uid of started)
      if (!jobs.claimed.has(uid) && !running.some((planned) => tasksOf(planned).includes(uid))) started.delete(uid);
    const places = Workplace.all(context);
    const heldTasks = heldTasksOf(board, places);
    const rivals = rivalsOf(run, board, scope, heldTasks);
    const renewAt = this.renewIfDue(heldTasks, now);
    obstacles.review(board, target, now);
    const survey = new Survey(run, board, scope);
    const busy = new Set(running.flatMap(tasksOf));
    const mayStart = (uid: string): boolean => !busy.has(uid) && (started.size < settings.maxTasks || started.has(uid));
    const submitted = survey.submitted(rivals);
    const spent = new Map(
      spentPlaces(board, places).map(({ path, mark }) => [`${path} ${board.task(mark.task)?.ownership}`, mark.task]),
    );
    const { steps, wakeAt } = plan({
      ...{ now, running, started, submitted, maxTasks: settings.maxTasks, isOverBudget: this.isOverBudget },
      workers: roster.states('worker'),
      reviewers: roster.states('reviewer'),
      candidates: survey.candidates(heldTasks, places, mayStart),
      spent: [...spent].flatMap(([key, task]) => (this.tidied.has(key) ? [] : task)),
    });
    for (const planned of run.signal.aborted ? [] : steps) {
      if (planned.kind === 'tidy') for (const [key, task] of spent) if (task === planned.task) this.tidied.add(key);
      if (planned.kind === 'work') started.add(planned.task);
      jobs.start(planned, board, target);
    }

    const expiry = Math.min(...rivals.map(({ claim }) => Date.parse((claim as Claim).expiresAt)));
    const next = Math.min(
      wakeAt,
      now + RECHECK_MS,
      graceEnds,
      renewAt,
      obstacles.retryAt,
      now + expiry - context.now().getTime(),
    );
    if (running.length + steps.length > 0) return next;
    if (wakeAt < NEVER) this.tellOfWait(wakeAt);
    const goesOn = !this.limit && (settings.wait || this.dependsOn(board, rivals));
    if (wakeAt < NEVER || goesOn || (submitted.length > 0 && rivals.some(({ stage }) => stage === 'landing')))
      return next;
    // An answer or an approval may have come since the last job ended.
    if (heardAt > jobs.endedAt) return undefined;
    poller.askNow();
    return next;
  }

  /** Whether tasks are left that what other machines are doing could make ready. */
  private dependsOn(board: Board, rivals: TaskSummary[]): boolean {
    if (!board.tasks(rivals.map(({ uid }) => uid)).some((task) => waitedForBy(task).length > 0)) return false;
    for (const { state } of this.scope.unfinished(board)) if (state === 'open') return true;
    return false;
  }

  private tellOfWait(until: number): void {
    const isRest = this.state().resting.some((rest) => rest.until === until);
    if (isRest && until !== this.waitsUntil)
      this.run.tell(null, `every agent that could work rests; waiting until ${clockTime(until)}`);
    this.waitsUntil = until;
  }

  /** All claims are renewed together, once a third of the oldest one's time has gone. Returns when that next is. */
  private renewIfDue(heldTasks: HeldTask[], now: number): number {
    const { context, renewer, settings } = this.run;
    const oldest = Math.min(...heldTasks.map(({ task }) => Date.parse((task.claim as Claim).renewedAt)));
    const dueAt = Math.max(now + oldest + settings.ttlMs / 3 - context.now().getTime(), this.renewAfter);
    if (this.renewal) return NEVER;
    if (dueAt > now) return dueAt;
    this.renewal = renewer
      .renew(heldTasks)
      .catch((error: unknown) => {
        if (isOutage(error)) this.poller.lost(error);
        else if (asHandoffError(error)) context.warn(`the claims could not be renewed: ${(error as Error).message}`);
        else this.jobs.failure = error;
      })
      .finally(() => {
        [this.renewal, this.renewAfter] = [undefined, Date.now() + settings.ttlMs / 10];
        this.wake();
      });
    return NEVER;
  }

  private async sleep(until: number, refs: string): Promise<void> {
    const wasOverBudget = this.isOverBudget;
    for (;;) {
      this.poller.tick();
      if (this.isWoken || Date.now() >= until) return;
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, Math.min(GLANCE_MS, until - Date.now()));
        this.ring = (): void => {
          clearTimeout(timer);
          resolve();
        };
      });
      if (this.isOverBudget !== wasOverBudget || (await this.refs()) !== refs) return;
    }
  }

  private async refs(): Promise<string> {
    const { context } = this.run;
    return [...(await readStoreRefs(context, homeOf(context.repository))).values()].join();
  }

  private wake(): void {
    this.isWoken = true;
    this.ring?.();
  }
}
