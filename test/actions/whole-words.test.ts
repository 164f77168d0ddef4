import { expect, test } from 'vitest';
import { backgroundOf } from '../../lib/actions/briefing.js';
import { storableResult, storableWhole } from '../../lib/dispatcher/whole-words.js';
import * as handoff from '../../lib/index.js';
import { readSnapshot } from '../../lib/ledger/snapshot.js';
import { askedRevision } from '../../lib/model/steering.js';
import { toTaskView } from '../../lib/views/task-view.js';
import { workerPrompt } from '../../lib/views/worker-prompt.js';
import { submittedTask, underPolicy } from '../support/policy.js';
import { store } from '../support/sandbox.js';

const long = (name) => `${name}-START ${'word '.repeat(1500)}${name}-END`;

test('comments on lines reach the next worker once and whole, with their code', async () => {
  const repo = await underPolicy('require = true', 'approvals = 1');
  await submittedTask(repo, 'login', { 'auth.js': 'one()\ntwo(user)\n' });
  const person = await repo.connect('person');
  const rejection = (comments) => handoff.reject(person, { task: 'login', text: long('REASON'), comments });
  await repo.rejects('invalid-field', () => rejection([{ file: 'auth.js', line: 0, text: 'Here' }]));
  await rejection([
    { file: './auth.js', line: 2, text: long('POINT') },
    { file: 'gone.js', line: 9, text: 'Kept all the same\nHow to end' },
  ]);
  expect(person.warnings.join()).toContain('no line gone.js:9 was found');

  const { brief, task } = await handoff.claim(await repo.connect('codex'), { task: 'login' });
  expect(brief).toContain('  auth.js:2\n    | two(user)\n    > POINT-START');
  expect(brief).toContain('  gone.js:9\n    > Kept all the same\n    > How to end');
  expect(brief.match(/\w+-END/g)).toEqual(['REASON-END', 'POINT-END']);
  expect(task.notes[0].text).toContain('auth.js:2: POINT-START');
  expect(task.notes[0].text).not.toContain('two(user)');
});

test('a worker is told of every ancestor, and a continued conversation only of what is new', async () => {
  const repo = await store();
  const person = await repo.connect('person');
  await handoff.add(person, { id: 'top', title: 'Translate', body: long('TOP') });
  await handoff.add(person, { id: 'middle', title: 'Errors', body: long('MIDDLE'), parent: 'top' });
  await handoff.add(person, { id: 'part', title: 'In dollars', parent: 'middle' });
  await handoff.note(person, { task: 'top', text: long('ABOVE') });
  await handoff.note(person, { task: 'part', text: long('FIRST') });
  const prompt = async () => {
    const { board } = await readSnapshot(person);
    const task = board.requireTask(board.uidNamed('part'));
    const background = await backgroundOf(person, board, task);
    const view = toTaskView(board, task, new Date());
    const revision = askedRevision(board, task);
    return workerPrompt({ task: view, revision, agent: 'bot', target: 'main', background, changed: [], conflicts: [] });
  };
  const first = await prompt();
  expect(first.whole.match(/\w+-END/g)).toEqual(['TOP-END', 'ABOVE-END', 'MIDDLE-END', 'FIRST-END']);
  expect(first.continued(first.keys)).toContain('Nothing is new');

  await handoff.note(person, { task: 'part', text: long('SECOND') });
  await handoff.edit(person, { task: 'part', title: 'In euros' });
  await handoff.block(person, { task: 'part', reason: long('BLOCK') });
  await handoff.reopen(person, { task: 'part', reason: long('REOPEN') });
  const news = (await prompt()).continued(first.keys);
  expect(news.match(/\w+-END/g).toSorted()).toEqual(['BLOCK-END', 'REOPEN-END', 'SECOND-END']);
  expect(news).toMatch(/The task has been edited.*\n {2}> In euros/);
  expect(news).not.toContain('How to work');

  // What was delivered while the agent ran is not said again, but an edit that takes it back is.
  const { keys } = await prompt();
  const delivered = [
    await handoff.note(person, { task: 'part', text: 'Round up' }),
    await handoff.note(person, { task: 'top', text: 'Be brief' }),
    await handoff.edit(person, { task: 'part', title: 'In yen' }),
  ].flatMap(({ receipt }) => receipt.envelopes);
  await handoff.edit(person, { task: 'part', priority: 0 });
  expect((await prompt()).continued([...keys, ...delivered])).toContain('Nothing is new');
  await handoff.edit(person, { task: 'part', title: 'In euros' });
  expect((await prompt()).continued([...keys, ...delivered])).toMatch(/has been edited.*\n {2}> In euros/);
});

test("of an agent's words, only the line with a secret is left out", async () => {
  const context = { repository: { git: { env: {} } } };
  const token = `ghp_${'a1B2'.repeat(9)}`;
  expect(await storableWhole(`One\nUse ${token}\n${long('TWO')}`, context)).toBe(
    `One\n(left out, as it looks as if it holds a GitHub token; it is in the log)\n${long('TWO')}`,
  );
  const key = `-----BEGIN RSA PRIVATE KEY----- ${'A1b2'.repeat(16)}\n${'C3d4'.repeat(16)}`;
  expect(await storableWhole(key, context)).not.toContain('C3d4');
  expect(await storableResult(`${'log\n'.repeat(9000)}Commit message:\n${long('TEXT')}`, context)).toContain(
    long('TEXT'),
  );
});
