// Whole nights against the planner alone, with a made-up clock and agents that fail at random.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { plan, tasksOf } from '../../lib/dispatcher/plan.js';

const ATTEMPTS = 3;
const OUTCOMES = ['submitted', 'submitted', 'submitted', 'failed', 'crashed', 'limit', 'rejected', 'conflict'];

const nights = fc.record({
  prerequisites: fc.array(fc.array(fc.nat(), { maxLength: 2 }), { minLength: 1, maxLength: 25 }),
  slots: fc.array(fc.integer({ min: 1, max: 3 }), { minLength: 1, maxLength: 3 }),
  hasReviewer: fc.boolean(),
  maxTasks: fc.constantFrom(3, Infinity),
  luck: fc.array(fc.tuple(fc.constantFrom(...OUTCOMES), fc.integer({ min: 1, max: 50 })), { maxLength: 150 }),
});

function play({ prerequisites, slots, hasReviewer, maxTasks, luck }) {
  const tasks = prerequisites.map((after, index) => ({
    ...{ task: `t${index}`, after: index ? after.map((each) => each % index) : [] },
    ...{ state: 'open', heldBy: null, notBefore: 0, charged: 0 },
  }));
  const byName = (name) => tasks[name.slice(1)];
  const isReady = ({ state, after }) => state === 'open' && after.every((index) => tasks[index].state === 'landed');
  const workers = slots.map((count, index) => ({ name: `a${index}`, slots: count, restsUntil: 0 }));
  const reviewers = hasReviewer ? [{ name: 'critic', slots: 1, restsUntil: 0 }] : [];
  const [started, draws] = [new Set(), [...luck]];
  let [now, running] = [0, []];
  const finish = ({ step, outcome }) => {
    for (const task of tasksOf(step).map(byName)) {
      if (step.kind === 'ask') Object.assign(task, { state: 'asked', heldBy: null });
      if (step.kind === 'hand-back') task.heldBy = null;
      if (step.kind === 'land') task.state = outcome === 'conflict' ? 'open' : 'landed';
      if (step.kind === 'review' && outcome === 'rejected')
        Object.assign(task, { state: 'open', charged: task.charged + 1 });
      else if (step.kind === 'review') task.state = 'queued';
      if (step.kind !== 'work') continue;
      task.heldBy = step.agent;
      if (outcome === 'limit') workers[step.agent.slice(1)].restsUntil = now + 100;
      else if (outcome === 'failed' || outcome === 'crashed') task.charged++;
      else Object.assign(task, { state: hasReviewer ? 'review' : 'queued', heldBy: null });
      if (outcome === 'crashed') task.notBefore = now + 20;
    }
  };
  for (let turn = 0; turn < 5000; turn++) {
    const { steps, wakeAt } = plan({
      ...{ now, workers, reviewers, started, maxTasks, isOverBudget: false, spent: [] },
      running: running.map(({ step }) => step),
      candidates: tasks.filter(isReady).map((task) => ({
        ...{ ...task, onlyFor: null, lastAgent: null, isPutAside: false },
        stuck: task.charged >= ATTEMPTS ? 'How should it go on?' : null,
      })),
      submitted: tasks
        .filter(({ state }) => state === 'review' || state === 'queued')
        .map(({ task, state }) => ({
          task,
          reviewers: state === 'review' ? ['critic'] : [],
          mayLand: state === 'queued',
        })),
    });
    for (const step of steps) {
      const [outcome, length] = draws.shift() ?? ['submitted', 5];
      running.push({ step, outcome, endsAt: now + length });
      if (step.kind !== 'work') continue;
      started.add(step.task);
      expect(workers[step.agent.slice(1)].restsUntil).toBeLessThanOrEqual(now);
      expect(byName(step.task).notBefore).toBeLessThanOrEqual(now);
      expect(byName(step.task).charged).toBeLessThan(ATTEMPTS);
    }
    const busy = running.flatMap(({ step }) => tasksOf(step));
    expect(new Set(busy).size).toBe(busy.length);
    expect(running.filter(({ step }) => step.kind === 'land').length).toBeLessThanOrEqual(1);
    for (const { name, slots: count } of [...workers, ...reviewers])
      expect(running.filter(({ step }) => step.agent === name).length).toBeLessThanOrEqual(count);
    now = Math.min(wakeAt, ...running.map(({ endsAt }) => endsAt));
    if (now === Infinity) return { tasks, started, left: tasks.filter(isReady) };
    for (const job of running) if (job.endsAt <= now) finish(job);
    running = running.filter(({ endsAt }) => endsAt > now);
  }
  throw new Error('the night never ended');
}

test('every night keeps its limits, and ends with each task that it began landed or asked about', () => {
  const holds = (night) => {
    const { tasks, started, left } = play(night);
    expect(started.size).toBeLessThanOrEqual(night.maxTasks);
    if (started.size < night.maxTasks) expect(left).toEqual([]);
    for (const { task, state, heldBy } of tasks)
      if (started.has(task))
        expect({ state, heldBy }).toEqual({ state: expect.stringMatching(/landed|asked/), heldBy: null });
  };
  fc.assert(fc.property(nights, holds), { seed: 1, numRuns: 200 });
});
