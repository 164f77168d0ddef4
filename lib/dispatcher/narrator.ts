// Tells the user what happens during a run. Nothing here changes what the run does.

import type { EventName } from '../generated/types.js';
import { Lander } from '../landing/lander.js';
import type { Snapshot } from '../ledger/snapshot.js';
import { isSameWorker } from '../model/holder.js';
import { summarize } from '../model/indexes.js';
import { stageOf, submittedTasks } from '../model/stage.js';
import { type Entry, taskOf } from '../model/state.js';
import { eventsAfter, eventText } from '../views/event-view.js';
import type { RunState } from '../views/run-text.js';
import { clockTime } from '../views/text.js';
import type { Job, Run } from './job.js';
import type { Scope } from './scope.js';

const TOLD: EventName[] = [
  'proposed',
  'submitted',
  'held',
  'pull-request',
  'approved',
  'rejected',
  'returned',
  'landed',
  'question',
  'stuck',
  'answered',
  'blocked',
  'done',
  'abandoned',
];

export class Narrator {
  /** The names of the tasks that this clone has landed during the run. */
  readonly landed: string[] = [];
  private readonly run: Run;
  private readonly scope: Scope;
  /** How many envelopes have been told of. */
  private seen: number | undefined;
  private queue: RunState['queue'] = [];
  private toldWait = 0;

  constructor(run: Run, scope: Scope) {
    this.run = run;
    this.scope = scope;
  }

  /** Tells of the ledger's new events, and says whether there were any. */
  tellNews(snapshot: Snapshot): boolean {
    this.queue = submittedTasks(snapshot.board).map((task) => ({ task: task.name, stage: stageOf(task) as string }));
    // Only what the home remote has confirmed keeps its place in the ledger, so only that is told.
    const { board } = snapshot.verified ?? snapshot;
    const { caller } = new Lander(this.run.context);
    const events = [...eventsAfter(board, this.seen ?? board.store.size)];
    this.seen = board.store.size;
    for (const event of events.filter((each) => TOLD.includes(each.event))) {
      const entry = board.entry(event.envelope) as Entry;
      const task = board.requireTask(taskOf(entry) as string);
      if (event.event === 'landed' && isSameWorker(entry.author, caller)) this.landed.push(event.task);
      if (this.scope.has(board, summarize(task))) this.run.tell(event.task, eventText(event));
    }
    return events.length > 0;
  }

  /** Says once that the run waits for an agent's rest to end. A pause after a crash is not worth a line. */
  tellOfWait(until: number): void {
    if (until !== this.toldWait && this.resting().some((rest) => rest.until === until))
      this.run.tell(null, `every agent that could work rests; waiting until ${clockTime(until)}`);
    this.toldWait = until;
  }

  /** For the live table. */
  state(jobs: Job[]): RunState {
    return {
      slots: jobs.flatMap(({ planned, slot, name, attempt, startedAt, activity, activeAt }) =>
        'agent' in planned
          ? { slot: slot as number, agent: planned.agent, task: name, attempt, startedAt, activity, activeAt }
          : [],
      ),
      landing: jobs.find(({ planned }) => planned.kind === 'land')?.activity ?? null,
      resting: this.resting(),
      queue: this.queue,
      landed: this.landed.length,
      costUsd: this.run.roster.costUsd(jobs),
    };
  }

  private resting(): RunState['resting'] {
    const { roster } = this.run;
    const agents = new Set(roster.members.map(({ name }) => name));
    return [...agents]
      .map((agent) => ({ agent, until: roster.restsUntil(agent) }))
      .filter(({ until }) => until > Date.now());
  }
}
