import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { importText } from '../../lib/views/import-text.js';
import { PROJECT, store } from '../support/sandbox.js';

const PLANS = join(PROJECT, 'fixtures', 'plans');
const fixture = (name) => readFileSync(join(PLANS, name), 'utf8');
const sketch = ({ plan }) =>
  plan.map(({ task, state, after, parent, wave }) =>
    [task, wave ?? state, after.length && `after ${after}`, parent && `in ${parent}`].filter(Boolean).join(' '),
  );
const kinds = ({ unmapped }) => Object.fromEntries(unmapped.map(({ kind, count }) => [kind, count]));

async function importer(from = 'markdown', path = 'plan.md') {
  const repo = await store();
  const context = await repo.connect();
  return {
    ...{ repo, context },
    bring: (content, more) => handoff.importTasks(context, { from, path, content, ...more }),
    task: async (task) => (await handoff.show(context, { task })).task,
    ready: async () => (await handoff.ready(context)).tasks.map(({ id }) => id),
  };
}

const SAMPLES = [
  [
    'markdown',
    'table.md',
    {},
    [
      's-01-model done',
      's-02-pay 1 after s-01-model',
      's-03-mail 1 after s-01-model',
      's-04-admin 2 after s-02-pay,s-03-mail',
      's-05-launch 3 after s-02-pay,s-03-mail,s-04-admin',
    ],
  ],
  [
    'markdown',
    'checklist.md',
    { 'no-id': 1, 'implied-order': 1 },
    [
      'T001 done',
      'T002 1 after T001',
      'T003 1 after T001',
      'T004 2 after T002,T003',
      'T004a done after T004',
      'T005 3 after T002,T004,T004a',
    ],
  ],
  [
    'markdown',
    'headings.md',
    { 'implied-order': 1 },
    ['count-attempts done', 'stop-at-limit 1 after count-attempts', 'document-it 2 after stop-at-limit'],
  ],
  [
    'taskmaster',
    'taskmaster.json',
    { 'same-id': 1, 'missing-target': 1 },
    [
      'task-1 done',
      'task-2 1 after task-1',
      'task-3 5 after task-2',
      'task-3.1 2 after task-2 in task-3',
      'task-3.10 3 after task-3.1,task-2 in task-3',
      'task-3.2 blocked after task-3.10,task-2 in task-3',
      'task-3.2-2 abandoned after task-2 in task-3',
      'web-1 1',
    ],
  ],
  [
    'github',
    'github.json',
    { 'missing-field': 2, 'prose-link': 1 },
    ['gh-3 abandoned', 'gh-7 done', 'gh-8 1', 'gh-9 2 after gh-7,gh-8'],
  ],
];

describe.each(SAMPLES)('%s: %s', (from, name, unmapped, expected) => {
  test('arrives in one commit as it was drawn, and only once', async () => {
    const { repo, bring, ready } = await importer(from, name);
    const before = repo.refs();
    const drawn = await bring(fixture(name), { dryRun: true });
    expect([sketch(drawn), kinds(drawn), repo.refs()]).toEqual([expected, unmapped, before]);
    const saved = `\uFEFF${fixture(name).replaceAll('\n', ' \r\n')}`;
    expect(await bring(saved, { dryRun: true })).toEqual(drawn);
    expect(await bring(fixture(name))).toMatchObject({ imported: expected.length, receipt: { sequence: 2 } });
    expect((await ready()).sort()).toEqual(drawn.plan.flatMap(({ task, wave }) => (wave === 1 ? task : [])).sort());
    expect(await bring(saved)).toMatchObject({
      imported: 0,
      updated: 0,
      notes: 0,
      existing: expected.length,
      receipt: null,
    });
  });
});

