import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addSteps } from '../../lib/actions/tasks/bulk.js';
import { BLANK_DEFINITION } from '../../lib/actions/tasks/definition.js';
import { FORMATS, usualFormatOf } from '../../lib/importing/formats.js';
import { coveredItems } from '../../lib/importing/plans/covered.js';
import { Tally } from '../../lib/importing/unmapped.js';
import * as handoff from '../../lib/index.js';
import { transact } from '../../lib/ledger/transaction.js';
import { importText } from '../../lib/views/import-text.js';
import { PROJECT, store } from '../support/sandbox.js';

const fixture = (name) => readFileSync(join(PROJECT, 'fixtures', 'plans', name), 'utf8');

async function read(text, path = 'plan.md') {
  const tally = new Tally();
  const { items, goal } = await (await FORMATS[usualFormatOf(path)].load()).read([{ path, text }], tally);
  const counted = tally.summary().filter(({ kind }) => kind !== 'implied-order');
  return {
    items: items.map(
      ({ title, state, parent }) => `${parent ? '> ' : ''}${state === 'open' ? '' : `${state}: `}${title}`,
    ),
    title: goal.title,
    context: goal.context.map((passage) => passage.text).join('\n'),
    acceptance: goal.acceptance.map((passage) => passage.text),
    counted: Object.fromEntries(counted.map(({ kind, lines }) => [kind, lines])),
  };
}

test.each([
  [
    'cursor.plan.md',
    'Gift cards',
    ['done: Phase 1: Keep a balance for each card', 'Sell a card', 'Redeem a card', 'abandoned: Print cards on paper'],
    [],
  ],
  ['prd.md', 'PRD: Ratings', ['done: Store a rating', 'Show the mean'], []],
  ['prd.json', 'Ratings', ['done: Store a rating', 'Show the mean'], []],
  [
    'plan-mode.md',
    'Plan: Free shipping',
    ['Store the threshold', 'Waive the fee'],
    ['An order at the threshold ships free', 'An order below it pays'],
  ],
  [
    'kiro/reminders/tasks.md',
    'reminders',
    [
      'done: Store reminders',
      'Send reminders',
      '> Find those that are due',
      '> abandoned: Measure the query',
      '> Mail them',
      'Show them',
    ],
    [],
  ],
  [
    'openspec/add-wishlist/tasks.md',
    'add-wishlist',
    ['done: Add the table', 'Add the queries', 'Write a test for a full list'],
    ['2.2 Run the whole suite'],
  ],
  [
    'TODO.md',
    'To do',
    [
      'Mend the login',
      'Speed up the search',
      'abandoned: Rewrite the parser',
      'blocked: Renew the certificate (manual)',
      'done: Move to the new host',
    ],
    [],
  ],
])('%s is read as a person reads it', async (name, title, items, acceptance) => {
  const plan = await read(fixture(name), name);
  expect(plan).toMatchObject({ title, items, acceptance });
  expect(plan.counted['left-out']).toBeUndefined();
  expect(await read(fixture(name).replaceAll('\n', ' \n'), name)).toEqual(plan);
});

