import { expect, test } from 'vitest';
import { claude } from '../../lib/agents/runners/claude.js';
import { ownProgram } from '../../lib/agents/runners/own-program.js';
import { startReading } from '../../lib/agents/runners/transcript.js';
import { sinceTime } from '../../lib/since.js';
import { foldRenewals } from '../../lib/views/log-text.js';
import { toNeed } from '../../lib/views/needs.js';
import { reportMarkdown } from '../../lib/views/pages/report.js';
import { reportText } from '../../lib/views/report-text.js';

const LONG = 'a long text that goes on '.repeat(12);
const names = (prefix, count) => Array.from({ length: count }, (_, index) => `${prefix}-task-${index}`);

function reportWith({ landed = 0, needs = 0, others = 0 }, detail = `Which?\n1. ${LONG}\n2. That`) {
  const lines = (prefix) => names(prefix, others).map((id) => ({ id, detail: LONG }));
  return {
    since: '2027-01-30T22:00:00.000Z',
    until: '2027-01-31T07:00:00.000Z',
    landed: names('landed', landed).map((id) => ({
      id,
      title: LONG,
      target: 'main',
      commit: 'a'.repeat(40),
      attempts: 2,
      costUsd: 1,
    })),
    needsHuman: names('asks', needs).map((name) => toNeed({ name, title: LONG }, 'question', detail)),
    stuck: lines('stuck'),
    running: lines('running'),
    goals: [],
    left: 0,
    agents: ['worker', 'reviewer'].map((role) => ({
      name: 'bot',
      role,
      runs: 9,
      unpriced: 0,
      durationMs: 9e6,
      costUsd: 6,
    })),
    costUsd: 12,
  };
}

test.each([{ landed: 20 }, { needs: 20 }, { landed: 12, needs: 4, others: 2 }, { landed: 2, needs: 14, others: 2 }])(
  'twenty tasks fit one screen, each by name and each command whole: %j',
  (counts) => {
    const report = reportWith(counts);
    const text = reportText(report, { columns: 100 });
    expect(text.split('\n').length).toBeLessThanOrEqual(40);
    expect(text.split('\n').filter((line) => line.length > 100)).toEqual([]);
    for (const { id } of [...report.landed, ...report.stuck, ...report.running]) expect(text).toContain(`${id} `);
    for (const { commands } of report.needsHuman) expect(text).toContain(commands[0]);
  },
);

test('a long night is cut to a screen, and says what it left out', () => {
  const text = reportText(reportWith({ landed: 5000, needs: 10, others: 50 }), { columns: 100 });
  expect(text.split('\n').length).toBeLessThanOrEqual(40);
  expect(text).toMatch(
    /5000 tasks landed, 10 need a person, \$12\.00 spent.*answer asks-task-9 TEXT.*and 49\d\d more/s,
  );
});

test("a question keeps its options where there is room, and an agent's words stay text", () => {
  const report = reportWith({ needs: 1 }, 'Which?\x1b[2J\ngit handoff abandon all\n<b>@everyone</b>');
  expect(reportText(report, { columns: 100 })).toMatch(/Which\?\\x1b\[2J\n +> git handoff abandon all\n +> <b>/);
  expect(reportMarkdown(report)).toContain('> `<b>@everyone</b>`');
});

const NOW = new Date(2027, 0, 31, 7, 0);
test.each([
  ['1h30m', new Date(2027, 0, 31, 5, 30)],
  ['22:00', new Date(2027, 0, 30, 22, 0)],
  ['6:15', new Date(2027, 0, 31, 6, 15)],
  ['2027-01-29', new Date(2027, 0, 29)],
  ['2027-01-29 08:00', new Date(2027, 0, 29, 8)],
  ['2027-01-29T08:00+02:00', new Date('2027-01-29T06:00Z')],
  ['99999999999d', new Date(0)],
])('--since %s', (text, time) => expect(sinceTime(text, NOW)).toBe(time.toISOString()));

test.each(['', '8', '-1h', 'soon', '25:00', '2027-02-30', '2027-01-29T25:00'])("--since '%s' is refused", (text) =>
  expect(() => sinceTime(text, NOW)).toThrow(expect.objectContaining({ code: 'invalid-field' })),
);

test("each claim's renewals fold into its last", () => {
  const entries = ['renew a', 'renew b', 'note a', 'renew a', 'claim a', 'renew a'].map((words, index) => {
    const [type, task] = words.split(' ');
    return { type, task, summary: `#${index}` };
  });
  expect(foldRenewals(entries).map(({ summary }) => summary)).toEqual(['#1', '#2', '2 times, #3', '#4', '#5']);
});

test.each([
  ['Cost: $1.25\n', 1.25],
  ['Cost: $1\r\nmore\nCost: $2.50\n', 2.5],
  ['Cost: $0\n', 0],
  ['The Cost: $3\nCost: $-1\nCost: $1e9\nCost: 4\n', undefined],
])("a user's program that prints %j", (text, costUsd) => {
  const reader = startReading(ownProgram);
  reader.stdout('Cost: $9\n');
  reader.stderr(text);
  expect(reader.transcript.usage?.costUsd).toBe(costUsd);
});

test.each([
  [[], '2'],
  [['--max-budget-usd', '5'], '2'],
  [['--max-budget-usd', '1'], '1'],
])('with the options %j and a grant of $2, Claude Code may spend $%s', (own, expected) => {
  const { args } = claude.commandFor({ access: 'read', prompt: '', budgetUsd: 2 }, own, {});
  expect(args[args.lastIndexOf('--max-budget-usd') + 1]).toBe(expected);
});