test('bodies, priorities, labels and comments come along, and commands only from --require', async () => {
  const { repo, task } = await importer();
  for (const [from, name] of SAMPLES.filter(([, each]) => each !== 'headings.md'))
    await repo.ok('import', '--from', from, join(PLANS, name), ...(from === 'github' ? ['--require', 'npm test'] : []));
  expect(await task('s-02-pay')).toMatchObject({
    body: expect.stringMatching(/^Use the sandbox first.*```$/s),
    requires: { commands: [] },
  });
  expect(await task('s-03-mail')).toMatchObject({ title: 'Send a receipt | invoice', body: 'Plain text only.' });
  expect(await task('T004')).toMatchObject({
    title: 'Write the model in src/model.ts',
    labels: ['US1', 'phase-2'],
    body: expect.stringContaining('free of I/O'),
  });
  expect([(await task('task-2')).body, (await task('task-3.1')).priority]).toEqual([
    'Read the file.\n\n## Test strategy\n\nFuzz it.',
    3,
  ]);
  expect(await task('gh-8')).toMatchObject({
    notes: [{ agent: 'octo', text: 'Half done' }],
    requires: { commands: [{ words: ['npm', 'test'] }] },
  });
  expect((await task('gh-9')).priority).toBe(1);
});

test("Backlog.md's folder loads, though its YAML is not valid, and add --spec reads the same files", async () => {
  const { repo, task } = await importer();
  const folder = join(PLANS, 'backlog');
  const drawn = await repo.ok('import', '--from', 'backlog', folder, '--dry-run');
  expect(sketch(drawn).sort()).toEqual([
    'BACK-1 done',
    'BACK-2 1 after BACK-1',
    'BACK-2-2 abandoned',
    'BACK-3 3 after BACK-2',
    'BACK-3.1 2 after BACK-2 in BACK-3',
    'DRAFT-1 blocked',
  ]);
  expect((await repo.run('import', '--from', 'backlog', folder, '--dry-run')).stdout).toMatch(
    /at once +BACK-2 +← BACK-1 +Parse the file/,
  );
  await repo.ok('import', '--from', 'backlog', folder);
  const text = { title: 'Parse the file', body: '## Description\n\nRead it.' };
  expect(await task('BACK-2')).toMatchObject({ ...text, priority: 1, labels: ['cli'] });
  expect((await repo.ok('add', '--spec', join(folder, 'tasks/back-2.md'))).task).toMatchObject(text);
});

test('spaces at the ends of lines do not change a folded title of Backlog.md', async () => {
  const { bring } = await importer('backlog');
  const saved = fixture('backlog/tasks/back-2.md').replaceAll('\n', ' \n');
  expect((await bring(saved, { dryRun: true })).plan[0].title).toBe('Parse the file');
});

describe('an edited plan', () => {
  const plan = (...titles) => titles.map((title, index) => `## Task ${index + 1}: ${title}\n`).join('\n');

  test('adds its new items in their place, and leaves started or hand-edited work alone', async () => {
    const { context, bring, task } = await importer();
    await bring(plan('Model', 'Pay', 'Mail', 'Launch'));
    await handoff.claim(context, { task: 'model' });
    await handoff.edit(context, { task: 'launch', priority: 0 });
    const reply = await bring(plan('Design', 'Model', 'Mail', 'Pay', 'Audit', 'Launch'));
    expect([reply.imported, reply.updated, kinds(reply).changed]).toEqual([2, 2, 2]);
    const awaited = async (name) => (await task(name)).after.map(({ title }) => title);
    expect(await Promise.all(['model', 'pay', 'mail', 'launch'].map(awaited))).toEqual([
      [],
      ['Mail'],
      ['Model'],
      ['Mail'],
    ]);
    expect(await handoff.verify(context)).toMatchObject({ valid: true });
  });

  test('is known after it was renumbered or moved, and another plan with the same ids is not taken for it', async () => {
    const { bring, task } = await importer();
    await bring('- [ ] T001 Model\n- [ ] T002 Pay\n- [ ] T003 Mail\n');
    const edited = '- [ ] T001 Design\n- [ ] T002 Model\n- [ ] T003 Pay\n- [ ] T004 Mail\n';
    expect(await bring(edited, { path: 'done/plan.md' })).toMatchObject({ imported: 1, existing: 3 });
    expect(await bring(edited, { path: 'done/plan.md' })).toMatchObject({ imported: 0, receipt: null });
    expect(await bring('- [ ] T001 Search\n', { path: 'specs/002-search/tasks.md' })).toMatchObject({ imported: 1 });
    expect((await task('002-search-T001')).title).toBe('Search');
  });
});

describe('a second plan', () => {
  const boxes = (...titles) => titles.map((title, index) => `- [ ] T00${index + 1} ${title}\n`).join('');

  test('takes over the first only if that file is gone and most items agree, and names what it rewrites', async () => {
    const { repo, bring } = await importer();
    const draw = (content, path) => bring(content, { path, dryRun: true });
    const [login, billing] = ['Login', 'Billing'].map((last) => boxes('Set up', 'Lint', last));
    repo.write('plan.md', login);
    await bring(login);
    const apart = await draw(billing, 'billing.md');
    expect([apart.imported, apart.updated, kinds(apart)['similar-plan']]).toEqual([3, 0, 1]);
    expect(await draw(billing, '../elsewhere/plan.md')).toMatchObject({ imported: 3, updated: 0 });
    repo.git('clean', '-f', 'plan.md');
    expect(await draw(boxes('Set up', 'Lint', 'Pay', 'Mail'), 'pay.md')).toMatchObject({ imported: 4, updated: 0 });
    expect(importText(await draw(billing, 'moved.md'))).toMatch(/Would rewrite\n.*\n.*\n +T003 +Login → Billing/);
    await bring(login, { path: 'moved.md' });
    const grown = boxes('Set up', 'Lint', 'Login', 'A', 'B', 'C', 'D');
    expect(await draw(grown, 'moved.md')).toMatchObject({ imported: 4, existing: 3 });
  });

  test.each([
    ['markdown', boxes],
    ['taskmaster', (...titles) => JSON.stringify({ tasks: titles.map((title, index) => ({ id: index + 1, title })) })],
  ])(
    'in the same %s file adds the work that reuses a number, once, and warns if it is untested',
    async (from, plan) => {
      const { context, bring, task } = await importer(from);
      const [first, second, third] = [1, 2, 3].map((number) => (from === 'markdown' ? 'T00' : 'task-') + number);
      await bring(plan('Test the login', 'Sessions', 'Login form'), { require: ['npm test'] });
      await handoff.claim(context, { task: first });
      for (const name of [second, third]) await handoff.abandon(context, { task: name, reason: 'Not needed' });
      const next = plan('Test the billing', 'Invoices', 'Add the login form');
      await bring(next, { require: ['npm test'], dryRun: true });
      expect(context.warnings).toEqual([]);
      const reply = await bring(next);
      expect([reply.imported, kinds(reply)['reused-id'], kinds(reply).changed]).toEqual([2, 2, 1]);
      expect(context.warnings).toEqual([expect.stringContaining('no command is required of 2 new tasks')]);
      expect([(await task(first)).title, (await task(`${first}-2`)).title]).toEqual([
        'Test the login',
        'Test the billing',
      ]);
      expect(await bring(next)).toMatchObject({ imported: 0, receipt: null });
      expect(await bring(next.replace('Invoices', 'Receipts'))).toMatchObject({ imported: 0, updated: 1 });
    },
  );
});

const table = (...rows) => `Intro\n\n| # | Task | Depends on |\n|-|-|-|\n${rows.join('\n')}\n`;

test.each([
  ['dependency-cycle', 'markdown', table('| 1 | A | 2 |', '| 2 | B | 1 |'), 6],
  ['dependency-cycle', 'markdown', table('| 1 | A | 1 |'), 5],
  ['unreadable-dependency', 'markdown', table('| 1 | A | - |', '| 2 | B | the design review |'), 6],
  ['unreadable-dependency', 'markdown', table('| 1 | A | 7 |'), 5],
  ['unreadable-dependency', 'markdown', '- [ ] T001 A (depends on T009)\n', 1],
  ['unreadable-dependency', 'markdown', '## Task 1: A\n## Task 2: B\n## Task 3: C\nDepends on: 2-1\n', 4],
  ['repeated-id', 'markdown', table('| 1 | A | |', '| 01 | B | |'), 6],
  ['malformed-plan', 'markdown', table('| 1 | A | or B | 2 |'), 5],
  ['likely-secret', 'markdown', table('| 1 | A | |', `| 2 | ghp_${'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6'} | |`), 6],
  [
    'dependency-cycle',
    'taskmaster',
    '{"tasks": [\n{"id": 1, "title": "A", "dependencies": [2]},\n{"id": 2, "title": "B", "dependencies": [1]}]}',
    3,
  ],
  ['malformed-json', 'taskmaster', '{"tasks": [\n{"id": 1,, }]}', 2],
  ['malformed-plan', 'github', '[{"title": "A"}]', 1],
])('%s in %s is named by file and line, and nothing is written', async (code, from, content, line) => {
  const { repo, bring } = await importer(from);
  expect((await repo.rejects(code, () => bring(content))).message).toMatch(`plan.md, line ${line}: `);
});

test('a guessed link gives way to a stated one', async () => {
  const { bring } = await importer();
  const drawn = await bring('- [ ] T001 A (depends on T002)\n- [ ] T002 B\n', { dryRun: true });
  expect([sketch(drawn), kinds(drawn).cycle]).toEqual([['T002 1', 'T001 2 after T002'], 1]);
});

test('from beads, ready is what beads calls ready', async () => {
  const { bring, ready } = await importer('beads');
  const on = (id, type) => ({ dependencies: [{ depends_on_id: id, type }] });
  const issues = {
    ...{ work: {}, due: { defer_until: '2020-01-01T00:00:00Z' }, later: { defer_until: '2099-01-01T00:00:00+02:00' } },
    ...{ part: on('later', 'parent-child'), shelved: { status: 'deferred' }, under: on('shelved', 'parent-child') },
    ...{ wisp: { ephemeral: true }, pin: { pinned: true }, gate: { issue_type: 'gate' }, gated: on('gate', 'blocks') },
    ...{ notice: { status: 'pinned' }, free: on('notice', 'blocks') },
  };
  const reply = await bring(
    Object.entries(issues)
      .map(([id, more]) => JSON.stringify({ id, title: id, ...more }))
      .join('\n'),
  );
  expect([(await ready()).sort(), kinds(reply)['not-work']]).toEqual([['due', 'free', 'work'], 3]);
});

test('colour codes hide no task of a Markdown plan', async () => {
  const { bring } = await importer();
  const reply = await bring('## Task 1: One\n\x1b[32m## Task 2: Two\x1b[0m\n', { dryRun: true });
  expect(sketch(reply)).toEqual(['one 1', 'two 2 after one']);
});
