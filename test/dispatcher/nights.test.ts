// Whole nights against a run's decision and limits alone, with a made-up clock, a network that comes and goes, and agents
// that fail at random or for ever.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decide, RECHECK_MS } from '../../lib/dispatcher/decide.js';
import { tasksOf } from '../../lib/dispatcher/plan.js';
import { MOST, StartLimits } from '../../lib/dispatcher/start-limits.js';
import { agent, candidate, observed, running } from './observations.js';

const ATTEMPTS = 3;
const OUTCOMES = [
  'submitted',
  'submitted',
  'submitted',
  'failed',
  'crashed',
  'limit',
  'rejected',
  'conflict',
  'outage',
];

const nights = fc.record({
  prerequisites: fc.array(fc.array(fc.nat(), { maxLength: 2 }), { minLength: 1, maxLength: 25 }),
  slots: fc.array(fc.integer({ min: 1, max: 3 }), { minLength: 1, maxLength: 3 }),
  hasReviewer: fc.boolean(),
  maxTasks: fc.constantFrom(3, Infinity),
  luck: fc.array(fc.tuple(fc.constantFrom(...OUTCOMES), fc.integer({ min: 1, max: 50 })), { maxLength: 150 }),
  /** Every start of an agent on this task ends in an outage. */
  cursed: fc.nat(40),
});

function play({ prerequisites, slots, hasReviewer, maxTasks, luck, cursed }) {
  const tasks = prerequisites.map((after, index) => ({
    task: `t${index}`,
    after: index ? after.map((each) => each % index) : [],
    state: 'open',
    heldBy: null,
    notBefore: 0,
    charged: 0,
    conflicts: 0,
    starts: 0,
  }));
  const byName = (name) => tasks[name.slice(1)];
  const isReady = ({ state, after }) => state === 'open' && after.every((index) => tasks[index].state === 'landed');
  const roundOf = ({ charged, conflicts }) => ({ id: 'only', charged: charged + conflicts });
  const workers = slots.map((count, index) => agent(`a${index}`, { slots: count }));
  const reviewers = hasReviewer ? [agent('critic')] : [];
  const limits = new StartLimits();
  const started = new Set();
  const draws = [...luck];
  let now = 0;
  let jobs = [];
  let remote = 'down';
  let answersAt = 3;

  const finishWork = (task, planned, outcome) => {
    task.heldBy = planned.agent;
    if (outcome === 'limit') {
      workers[planned.agent.slice(1)].restsUntil = now + 100;
      return;
    }
    task.starts++;
    limits.work.add(task.task, roundOf(task));
    if (outcome === 'failed' || outcome === 'crashed') task.charged++;
    else if (outcome !== 'outage') Object.assign(task, { state: hasReviewer ? 'review' : 'queued', heldBy: null });
    if (outcome === 'crashed') task.notBefore = now + 20;
  };
  const finish = ({ planned, outcome }) => {
    if (outcome === 'outage') answersAt = now + 30;
    remote = outcome === 'outage' || remote === 'down' ? 'down' : 'stale';
    for (const task of tasksOf(planned).map(byName)) {
      if (planned.kind === 'work') finishWork(task, planned, outcome);
      if (outcome === 'outage') continue;
      if (planned.kind === 'ask') Object.assign(task, { state: 'asked', heldBy: null });
      if (planned.kind === 'hand-back') task.heldBy = null;
      if (planned.kind === 'land') task.state = outcome === 'conflict' ? 'open' : 'landed';
      if (planned.kind === 'land' && outcome === 'conflict') task.conflicts++;
      if (planned.kind === 'review') task.state = outcome === 'rejected' ? 'open' : 'queued';
      if (planned.kind === 'review' && outcome === 'rejected') task.charged++;
    }
  };
  const look = () =>
    observed({
      now,
      workers,
      reviewers,
      started,
      maxTasks,
      jobs,
      remote,
      candidates: tasks.filter(isReady).map((task) =>
        candidate(task.task, {
          heldBy: task.heldBy,
          notBefore: task.notBefore,
          stuck: task.charged >= ATTEMPTS ? 'How should it go on?' : limits.questionAbout(task.task, roundOf(task)),
        }),
      ),
      submitted: tasks
        .filter(({ state }) => state === 'review' || state === 'queued')
        .map(({ task, state }) => ({
          task,
          reviewers: state === 'review' ? ['critic'] : [],
          mayLand: state === 'queued',
        })),
    });

  for (let looks = 0; looks < 5000; looks++) {
    const { start, poll, wakeAt, end } = decide(look());
    if (end) return { tasks, started, jobs, remote, left: tasks.filter(isReady) };
    expect(wakeAt > now && wakeAt <= now + RECHECK_MS).toBe(true);
    for (const planned of start) {
      const isCursed = planned.kind === 'work' && planned.task === `t${cursed}`;
      const [outcome, length] = isCursed ? ['outage', 5] : (draws.shift() ?? ['submitted', 5]);
      jobs.push(running(planned, { outcome, endsAt: now + length }));
      if (planned.kind !== 'work') continue;
      started.add(planned.task);
      expect(workers[planned.agent.slice(1)].restsUntil).toBeLessThanOrEqual(now);
      expect(byName(planned.task).notBefore).toBeLessThanOrEqual(now);
      expect(byName(planned.task).charged).toBeLessThan(ATTEMPTS);
    }
    const busy = jobs.flatMap(({ planned }) => tasksOf(planned));
    expect(new Set(busy).size).toBe(busy.length);
    expect(jobs.filter(({ planned }) => planned.kind === 'land').length).toBeLessThanOrEqual(1);
    for (const { name, slots: count } of [...workers, ...reviewers])
      expect(jobs.filter(({ planned }) => planned.agent === name).length).toBeLessThanOrEqual(count);

    if (poll) answersAt = Math.min(answersAt, now + 2);
    now = Math.min(wakeAt, answersAt, ...jobs.map(({ endsAt }) => endsAt));
    if (answersAt <= now) {
      remote = 'current';
      answersAt = Infinity;
    }
    for (const job of jobs) if (job.endsAt <= now) finish(job);
    jobs = jobs.filter(({ endsAt }) => endsAt > now);
  }
  return undefined;
}

test('every night keeps its limits, and ends with each task that it began landed or asked about', () => {
  const holds = (night) => {
    const morning = play(night);
    expect(morning).toMatchObject({ jobs: [], remote: 'current' });
    const { tasks, started, left } = morning;
    expect(started.size).toBeLessThanOrEqual(night.maxTasks);
    if (started.size < night.maxTasks) expect(left).toEqual([]);
    for (const { task, state, heldBy, starts, charged, conflicts } of tasks) {
      expect(starts - charged - conflicts).toBeLessThanOrEqual(MOST.unchargedStarts);
      if (started.has(task))
        expect({ state, heldBy }).toEqual({ state: expect.stringMatching(/landed|asked/), heldBy: null });
    }
  };
  fc.assert(fc.property(nights, holds), { seed: 1, numRuns: 200, endOnFailure: true });
});
