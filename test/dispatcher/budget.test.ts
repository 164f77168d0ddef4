import { describe, expect, test } from 'vitest';
import { allotmentOf } from '../../lib/dispatcher/cost/allotment.js';
import { expectedCost } from '../../lib/dispatcher/cost/budget.js';
import { Spending } from '../../lib/dispatcher/cost/spending.js';
import { decide } from '../../lib/dispatcher/decide.js';
import { NEVER } from '../../lib/dispatcher/plan.js';
import { costTowards } from '../../lib/model/task-cost.js';
import { agent, candidate, NOW, observed, running } from './observations.js';

const finished = (costUsd) => ({ ending: 'finished', costUsd });

test.each([
  ['nothing is known at first', [], null],
  ['one start is its own guide', [finished(2)], 2],
  ['an outlier among several is passed over', [1, 9, 2, 1].map(finished), 2],
  ['old starts are forgotten', [...Array(12).fill(9), ...Array(12).fill(1)].map(finished), 1],
  ['an agent that finished and reported nothing is free', [finished(null)], 0],
  ['one that reported a cost of nothing is not', [finished(0)], 0.01],
  ['a gap in its reports does not make it free', [finished(3), finished(null)], 3],
  ['a crash before any report tells nothing', [{ ending: 'failed', costUsd: null }], null],
  ['nor does a start that met a usage limit', [{ ending: 'usage-limit', costUsd: 0.01 }], null],
])('the expected cost: %s', (_, starts, expected) => expect(expectedCost(starts)).toBe(expected));

describe('under a cap on cost', () => {
  const bot = (expectedUsd, slots = 3) => [agent('bot', { slots, expectedUsd })];
  const critic = (expectedUsd) => [agent('critic', { expectedUsd })];
  const inReview = (task) => ({ task, reviewers: ['critic'], mayLand: false });
  const busy = running({ kind: 'work', task: 'x', agent: 'bot' });
  const decision = (fields) =>
    decide(observed({ candidates: ['a', 'b', 'c'].map((task) => candidate(task)), reviewers: [], ...fields }));
  const starts = (fields) =>
    decision(fields).start.map(({ kind, task, grantUsd }) => [kind, task, grantUsd].join(' ').trim());

  test.each([
    ['the first start runs alone, with all there is', { workers: bot(null), freeUsd: 10 }, ['work a 10']],
    ['plenty is shared among the slots', { workers: bot(1), freeUsd: 30 }, ['work a 10', 'work b 10', 'work c 10']],
    ['nothing starts that the rest would not cover', { workers: bot(3), freeUsd: 8 }, ['work a 6']],
    ['the last start gets what is left', { workers: bot(3), freeUsd: 3 }, ['work a 3']],
    ['work needs the money for its review', { workers: bot(3), reviewers: critic(1), freeUsd: 3.5 }, []],
    ['which it is not granted', { workers: bot(3), reviewers: critic(1), freeUsd: 5 }, ['work a 4']],
    ['running work keeps its review', { workers: bot(3), reviewers: critic(1), jobs: [busy], freeUsd: 4.5 }, []],
    [
      'a review goes first',
      { workers: bot(3), reviewers: critic(1), submitted: [inReview('s')], freeUsd: 4 },
      ['review s 2'],
    ],
    [
      'a guess does not keep work unreviewed',
      { workers: bot(3), reviewers: critic(null), submitted: [inReview('s')], freeUsd: 2 },
      ['review s 2'],
    ],
    ['a known price does', { workers: bot(3), reviewers: critic(3), submitted: [inReview('s')], freeUsd: 2 }, []],
    ['an unknown agent is taken to be as dear as a known one', { workers: [...bot(3), agent('new')], freeUsd: 2 }, []],
    ['an agent that reports no cost holds no money', { workers: bot(0), freeUsd: 1 }, ['work a', 'work b', 'work c']],
    ['but gets no task once the cap is spent', { workers: bot(0), freeUsd: 0 }, []],
    [
      'a held task that cannot be paid for is handed back',
      { workers: bot(3), candidates: [candidate('a', { heldBy: 'bot' })], freeUsd: 1 },
      ['hand-back a'],
    ],
    [
      "a grant ends at the task's own cap",
      { workers: bot(1), candidates: [candidate('a', { cap: { leftUsd: 0.5, family: ['a'] } })] },
      ['work a 0.5'],
    ],
    [
      'which its parts share',
      {
        workers: bot(1),
        candidates: ['a', 'b'].map((task) => candidate(task, { cap: { leftUsd: 3, family: ['a', 'b'] } })),
      },
      ['work a 1.5', 'work b 1.5'],
    ],
    [
      'so one waits while another holds too much of it',
      {
        workers: bot(1),
        candidates: [candidate('a', { cap: { leftUsd: 3, family: ['a', 'x'] } })],
        jobs: [running({ kind: 'work', task: 'x', agent: 'bot', grantUsd: 2.5 })],
      },
      [],
    ],
    [
      'and only one asks at its end',
      {
        candidates: ['a', 'b'].map((task) =>
          candidate(task, { stuck: 'More?', cap: { leftUsd: 0, family: ['a', 'b'] } }),
        ),
      },
      ['ask a'],
    ],
    [
      'the cap bounds a review too',
      { reviewers: critic(1), candidates: [], submitted: [{ ...inReview('s'), cap: { leftUsd: 0.5, family: ['s'] } }] },
      ['review s 0.5'],
    ],
  ])('%s', (_, fields, expected) => expect(starts(fields)).toEqual(expected));

  test('a run does not wait for a resting agent that it could not pay', () => {
    const workers = [agent('bot', { expectedUsd: 3, restsUntil: NOW + 1000 })];
    expect(decision({ workers, freeUsd: 2, waitsForMore: true }).end).toBe('max-cost');
  });

  test('agents that keep to their grants never pass the cap, in any order of endings', () => {
    let seed = 7;
    const random = () => {
      seed = (seed * 48_271) % 2_147_483_647;
      return seed / 2_147_483_647;
    };
    for (let night = 0; night < 60; night++) {
      const capUsd = 5 + Math.round(random() * 40);
      const spending = new Spending(capUsd);
      let jobs = [];
      let spentUsd = 0;
      for (let step = 0; ; step++) {
        const candidates = [1, 2, 3, 4].map((each) => candidate(`${step}.${each}`));
        const workers = bot(spending.expectedOf('worker', 'bot'), 4);
        const { start, end } = decision({ workers, candidates, jobs, freeUsd: spending.freeUsd(jobs) });
        if (end) break;
        jobs = [...jobs, ...start.map((planned) => running(planned, { costUsd: 0 }))];
        const [ended] = jobs.splice(Math.floor(random() * jobs.length), 1);
        const costUsd = Math.min(ended.planned.grantUsd, 0.5 + Math.round(random() ** 3 * 800) / 100);
        spending.add({ role: 'worker', agent: 'bot', ...finished(costUsd) });
        spentUsd += costUsd;
      }
      expect(spentUsd).toBeLessThanOrEqual(capUsd + 1e-4);
      expect(capUsd - spentUsd).toBeLessThan(spending.expectedOf('worker', 'bot'));
    }
  });

  test('an agent that was killed before it reported counts as expected', () => {
    const spending = new Spending(10);
    spending.add({ role: 'worker', agent: 'bot', ...finished(3) });
    spending.add({ role: 'worker', agent: 'bot', ending: 'killed', costUsd: null });
    expect(spending.freeUsd([])).toBe(4);
  });
});

