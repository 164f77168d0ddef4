import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { sandbox } from '../support/sandbox.js';
import { claimedTask } from '../support/scenes.js';

const KiB = 1024;

describe('bad input is named, and moves no ref', () => {
  const box = sandbox(afterAll);
  let repo;
  let context;

  beforeAll(async () => {
    repo = box.repo();
    context = await repo.connect('Tester');
    await handoff.init(context);
    await handoff.add(context, { title: 'Task', claim: true });
  });

  test.each([
    ['malformed', '{"goal": ', 'malformed-json', 'not valid JSON'],
    ['deep', '['.repeat(33), 'too-large', '32 levels'],
    ['UTF-16', Buffer.from('\ufeff{}', 'utf16le'), 'not-utf8', 'UTF-8'],
    ['wrapped, with an unknown key', '{"semantic": {}, "transcript": "x"}', 'invalid-field', 'transcript'],
  ])('a context file that is %s exits 2', async (_, input, code, cause) => {
    expect((await repo.fails(2, code, 'yield', '--context', '-', { input })).message).toContain(cause);
  });

  test.each([
    [['yield', '--context', '/dev/zero'], 'too-large', '64 KiB'],
    [['yield', '--context', 'absent.json'], 'unreadable-file', 'absent.json'],
    [['renew', '--ttl', 'soon'], 'usage', 'ttl'],
  ])('%j exits 2', async (args, code, cause) => {
    expect((await repo.fails(2, code, ...args)).message).toContain(cause);
  });

  const paths = ['/etc/passwd', '../up', 'a/../../up', 'C:\\file', '..\\up', '~/file', '\\\\host\\share'];
  test.each([
    ['invalid-field', 'progress.todo', { progress: { todo: [] } }],
    ['invalid-field', 'risks', { risks: 'not a list' }],
    ['invalid-field', 'goal', { goal: 'half \ud83d' }],
    ['too-large', 'goal', { goal: 'é'.repeat(2 * KiB + 1) }],
    ['too-large', '200 items', { risks: Array(201).fill('risk') }],
    ['too-large', '64 KiB', { risks: Array(17).fill('x'.repeat(4 * KiB)) }],
    ...paths.map((path) => ['invalid-field', 'changed_path_intents', { changed_path_intents: { [path]: 'why' } }]),
  ])('a context is %s for %s', async (code, cause, given) => {
    const error = await repo.rejects(code, () => handoff.yieldTask(context, { context: given }));
    expect(error).toMatchObject({ kind: 'invalid', message: expect.stringContaining(cause) });
  });

  test.each([
    ['invalid-field', 'title', { title: ' ' }],
    ['too-large', 'title', { title: 'x'.repeat(KiB + 1) }],
    ['too-large', 'body', { body: 'x'.repeat(256 * KiB + 1) }],
    ['invalid-field', 'id', { id: '../up' }],
    ['invalid-field', 'priority', { priority: 5 }],
    ['invalid-field', 'spec', { spec: '../up.md' }],
    ['invalid-field', 'shell syntax', { require: ['make && make test'] }],
  ])('a task is %s for its %s', async (code, cause, fields) => {
    const error = await repo.rejects(code, () => handoff.add(context, { title: 'Task', ...fields }));
    expect(error).toMatchObject({ kind: 'invalid', message: expect.stringContaining(cause) });
  });
});

test('files with a BOM and CRLF read as clean ones, and a wrapped context stands for the flags', async () => {
  const { repo, codex } = await claimedTask();
  const saved = (text) => repo.write('../saved', `\ufeff${text.replaceAll('\n', '\r\n')}`);
  expect((await repo.ok('note', 'login', '--file', saved('One\nTwo'))).task.notes[0].text).toBe('One\nTwo');

  const semantic = { risks: ['From the file'], exact_next_action: 'Loses' };
  const file = { operation_id: 'op', source_harness: 'claude', target_harness: 'codex', semantic };
  const flags = ['--context', saved(JSON.stringify(file, null, 2)), '--risk', 'From a flag', '--next', 'Wins'];
  const sent = await repo.ok('yield', ...flags);
  expect(sent).toMatchObject({ receipt: { operation: 'op' }, handoff: { from: 'claude', to: 'codex' } });
  expect((await handoff.inspect(codex)).handoff.context).toEqual({
    risks: ['From the file', 'From a flag'],
    exact_next_action: 'Wins',
  });
});

test('control characters in stored text never reach the terminal raw', async () => {
  const text = 'a\x1b]0;title\x07\x9b2J\r\u202eb';
  const { repo, claude } = await claimedTask({ title: text, body: text });
  repo.write(text, '');
  await handoff.note(claude, { text });
  await handoff.capture(claude, { command: ['true', text] });
  await handoff.yieldTask(claude, { next: text, reason: text });
  const outputs = [repo.git('log', '--notes=handoff', 'main', 'refs/handoff/ledger')];
  for (const args of [['show', 'login'], ['status'], ['log'], ['inspect'], ['inspect', '--json']])
    outputs.push((await repo.run(...args)).stdout);
  for (const output of outputs) {
    expect(output).toContain(']0;title');
    expect(output.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  }
});
