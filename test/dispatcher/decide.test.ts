// A run's decisions, as tables. No test here starts a process.
import { describe, expect, test } from 'vitest';
import { decide, GRACE_MS, RECHECK_MS } from '../../lib/dispatcher/decide.js';
import { failureKindOf, responseTo } from '../../lib/dispatcher/failure.js';
import { NEVER } from '../../lib/dispatcher/plan.js';
import { Roster } from '../../lib/dispatcher/roster.js';
import { Sleeper } from '../../lib/dispatcher/sleeper.js';
import { hasUsedAttempts, MOST, StartLimits } from '../../lib/dispatcher/start-limits.js';
import { agent, candidate, NOW, observed, running } from './observations.js';

const work = (task, name = 'bot') => ({ kind: 'work', task, agent: name });
const queued = (task) => ({ task, reviewers: [], mayLand: true });
const inReview = (task) => ({ task, reviewers: ['critic'], mayLand: false });
const rivals = (fields) => ({ expiresAt: NOW + 900, areLanding: false, areAwaited: false, ...fields });
const [a, b] = ['a', 'b'].map((task) => candidate(task));
const held = candidate('a', { heldBy: 'bot' });
const handBack = { kind: 'hand-back', task: 'a' };
const tired = agent('bot', { restsUntil: NOW + 500 });
const two = [agent('bot'), agent('other')];

describe('what starts', () => {
  test.each([
    ['the most urgent task gets the only slot', { candidates: [a, b] }, [work('a')]],
    ['earlier agents are preferred', { candidates: [a, b], workers: two }, [work('a'), work('b', 'other')]],
    ['a busy slot takes nothing', { candidates: [b], jobs: [running(work('a'))] }, []],
    ['a task has one job at a time', { candidates: [a], workers: two, jobs: [running(work('a'))] }, []],
    ['a resting agent is passed over', { candidates: [a], workers: [tired, agent('other')] }, [work('a', 'other')]],
    [
      'the agent with the conversation goes on',
      { candidates: [candidate('a', { lastAgent: 'other' })], workers: two },
      [work('a', 'other')],
    ],
    ['a handoff admits only its receiver', { candidates: [candidate('a', { onlyFor: 'other' })] }, []],
    [
      'a task that is put aside starves no other',
      { candidates: [candidate('a', { isPutAside: true }), b] },
      [work('b')],
    ],
    [
      'a stuck task gets a question and no agent',
      { candidates: [candidate('a', { stuck: 'Why?' }), b] },
      [{ kind: 'ask', task: 'a', question: 'Why?' }, work('b')],
    ],
    ['a claim whose agent rests is handed back', { candidates: [held], workers: [tired] }, [handBack]],
    [
      'the cap on tasks admits only those begun',
      { candidates: [a, b], maxTasks: 1, started: new Set('b') },
      [work('b')],
    ],
    [
      'over the cap on cost, finished work still lands',
      { candidates: [held], submitted: [queued('c'), inReview('d')], freeUsd: 0 },
      [{ kind: 'land', tasks: ['c'] }, handBack],
    ],
    [
      'what is approved lands in one batch, and the rest is reviewed',
      { submitted: [queued('a'), inReview('b'), queued('c')] },
      [
        { kind: 'land', tasks: ['a', 'c'] },
        { kind: 'review', task: 'b', agent: 'critic' },
      ],
    ],
    ['one landing runs at a time', { submitted: [queued('b')], jobs: [running({ kind: 'land', tasks: ['a'] })] }, []],
    ['work that waits for a person gets no reviewer', { submitted: [{ ...inReview('a'), reviewers: [] }] }, []],
    ['a worktree is not tidied under its agent', { spent: ['a'], jobs: [running(work('a'))] }, []],
    ['nothing starts while the remote is down', { candidates: [a], submitted: [queued('b')], remote: 'down' }, []],
  ])('%s', (_, seen, start) => expect(decide(observed(seen)).start).toEqual(start));
});

describe('which agent is stopped', () => {
  test.each([
    ['none that is at work', {}, {}, []],
    ['one that has lost its claim', { hasLostClaim: true }, {}, [1]],
    ['also in an outage', { hasLostClaim: true }, { remote: 'down' }, [1]],
    ['none that is writing its last words', { finishedAt: NOW - GRACE_MS + 1 }, {}, []],
    ['one that goes on long after it has finished', { finishedAt: NOW - GRACE_MS }, {}, [1]],
    ['every one at the cap on cost', {}, { isOverBudget: true }, [1]],
  ])('%s', (_, job, seen, stop) =>
    expect(decide(observed({ jobs: [running(work('a'), job)], ...seen })).stop).toEqual(stop),
  );
});