test.each([
  ['- [ ] ~~A~~ (we use B)', 'abandoned', 'dropped'],
  ['- [ ] ~~T001 A~~', 'abandoned', 'dropped'],
  ["- [ ] A - won't do", 'abandoned', 'dropped'],
  ['## Out of scope\n- [ ] A', 'abandoned', 'dropped'],
  ['**Non-goals:**\n- [ ] A', 'abandoned', 'dropped'],
  ['- Out of scope\n  - [ ] A', 'abandoned', 'dropped'],
  ['## ~~Task 1: A~~', 'abandoned', 'dropped'],
  ['## Task 1: ~~A~~', 'abandoned', 'dropped'],
  ['## Task 1: A\n**Status:** Cancelled', 'abandoned', 'dropped'],
  ['| # | Title | Blocked by |\n|-|-|-|\n| 1 | ~~A~~ | |', 'abandoned', 'dropped'],
  ['## Non-Goals / Out of Scope\n- [ ] A', 'abandoned', 'dropped'],
  ['## Not in this PR\n- [ ] A', 'abandoned', 'dropped'],
  ['## Alternatives considered\n### Step 1: A', 'abandoned', 'dropped'],
  ['## Phase 1: A ❌ Cancelled', 'abandoned', 'dropped'],
  ['## Phase 1: A (v2, out of scope)', 'abandoned', 'dropped'],
  [`- [ ] ${'A long item '.repeat(6)}that\n  was wrapped (cancelled)`, 'abandoned', 'dropped'],
  ['## Now\n- [ ] B\n## Phase 2 (not in scope for now)\n- [ ] A', 'abandoned', 'dropped'],
  ['## Deferred to v2\n- [ ] A', 'abandoned', 'optional'],
  ['## Backlog / Future\n- [ ] A', 'abandoned', 'optional'],
  ['## Do not implement yet\n- [ ] A', 'abandoned', 'optional'],
  ['## Follow-ups (separate PR)\n- [ ] A', 'abandoned', 'optional'],
  ['## Albums\n**Status**: Deferred\n- [ ] T001 A', 'abandoned', 'optional'],
  ['- [ ] Optional: A', 'abandoned', 'optional'],
  ['## Future work\n- [ ] A', 'abandoned', 'optional'],
  ['## Phase 2 (optional)\n### Step 1: A', 'abandoned', 'optional'],
  ['- [ ] T001 [P] [MANUAL] A', 'blocked', 'for-a-person'],
  ['| # | Title | Status | Blocked by |\n|-|-|-|-|\n| 1 | A | Manual | |', 'blocked', 'for-a-person'],
  ['## Task 1: A\nStatus: ✅ Done', 'done', 'marked-done'],
  ['# A plan\nStatus: implemented\n## Step 1: A', 'done', 'marked-done'],
  ['## Phase 1: A ✅ Shipped in v1.2', 'done', 'marked-done'],
  ['## Task 1: A\n**Priority:** High | **Status:** Done', 'done', 'marked-done'],
  ['## Step 1: A\nStatus: not started\n- [x] Agree on the names', 'blocked', 'contradiction'],
  ['## Core\nStatus: Complete\n### Task 1: A\nStatus: not started', 'blocked', 'contradiction'],
  ['## Task 1: A\nStatus: Blocked, waiting for Ann or Bob', 'blocked', 'held'],
  ['## Completed this week\n- [ ] A', 'blocked', 'contradiction'],
  ['- [ ] A ✅', 'blocked', 'contradiction'],
  ['## Done\n- [ ] A', 'blocked', 'contradiction'],
  ['- [x] 1. B\n  - [ ] 1.1 A', 'blocked', 'contradiction'],
  ['## Task 1: A ✅\n- [ ] a', 'done', 'contradiction'],
  ['- [ ] Make the field optional', 'open'],
  ['## Step 1: A\n### Prerequisites\n- [x] A key', 'open'],
  ['## Step 1: A\nDesign decisions:\n- [x] No cache', 'open'],
  ['## Step 1: A\n- status: completed, failed or running', 'open'],
  ['## Phase 1: A (3/5 done)', 'open'],
  ['## Albums\nStatus: in progress (50% complete)\n- [ ] A', 'open'],
  ['## Tasks\n**Task 1: B**\nStatus: done\n\n**Task 2: A**', 'open', 'marked-done'],
  ['## Core\n**Status:** Implemented, but needs tests\n- [ ] A', 'open'],
  ['## Steps\nStatus: ✅ done, ⬜ todo\n1. A', 'open'],
  ['## Task 1: A\nLog line: job=12 | status: done', 'open'],
  ['## Verification for new addresses\n- [ ] A', 'open'],
  ['- [ ] Render those orders as ❌ Cancelled', 'open'],
  [`- [ ] ${'A long item '.repeat(6)}here\n  Backend part - done`, 'open'],
  ['## Done / In progress\n- [ ] A', 'open'],
  ['- [ ] Add login (OAuth is out of scope)', 'open'],
  ['- [ ] Add a flag\n  It takes a timeout (optional)', 'open'],
  ['## Albums\nStatus: Deferred\n## Photos\n- [ ] A', 'open'],
  ['- [ ] Replace ~~old~~ words', 'open'],
  ['- [ ] Print `(done)`', 'open'],
  ['- [ ] Write the user manual', 'open'],
  ['## Email verification\n- [ ] A', 'open'],
  ['## Testing\n- [ ] Add a test', 'open'],
  ['## Later\n- [ ] B\n## Now\n- [ ] A', 'open', 'optional'],
  ['## Tests (OPTIONAL - only if tests requested)\n- [ ] T001 A', 'open'],
])('the last item of %j is %s', async (text, state, kind = undefined) => {
  const { items, counted } = await read(text);
  expect(/^(?:> )?(done|blocked|abandoned):/.exec(items.at(-1))?.[1] ?? 'open').toBe(state);
  expect(Object.keys(counted)).toEqual(kind ? [kind] : []);
});