describe("a task's cap", () => {
  const spent = (costUsd) => ({ type: 'note', annotations: { usage: { costUsd } } });
  const stuck = { type: 'block', annotations: { stuck: {} } };
  const asked = { type: 'block' };
  const answer = { type: 'reopen' };
  test.each([
    ['counts every start', [spent(0.1), spent(null), spent(0.2)], 0.3],
    ['begins again when a person lets it go on', [spent(6), stuck, answer, spent(1)], 1],
    ["but not on an answer to the agent's own question", [spent(6), asked, answer], 6],
    ['nor on one that came before the cap', [spent(3), stuck, answer, spent(3)], 6],
    [
      'one answer serves all the parts that asked',
      [spent(6), stuck, { ...stuck, subject: 'b' }, answer, spent(1), { ...answer, subject: 'b' }],
      1,
    ],
  ])('%s', (_, history, expected) => expect(costTowards(5, history).costUsd).toBe(expected));

  const allot = (past, costUsd, question = null) =>
    allotmentOf(
      { charged: 0, unchanged: 0, ...past },
      { family: ['a'], totalUsd: costUsd, leftUsd: 5 - costUsd },
      question,
      { attempts: 3, maxTaskCostUsd: 5 },
    );
  test.each([
    ['below it, the rest is left', allot({}, 4), { stuck: null, cap: { leftUsd: 1 }, isLastAttempt: false }],
    ['at it, a person is asked', allot({}, 5), { stuck: expect.stringContaining('It has cost $5.00') }],
    [
      'who is told of both limits at once',
      allot({}, 6, 'Stuck.'),
      { stuck: expect.stringMatching(/\$6\.00.*Stuck\.$/) },
    ],
    ['the third of three attempts is the last', allot({ charged: 2 }, 0), { isLastAttempt: true }],
    ['and so is the one after a change of nothing', allot({ charged: 1, unchanged: 1 }, 0), { isLastAttempt: true }],
  ])('%s', (_, allotment, expected) => expect(allotment).toMatchObject(expected));
});

test.each([
  ['an earlier attempt goes to the workers', { isLastAttempt: false }, {}, { kind: 'work', agent: 'bot' }],
  ['the last goes to its agent', {}, {}, { kind: 'work', agent: 'ace', isEscalation: true }],
  ["once the worker's claim has ended", { heldBy: 'bot' }, {}, { kind: 'hand-back' }],
  ['it waits while that agent rests', {}, { restsUntil: NOW + 1 }, undefined],
  ['but not for one that is gone', {}, { restsUntil: NEVER }, { kind: 'work', agent: 'bot' }],
  ['a handoff keeps its receiver', { onlyFor: 'bot' }, {}, { kind: 'work', agent: 'bot' }],
])('escalation: %s', (_, task, ace, expected) => {
  const seen = observed({
    candidates: [candidate('a', { isLastAttempt: true, ...task })],
    escalation: agent('ace', ace),
  });
  expect(decide(seen).start).toEqual(expected ? [{ task: 'a', ...expected }] : []);
});
