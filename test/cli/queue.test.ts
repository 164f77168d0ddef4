import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { PROJECT, sharedStore, store } from '../support/sandbox.js';

const SAMPLE = join(PROJECT, 'fixtures/beads/issues.jsonl');

test('import a tracker, look at it, pick from it and export it', async () => {
  const repo = await store();
  await repo.fails(2, 'malformed-json', 'import', '--from', 'beads', '-', { input: '{"title":"a"}\n{' });
  expect((await repo.run('import', '--from', 'beads', SAMPLE)).stdout).toMatch(/^Imported 6 tasks and 1 note\./);
  expect(await repo.ok('import', '--from', 'beads', SAMPLE)).toMatchObject({ existing: 6, receipt: null });
  expect((await repo.run('show', 'shop-1')).stdout).toContain(
    [
      '  ├─ shop-1.1 (child, open) Charge the card',
      '  │  └─ shop-db_2 (done) Create the orders table',
      '  └─ shop-1.2 (child, open) Send the receipt',
      '     └─ shop-1.1 (open) [see above]',
    ].join('\n'),
  );
  expect(await repo.ok('ready', '--limit', '1')).toMatchObject({ tasks: [{ id: 'shop-1.1' }], total: 2 });
  expect((await repo.ok('claim', '--wait', '--ready', '--ttl', '1h')).task.id).toBe('shop-1.1');
  await repo.fails(3, 'nothing-ready', 'claim', '--ready', '--label', 'web', '--wait', '1ms');

  const { stdout } = await repo.run('export');
  expect(
    stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toEqual((await repo.ok('export')).tasks);
});

test('claim takes either a task or --ready', async () => {
  const repo = await store();
  for (const args of [
    [],
    ['a', '--ready'],
    ['a', '--wait'],
    ['--ready', '--takeover'],
    ['--ready', '--wait', 'soon'],
  ]) {
    await repo.fails(2, 'usage', 'claim', ...args);
  }
});

test('ready says how old its knowledge is, and a picked handoff prints its brief', async () => {
  const { a } = await sharedStore();
  const context = await a.connect();
  await handoff.add(context, { title: 'Fix it', id: 'fix', claim: true });
  await handoff.yieldTask(context, { next: 'Handle the empty case' });
  await handoff.note(context, { task: 'fix', text: 'Not pushed' });
  expect((await a.run('ready')).stdout).toMatch(/^fix .*\norigin: last synced .*, 1 unpushed operation\.\n$/);
  const { stdout, stderr } = await a.run('claim', '--ready', '--as', 'codex');
  expect(stderr).toContain("Resumed 'fix' as codex");
  expect(stdout).toContain('Handle the empty case');
});

test('add --spec reads the title and body, however the file was saved', async () => {
  const repo = await store();
  repo.write('docs/export.md', '\ufeff---\r\nowner: web\r\n---\r\nExport\r\n======\r\n\r\nAs CSV,\r\nfast.\r\n');
  const { task } = await repo.at('docs').ok('add', '--spec', 'export.md');
  expect(task).toMatchObject({ title: 'Export', body: 'As CSV,\nfast.', spec: 'docs/export.md' });
  const piped = await repo.ok('add', 'Mine', '--spec', '-', { input: 'Text' });
  expect(piped.task).toMatchObject({ title: 'Mine', body: 'Text', spec: null });
  await repo.fails(2, 'unreadable-file', 'add', '--spec', 'absent.md');
  await repo.fails(2, 'usage', 'add');
});