describe('when the run looks again, and when it is over', () => {
  const jobs = [running(work('a'))];
  const goesOn = (afterMs = RECHECK_MS) => ({ end: null, wakeAt: NOW + afterMs });
  test.each([
    ['nothing is left', {}, { end: 'nothing-can-move' }],
    ['a task that is put aside keeps no run going', { retryAt: NOW + 5 }, { end: 'nothing-can-move' }],
    ['it asks the remote once more before it ends', { remote: 'stale' }, { ...goesOn(), poll: true }],
    ['it neither ends nor sleeps for ever in an outage', { remote: 'down' }, goesOn()],
    ['a job is under way', { jobs }, { ...goesOn(), renew: false }],
    ['a renewal is coming', { jobs, renewAt: NOW + 7 }, { ...goesOn(7), renew: false }],
    ['a renewal is due', { jobs, renewAt: NOW }, { ...goesOn(), renew: true }],
    ['an agent has finished', { jobs: [running(work('a'), { finishedAt: NOW })] }, goesOn(GRACE_MS)],
    ['every agent rests', { candidates: [a], workers: [tired] }, { ...goesOn(500), idleUntil: NOW + 500 }],
    ['a task pauses after a crash', { candidates: [candidate('a', { notBefore: NOW + 9 })] }, goesOn(9)],
    ['it waits for more', { waitsForMore: true, retryAt: NOW + 5 }, goesOn(5)],
    ['another machine works on a prerequisite', { rivals: rivals({ areAwaited: true }) }, goesOn(900)],
    ['another machine works on something else', { rivals: rivals() }, { end: 'nothing-can-move' }],
    [
      'its submissions wait for another lander, also past a cap',
      { rivals: rivals({ areLanding: true }), submitted: [{ ...queued('a'), mayLand: false }], freeUsd: 0 },
      goesOn(900),
    ],
    ['a cap on cost ends even a waiting run', { waitsForMore: true, freeUsd: 0 }, { end: 'max-cost' }],
    ['the cap on tasks is reached', { candidates: [b], maxTasks: 1, started: new Set('a') }, { end: 'max-tasks' }],
    ['no agent is left', { candidates: [a], workers: [agent('bot', { restsUntil: NEVER })] }, { end: 'no-agent' }],
  ])('%s', (_, seen, decision) => expect(decide(observed(seen))).toMatchObject(decision));
});

test('a sleep ends with a change that nothing announced', async () => {
  const states = [false, true];
  await new Sleeper().sleep(NEVER, async () => states.shift());
  expect(states).toEqual([]);
});

describe('what a failure means', () => {
  test.each([
    ['a bug ends the run', undefined, { isStopping: true }, 'end-run'],
    ['a run that stops blames no task', 'target-red', { isStopping: true }, 'try-again'],
    ['an outage is waited out', 'remote-unreachable', { isRepeat: true }, 'await-remote'],
    [
      'an outage of one task alone is not waited out for ever',
      'contended',
      { isOutageTooLong: true },
      'put-aside-and-count',
    ],
    ['a lost race is tried again', 'claim-lost', {}, 'try-again'],
    ['the same race is not lost for ever', 'target-moved', { isRepeat: true, failuresInARow: 9 }, 'put-aside'],
    ['an obstacle is not tried twice', 'target-refused', { failuresInARow: 9 }, 'put-aside'],
    ['a fault is tried once more', 'git-failed', {}, 'try-again'],
    [
      'a fault that lasts puts its task aside',
      'git-failed',
      { isRepeat: true, failuresInARow: 3 },
      'put-aside-and-count',
    ],
    ['a fault that meets every task ends the run', 'git-failed', { isRepeat: true, failuresInARow: 4 }, 'end-run'],
  ])('%s', (_, code, facts, response) => {
    const plain = { isStopping: false, isRepeat: false, isOutageTooLong: false, failuresInARow: 0 };
    expect(responseTo({ kind: failureKindOf(code), ...plain, ...facts })).toBe(response);
  });
});

describe('the limits on starting again', () => {
  test.each([
    ['an attempt is left', { charged: 2, unchanged: 1, conflicts: 8 }, false],
    ['every attempt has failed', { charged: 3 }, true],
    ['two attempts changed nothing', { charged: 2, unchanged: 2 }, true],
    ['it has lost too many races to the target', { conflicts: 9 }, true],
  ])('%s', (_, past, isUsed) =>
    expect(hasUsedAttempts({ charged: 0, unchanged: 0, conflicts: 0, ...past }, 3)).toBe(isUsed),
  );

  test.each([
    ['few starts were charged to nobody', 4, { id: 'first', charged: 1 }, false],
    ['too many starts were charged to nobody', 5, { id: 'first', charged: 1 }, true],
    ['a charged start is left to the attempts', 5, { id: 'first', charged: 2 }, false],
    ['a count that an agent has reset buys no start', 5, { id: 'first', charged: 0 }, true],
    ['a person has answered', 5, { id: 'answer', charged: 0 }, false],
  ])('%s', (_, starts, round, isStopped) => {
    const limits = new StartLimits();
    for (let start = 0; start < starts; start++)
      for (const counts of [limits.work, limits.review]) counts.add('a', { id: 'first', charged: 1 });
    expect(limits.questionAbout('a', round) !== null).toBe(isStopped);
    expect(limits.mayReview('a', round)).toBe(!isStopped);
  });

  test.each([
    ['an agent that only ever rests is given up', false, NEVER],
    ['a waiting run goes on asking it, twice an hour', true, 30 * 60_000],
  ])('%s', (_, wait, lastRestMs) => {
    const member = { name: 'bot', slots: 1, role: 'worker' };
    const roster = new Roster([member], { wait });
    const rest = (now) => roster.record(member, { outcome: 'outage' }, now);
    let now = NOW;
    for (let count = 0; count < MOST.rests; count++) now = rest(now);
    expect(Math.round((now - NOW) / 3_600_000)).toBe(9);
    expect(rest(now) - now).toBe(lastRestMs);
  });
});
