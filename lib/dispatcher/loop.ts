// A run's loop: look, decide, act, and sleep until something has changed. Each look starts from the ledger and the
// worktrees, so a restart is only another look.

import { isDeepStrictEqual } from 'node:util';
import { readSnapshot, readStoreRefs } from '../ledger/snapshot.js';
import { homeOf } from '../ledger/sync/home.js';
import { summarize } from '../model/indexes.js';
import { submittedTasks } from '../model/stage.js';
import { requireTarget } from '../project/target.js';
import type { RunState } from '../views/run-text.js';
import { type Decision, decide, type Observation } from './decide.js';
import { heldTasksOf } from './held-task.js';
import type { Run } from './job.js';
import { Jobs, observeJob } from './jobs.js';
import { Narrator } from './narrator.js';
import { RemotePoller } from './remote/remote-poller.js';
import { Renewals } from './remote/renewals.js';
import type { Scope } from './scope.js';
import { Sleeper } from './sleeper.js';
import { SpentPlaces } from './spent-places.js';
import { steerJobs } from './stops.js';
import { Survey } from './survey.js';
import { Workplace } from './workplace.js';

/** All that a decision rests on, and that can change while the loop sleeps. */
interface Watched {
  refs: string;
  endedJobs: number;
  remote: Observation['remote'];
  /** The target as the poller last fetched it. */
  target: string | undefined;
  renewalFreeAt: number;
  looksAtHost: number | undefined;
  isOverBudget: boolean;
  freeUsd: number;
  /** How many agents have reported more than they were granted. */
  overspent: number;
}

export class Loop {
  readonly jobs: Jobs;
  readonly narrator: Narrator;
  private readonly run: Run;
  private readonly scope: Scope;
  private readonly poller: RemotePoller;
  private readonly renewals: Renewals;
  private readonly sleeper = new Sleeper();
  private readonly spent = new SpentPlaces();

  constructor(run: Run, scope: Scope) {
    const nudge = (): void => this.sleeper.nudge();
    this.run = run;
    this.scope = scope;
    this.narrator = new Narrator(run, scope);
    this.poller = new RemotePoller(run, nudge);
    this.jobs = new Jobs(run, this.poller, nudge);
    this.renewals = new Renewals(run, this.poller, nudge);
    run.signal.addEventListener('abort', nudge);
  }

  /** Resolves to why the run is over, or to null if it was stopped. Jobs may then still be under way. */
  async runToEnd(): Promise<Decision['end']> {
    const { signal } = this.run;
    while (!signal.aborted) {
      if (this.failure) throw this.failure;
      const watched = await this.watch();
      const decision = await this.lookAndAct(watched);
      if (decision.end) return decision.end;
      await this.sleeper.sleep(decision.wakeAt, async () => {
        this.poller.pollIfDue();
        this.run.pullRequests?.lookIfDue();
        return signal.aborted || Boolean(this.failure) || matters(decision, watched, await this.watch());
      });
    }
    return null;
  }

  async settled(): Promise<void> {
    await Promise.all([
      this.jobs.settled(),
      this.poller.settled(),
      this.renewals.settled(),
      this.run.pullRequests?.settled(),
    ]);
  }

  state(): RunState {
    return this.narrator.state(this.jobs.all);
  }

  private get failure(): unknown {
    return this.jobs.failure ?? this.poller.failure ?? this.renewals.failure ?? this.run.pullRequests?.failure;
  }

  private async watch(): Promise<Watched> {
    const { context, roster } = this.run;
    const refs = await readStoreRefs(context, homeOf(context.repository));
    return {
      refs: [...refs.values()].join(),
      endedJobs: this.jobs.endedCount,
      remote: this.poller.standingSince(this.jobs.endedAt),
      target: this.poller.target,
      renewalFreeAt: this.renewals.freeAt,
      looksAtHost: this.run.pullRequests?.looks,
      isOverBudget: roster.spending.isOverCap(this.jobs.all),
      freeUsd: roster.spending.freeUsd(this.jobs.all),
      overspent: this.jobs.all.filter(({ overspentAt }) => overspentAt).length,
    };
  }

  private async lookAndAct({ remote, renewalFreeAt, isOverBudget }: Watched): Promise<Decision> {
    const { run, jobs, narrator, poller, renewals, spent } = this;
    const { context, obstacles } = run;
    // Read before the board, so that a job which ends meanwhile is never started again on the board from before it.
    const { all: running, started } = jobs;
    const [snapshot, target] = await Promise.all([
      readSnapshot(context, { quiet: true }),
      requireTarget(context.repository),
    ]);
    const { board } = snapshot;
    const now = Date.now();
    const places = Workplace.all(context);
    const heldTasks = heldTasksOf(board, places);
    if (narrator.tellNews(snapshot)) poller.quicken();
    steerJobs(running, board);
    obstacles.review(board, target, now);
    run.pullRequests?.withdrawIfDue(snapshot, now);

    const observedJobs = running.map((job) => observeJob(job, board, now));
    const decision = decide({
      ...new Survey(run, board, this.scope).observe({ now, places, jobs: observedJobs, started }),
      spent: spent.tasksToTidy(board, places),
      renewAt: Math.max(renewals.dueAt(heldTasks, now), renewalFreeAt),
      host: run.pullRequests?.watch(
        submittedTasks(board).filter((task) => this.scope.has(board, summarize(task))),
        now,
        jobs.endedAt,
      ),
      remote,
      isOverBudget,
      freeUsd: run.roster.spending.freeUsd(running),
    });

    jobs.stop(decision.stop);
    for (const planned of run.signal.aborted ? [] : decision.start) {
      if (planned.kind === 'tidy') spent.noteTidied(board, places, planned.task);
      jobs.start(planned, board, target);
    }
    if (decision.renew) renewals.start(heldTasks);
    if (decision.poll) poller.pollSoon();
    if (decision.idleUntil) narrator.tellOfWait(decision.idleUntil);
    return decision;
  }
}

/** Whether the last decision may no longer hold. A poll that brought no news matters only to a decision that asked for it. */
function matters({ poll }: Decision, before: Watched, now: Watched): boolean {
  const relevant = (state: Watched): unknown => ({ ...state, remote: poll ? state.remote : state.remote === 'down' });
  return !isDeepStrictEqual(relevant(before), relevant(now));
}