test.each([
  ['a fence on the line of a bullet', '- [ ] A\n  - ```sh\n    x\n    ```\n- [ ] B'],
  ['fences inside quoted Markdown', '## Task 1: A\n```md\n```sh\nx\n```\n## Task 9: X\n```\n## Task 2: B\n```\ny\n```'],
  ['boxes under plain bullets', '1. Server\n   - [ ] 1.1 A\n2. Client\n   - [ ] 2.1 B'],
  ['a list under a tag', '<details>\n- [ ] A\n- [ ] B\n</details>'],
  ['a comment', '- [ ] A\n\n<!--\n- [ ] X\n-->\n- [ ] B'],
  ['an indented file', '    - [ ] A\n    - [ ] B'],
  ['a rule under a sentence', '### Task 1: A\nDo it.\n---\n### Task 2: B'],
  ['a numbered list among prose', '# P\n## Context\n1. X\n## Steps\n1. A\n2. B\n## Risks\n- Y'],
  ['steps of a check', '## Changes\n### 1. A\n### 2. B\n## Verification\n### Step 1: X'],
  ['checks after a release', '- [ ] A\n- [ ] B\n## Post-deploy verification\n- [ ] X\n## Success metrics\n- [ ] Y'],
  ['a list of tools', '# TODO\n- A\n- B\n## Tech stack\n- X'],
  ['a huge line of prose', `- [ ] A\n- [ ] B\n\n${'[*'.repeat(100_000)}`],
])('%s neither hides a task nor makes one', async (_, text) => {
  expect((await read(text)).items).toEqual(['A', 'B']);
});

test.each([
  ['malformed-plan', '# An essay\n## 1. Background\n- X\n## 2. Findings\n- Y', /plan --file plan\.md/],
  ['malformed-plan', '# A bug\nSteps to reproduce:\n1. Delete your account', /plan --file plan\.md/],
  ['malformed-plan', '## Verification\n- [ ] It builds', /plan --file plan\.md/],
  ['malformed-plan', '- [ ] A\n\n```sh\nx\n- [ ] B\n', /line 3: .*never closed/],
  ['too-large', `- [ ] A\n${'- '.repeat(1000)}B`, /line 2: .*nested too deeply/],
  ['too-large', `- [ ] ${'a'.repeat(20_000)}`, /line 1: /],
  ['unreadable-dependency', '---\ntodos:\n  - id: a\n    content: A\n    dependencies: [b]\n---\n', /line 3: 'b'/],
])('%s: refusal %#', async (code, text, words) => {
  const error = await read(text).catch((cause) => cause);
  expect([error.code, `${error.message} ${error.hint}`]).toEqual([code, expect.stringMatching(words)]);
});

test('checks that are told in prose become one item of the acceptance list', async () => {
  const check = 'Run this:\n\n```sh\ncurl localhost\n```';
  const plan = await read(`## Step 1: A\n## Verification\n${check}\n## Notes\nKeep it small.`);
  expect((await read('- [ ] A\n## Success metrics\n- Half of all users')).acceptance).toEqual([]);
  expect(plan).toMatchObject({ acceptance: [check], context: '## Notes\nKeep it small.' });
});

