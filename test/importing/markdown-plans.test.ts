import { expect, test } from 'vitest';
import { read } from '../../lib/importing/markdown/forms.js';
import { Tally } from '../../lib/importing/unmapped.js';

async function plan(...lines) {
  const tally = new Tally();
  const { items } = await read([{ path: 'plan.md', text: lines.join('\n') }], tally);
  const counted = tally.summary().filter(({ kind }) => kind !== 'implied-order');
  const nameOf = ({ key }) => items.find((item) => item.key === key).name || key;
  return {
    items: items.map(({ title, state }) => (state === 'open' ? title : `${state}: ${title}`)),
    /** What the last item is stated to wait for. */
    stated: items.at(-1).after.flatMap((link) => (link.isGuess ? [] : nameOf(link))),
    counted: Object.fromEntries(counted.map(({ kind, lines: places }) => [kind, places])),
  };
}

test.each([
  ['## Task 1: A ✅', 'done: A'],
  ['## ✅ Task 1: A', 'done: A'],
  ['## Task 1: [x] A', 'done: A'],
  ['## **Task 1: A (done)**', 'done: A'],
  ['## Task 1: A **(done)**', 'done: A'],
  ['## 🚧 Task 1: A', 'A'],
  ['## Task 1: Show a ✅ beside paid orders', 'Show a ✅ beside paid orders'],
  ['## Task 1: Parse `[x]`', 'Parse [x]'],
  ['## Task 1: Call finish(done)', 'Call finish(done)'],
  ['## Task 1: A\n- [x] design\n- [~] code', 'A'],
  ['| # | Title | Status | Blocked by |\n|-|-|-|-|\n| 1 | A | Done? no | |', 'A'],
])('only a plain mark finishes an item: %j', async (text, item) => {
  expect((await plan(text)).items).toEqual([item]);
});

test('a Progress list finishes only the milestones that its lines start with', async () => {
  const progress = ['- [x] Wrote this plan', '- [x] (2026-02-04) Milestone 1: built', '- [x] Milestone 2'];
  const milestones = ['## Milestone 1: A', '## Milestone 2: B', '- [ ] deploy', '## Milestone 3: C'];
  expect(await plan('## Progress', ...progress, ...milestones)).toMatchObject({
    items: ['done: A', 'B', 'C'],
    counted: { progress: [1] },
  });
});

test.each([
  ['Create src/pkg/__init__.py and tests/__tests__/a.ts'],
  ['Move __tests__ and _private_.py'],
  ['Ignore *.log and src/*/*.tmp, match \\.env'],
  ['Lint **/*.ts, src/** and *_test.go or test_*'],
  ['Copy ~/a to b~ and \\\\host'],
  ['**Step 1.** Fix _all_ of `a*b*c`, *now*: [docs](x) a\\_b', 'Step 1. Fix all of a*b*c, now: docs a_b'],
  ['**Edit __init__.py**', 'Edit __init__.py'],
])('a title keeps its paths and globs: %s', async (text, title = text) => {
  for (const lead of ['- [ ] T001', '## Task 1:']) expect((await plan(`${lead} ${text}`)).items).toEqual([title]);
});

test.each([
  ['Depends on: Tasks 1 through 3', [1, 2, 3]],
  ['Depends on: Task 1 to Task 3', [1, 2, 3]],
  ['Depends on: 1, 3', [1, 3]],
  ['Depends on Task 1,\nTask 2 (schema) and Task 3', [1, 2, 3]],
  ['Depends on: Task 1 for the OAuth 2 client, Task 3 for its keys', [1, 3]],
  ['**Depends on:**\n\n- Task 1\n- Task 2: the schema\n\nThen:\n- Task 3', [1, 2]],
  ['- **Depends on:**\n  - Task 1\n- Task 2 is alike', [1]],
  ['**Size:** S | **Blocked by**: Task 2', [2]],
  ['Depends on: Task 1, in parallel with Task 2', [1], true],
  ['Depends on: Phase 1', [], true],
  ['Dependencies: 2 libraries', [], true],
  ['The cache depends on Task 1', [], true],
])('under a heading: %j', async (text, numbers, isCounted = false) => {
  const { stated, counted } = await plan('## Task 1: A', '## Task 2: B', '## Task 3: C', '## Task 4: D', text);
  expect([stated, counted]).toEqual([
    numbers.map((number) => 'ABC'[number - 1]),
    isCounted ? { 'unread-dependency': [5] } : {},
  ]);
});

test.each([
  [', depends on T001', [1]],
  [' (needs care; depends on T002)', [2]],
  ['\n  (depends on T003)', [3]],
  ['\n\n  Depends on:\n  - T001\n  - T003', [1, 3]],
  [' (depends on T001 through T003)', [1, 2, 3]],
  [' (after T001-T002)', [1, 2]],
  [', not blocked by T001', [], [4]],
  ['\n  - T003 depends on T001', [], [5]],
  ['\n## Order\nT004 depends on T001', [], [6]],
])('in a checklist: %j', async (text, numbers, lines = undefined) => {
  const { stated, counted } = await plan('- [ ] T001 A', '- [ ] T002 B', '- [ ] T003 C', `- [ ] T004 [P] D${text}`);
  expect([stated, counted]).toEqual([numbers.map((number) => `T00${number}`), { 'unread-dependency': lines }]);
});

test('a table of libraries is the plan only if nothing else is', async () => {
  const libraries = ['| Package | Requires |', '|-|-|', '| express | - |', '| passport | (express) |', ''];
  const counted = { 'left-out': [1] };
  expect(await plan(...libraries, '## Task 1: A')).toMatchObject({ items: ['A'], counted });
  expect(await plan(...libraries, '| Task | Needs |', '|-|-|', '| A | |')).toMatchObject({ items: ['A'], counted });
  expect(await plan(...libraries)).toMatchObject({ items: ['express', 'passport'], stated: ['express'] });
});

test('a phase of boxes among tasks is a task, and other boxes are named', async () => {
  const phases = ['## Phase 1: A', '- [ ] a', '## Phase 2: B', '### Task 2.1: C', '#### Step 1: c', '- [ ] c'];
  expect(await plan(...phases, '## Phase 3: D', '- [ ] d', '## Notes', '- [ ] e')).toMatchObject({
    items: ['A', 'C', 'D'],
    counted: { 'left-out': [10] },
  });
});

test('a box with another sign is open, and is counted', async () => {
  expect(await plan('- [✓] A', '- [~] B', '- [-] C', '- [/] D', '- [ ]* E', '- [P] is no box')).toMatchObject({
    items: ['done: A', 'B', 'C', 'D', 'abandoned: E'],
    counted: { 'unknown-status': [2, 3, 4] },
  });
});