test("a story's other fields reach its task, and a flag can mark it", async () => {
  const userStories = [
    { title: 'A', technicalNotes: 'Use the queue', steps: ['Look', 'Leap'] },
    { title: 'B', skipped: true },
    { title: 'C', blocked: false, implemented: true },
  ];
  const text = JSON.stringify({ userStories });
  const { items } = await (await FORMATS.ralph.load()).read([{ path: 'prd.json', text }], new Tally());
  expect(items.map(({ state }) => state)).toEqual(['open', 'abandoned', 'open']);
  expect(items[0].body).toBe('## technicalNotes\n\nUse the queue\n\n## steps\n\n- Look\n- Leap');
});

test('an item that is marked after its import gets no twin, and is not said to have ended', async () => {
  const context = await (await store()).connect();
  const bring = (...items) =>
    handoff.importTasks(context, { from: 'markdown', path: 'TODO.md', content: `- ${items.join('\n- ')}` });
  await bring('Add export', 'Add view', 'Add print', 'Add mail');
  const reply = await bring('Add export (cancelled)', '~~Add view~~', 'Add print ✅', 'Add mail — DONE');
  expect(reply).toMatchObject({ imported: 0, unmapped: [{ kind: 'changed-state', count: 4 }] });
});

test("a plan's prose and checks become its goal's, and follow its edits", async () => {
  const repo = await store();
  const context = await repo.connect();
  const bring = (content) => handoff.importTasks(context, { from: 'markdown', path: 'tasks.md', content });
  const goal = async () => (await handoff.show(context, { task: 'free-shipping' })).task;
  const plan = fixture('plan-mode.md');
  repo.write('proposal.md', 'Carts are abandoned.\n');
  repo.write('private.txt', 'Not for the store\n');
  symlinkSync('private.txt', join(repo.path, 'design.md'));
  expect(await bring(plan)).toMatchObject({
    imported: 2,
    goal: { acceptance: 2 },
    unmapped: [{ kind: 'unread-file' }, {}],
  });
  expect((await goal()).body).toBe(
    '## Context\n\nEvery amount is in whole cents.\n\nFrom proposal.md:\n\nCarts are abandoned.',
  );
  expect((await handoff.ready(context)).tasks.map(({ id }) => id)).toEqual(['store-threshold']);
  expect(await bring(plan)).toMatchObject({ imported: 0, receipt: null });

  const secret = `ghp_${'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6'}`;
  expect((await repo.rejects('likely-secret', () => bring(plan.replace('cents', secret)))).message).toMatch(
    'tasks.md, line 5: ',
  );
  repo.write('proposal.md', 'A long story.\n\n'.repeat(6000));
  const reply = await bring(`${plan}- [ ] A refund keeps the fee\n`);
  expect(importText(reply)).toMatch(/brought up to date.*limit of a goal's context.*proposal\.md from line \d+/s);
  expect((await goal()).goal.acceptance).toHaveLength(3);
});

test('a plan that was imported before plans had goals still finds its tasks', async () => {
  const repo = await store();
  const context = await repo.connect();
  const content = fixture('kiro/reminders/tasks.md');
  const [, ...bodies] = content.split(/^## .*/m);
  const phases = ['Storage', 'Delivery'].map((title, index) => ({
    name: `phase-${index + 1}`,
    definition: { ...BLANK_DEFINITION, title, body: bodies[index] },
    imported: {
      source: 'markdown',
      id: `tasks.md\t${title}`,
      state: 'open',
      createdAt: context.now().toISOString(),
      reason: null,
    },
    notes: [],
  }));
  await transact(context, { verb: 'import', request: {}, decide: () => addSteps(phases, new Map()) });
  const bring = (text) => handoff.importTasks(context, { from: 'markdown', path: 'tasks.md', content: text });
  const reply = await bring(content);
  expect([reply.imported, reply.existing, reply.goal]).toEqual([0, 6, undefined]);
  expect(await bring(`${content}- [ ] 4. Snooze them\n`)).toMatchObject({ imported: 1 });
  expect((await handoff.show(context, { task: 'snooze-them' })).task.after).toMatchObject([{ id: 'phase-2' }]);
  expect(await bring(`${content}- [ ] 4. Snooze them\n`)).toMatchObject({ imported: 0, receipt: null });
});

test("an issue waits for an open blocker outside the file, and beads' waits-for waits for children", async () => {
  const context = await (await store()).connect();
  const draw = async (from, content) => {
    const { plan, unmapped } = await handoff.importTasks(context, { from, content, dryRun: true });
    return { last: plan.at(-1), kinds: unmapped.map(({ kind }) => kind) };
  };
  const issue = { number: 6, title: 'A', state: 'OPEN', blockedBy: { nodes: [{ number: 77, state: 'OPEN' }] } };
  expect(await draw('github', JSON.stringify([issue]))).toMatchObject({
    last: { state: 'blocked' },
    kinds: expect.arrayContaining(['missing-field', 'outside-blocker']),
  });
  const on = (type) => [{ depends_on_id: 'a', type }];
  const issues = [
    { id: 'a', title: 'A', status: 'closed' },
    { id: 'b', title: 'B', comment_count: 2, dependencies: on('parent-child') },
    { id: 'c', title: 'C', dependencies: on('waits-for') },
  ];
  expect(await draw('beads', issues.map((each) => JSON.stringify(each)).join('\n'))).toMatchObject({
    last: { task: 'c', after: ['b'] },
    kinds: ['missing-comments', 'gate'],
  });
});

test('a plan has one goal with all of its tasks in order, and is found again', async () => {
  const context = await (await store()).connect();
  const titles = Array.from({ length: 30 }, (_, index) => `Item ${index}`);
  const content = titles.map((title) => `- ${title}\n`).join('');
  const bring = () => handoff.importTasks(context, { from: 'markdown', path: 'TODO.md', content });
  expect(await bring()).toMatchObject({ imported: 30, goal: { task: 'todo' } });
  const { children } = (await handoff.show(context, { task: 'todo' })).task;
  expect(children.map(({ title }) => title)).toEqual(titles);
  expect(await bring()).toMatchObject({ existing: 30, updated: 0, receipt: null });
});

test('work that an earlier version cut into other pieces is not added again', () => {
  const task = (title, body = '', state = 'done') => ({ name: title, state, definition: { title, body } });
  const older = [
    task('2. Build the cart', '- [ ] 2.1 Add the `total`'),
    task('Sums are right'),
    task('Typecheck passes'),
    task('Misread', '', 'abandoned'),
  ];
  const items = [
    ['Build the cart'],
    ['Add the total'],
    ['An old story', '- [ ] Typecheck passes\n- [x] Sums are right'],
    ['A new story', '- [ ] Coupons work\n- [ ] Typecheck passes'],
    ['Misread'],
  ].map(([title, body = '']) => ({ key: title, title, body }));
  expect([...coveredItems(items, older)].map(([key, { name }]) => [key, name])).toEqual([
    ['Build the cart', '2. Build the cart'],
    ['Add the total', '2. Build the cart'],
    ['An old story', 'Sums are right'],
  ]);
});

test.each([
  ['- [ ] Upgrade (DONE 12/3)', ['blocked: Upgrade (DONE 12/3)']],
  ['- [ ] Guide → moved to next quarter', ['abandoned: Guide → moved to next quarter']],
  ['- [ ] Rename the flag → moved to config.ts', ['Rename the flag → moved to config.ts']],
  ['## v1.0 (released)\n- [ ] Parser', ['blocked: Parser']],
  ['## Not now\n- [ ] Plugins', ['abandoned: Plugins']],
  ['## Backlog (do not start)\n- [ ] Sharding', ['abandoned: Sharding']],
  ["## Won't implement\n- [ ] XML", ['abandoned: XML']],
  ['## Rollback plan\n- [ ] Revert the migration', ['abandoned: Revert the migration']],
  ['## Risks\n- [ ] It may time out', ['abandoned: It may time out']],
  ['## Before merging\n- [ ] All tests pass', []],
  ['\n<details><summary>Completed</summary>\n\n- [ ] Set up\n\n</details>\n\n- [ ] Ship', ['blocked: Set up', 'Ship']],
])('what %j says of an item is honoured', async (text, items) => {
  expect((await read(`# Plan\n\n- [ ] Build\n${text}\n`)).items).toEqual(['Build', ...items]);
});

test('steps in bold are tasks where a plan has no other structure', async () => {
  const text =
    '# Limits\n\n## Changes\n**Step 1: Add it**\n- a bucket\n\n**Step 2: Wire it in**\n\n## Verification\n1. See a 429\n';
  expect(await read(text)).toMatchObject({ items: ['Add it', 'Wire it in'], acceptance: ['See a 429'] });
});

test.each([
  [
    'marks on the boxes of a phase',
    '## Phase 1: Build\n- [x] Page\n- [ ] ~~PayPal~~\n## Phase 2: Release\n- [ ] Rotate the key (manual)\n## Phase 3: Test\nTest it.\n- [ ] Look (manual)',
    ['done: Build', 'blocked: Release', 'Test'],
  ],
  [
    'ticks that do not finish their task',
    '## Task 1: Totals\nAlready in place:\n- [x] Prices\n## Task 2: API\n- [x] Table\n- Add the route\n## Task 3: Docs\n- [x] Page\n- Note: it is short\n## Task 4: Ship ✅\n- [x] Tag\n- No notes needed',
    ['Totals', 'blocked: API', 'done: Docs', 'done: Ship'],
  ],
  [
    'a table of statuses',
    '| Phase | Status |\n|-|-|\n| 1 | ✅ Done |\n| 2 | Not started |\n\n## Phase 1: Index\n## Phase 2: Query',
    ['done: Index', 'Query'],
  ],
  [
    'a table of other things',
    '| Task | What | Status |\n|-|-|-|\n| 1 | Old work | Done |\n| 2 | Query | Done |\n\n## Task 1: Index\n## Task 2: Query',
    ['Index', 'done: Query'],
  ],
  [
    'words that only look like marks',
    '- [ ] Show states\n  - Cancelled\n- [ ] Mend it\n  Skipped: rows with no id\n- [ ] Retry\n  - [x] Count\n  - Wait longer',
    ['Show states', 'Mend it', 'Retry'],
  ],
  [
    'progress by number and by title',
    '## Progress tracking\n- [x] Step 1\n- [x] Route\n- [ ] Button\n## Step 1: Model\n## Step 2: Route\n## Step 3: Button',
    ['done: Model', 'done: Route', 'Button'],
  ],
  [
    'a verdict or an owner under a heading',
    '## Step 1: A\n> ✅ Done in PR #42\n## Step 2: B\n**Skipped** — not needed\n## Step 3: C\n- **Owner:** Human\n## Step 4: D\nSkipped rows are counted.',
    ['done: A', 'abandoned: B', 'blocked: C', 'D'],
  ],
  [
    'boxes inside a box',
    "- [ ] Front\n  - [x] Page\n- [ ] Deploy\n  - [ ] Rotate the key (manual)\n- [ ] Migrate\n  - Won't do: there is nothing old",
    ['blocked: Front', 'blocked: Deploy', 'abandoned: Migrate'],
  ],
  [
    'the columns Owner and Done',
    '| # | Task | Owner | Depends on | Done |\n|-|-|-|-|-|\n| 1 | Schema | agent | - | yes |\n| 2 | Key | human | - | no |\n| 3 | Client | agent | 1, 2 | no |',
    ['done: Schema', 'blocked: Key', 'Client'],
  ],
])('a plan with %s', async (_, text, items) => expect((await read(text)).items).toEqual(items));
