import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { everyObject, holding, noise, TOKEN } from '../support/privacy.js';
import { sharedStore, store } from '../support/sandbox.js';

test('a likely secret is refused by its field, without its value, before anything is written or run', async () => {
  const repo = await store();
  const context = await holding(repo);
  const cases = [
    ['title', handoff.add, { title: `Use ${TOKEN}` }],
    ['body', handoff.edit, { task: 'task', body: TOKEN }],
    ['text', handoff.note, { task: 'task', text: TOKEN }],
    ['reason', handoff.release, { reason: TOKEN }],
    ['context.risks.1', handoff.yieldTask, { context: { risks: ['None', TOKEN] } }],
    [
      'a key of context.changed_path_intents',
      handoff.yieldTask,
      { context: { changed_path_intents: { [TOKEN]: 'New' } } },
    ],
    ['command', handoff.capture, { command: ['touch', 'ran', 'Bearer', noise(30)] }],
  ];
  for (const [field, action, request] of cases) {
    const { data, message, hint } = await repo.rejects('likely-secret', () => action(context, request));
    expect(data.field).toBe(field);
    expect(JSON.stringify([data, message, hint])).not.toContain(TOKEN);
  }
  expect(existsSync(join(repo.path, 'ran'))).toBe(false);
  expect(everyObject(repo)).not.toContain(TOKEN);
});

test('the program loads secretlint, and --allow-secret gets past a false alarm', async () => {
  const repo = await store();
  const title = `Document npm_${noise(36)}`;
  expect(await repo.fails(2, 'likely-secret', 'add', title)).toMatchObject({
    hint: expect.stringContaining('--allow-secret'),
  });
  expect((await repo.ok('add', title, '--allow-secret')).task.title).toBe(title);
});

test('a context with a transcript or a patch is refused, whatever the flags', async () => {
  const repo = await store();
  const context = await holding(repo);
  const refuses = (code, request) =>
    repo.rejects(code, () => handoff.yieldTask(context, { ...request, allowSecret: true }));
  await refuses('invalid-field', { context: { transcript: [] } });
  await refuses('not-a-summary', { context: { decisions: ['[{"role": "assistant", "content": "Yes"}]'] } });
  await refuses('not-a-summary', { next: 'Apply this:\n--- a/file\n+++ b/file\n-old\n+new' });
  await refuses('not-a-summary', { context: { changed_path_intents: { file: '@@ -1 +1 @@\n-old\n+new' } } });
});

test.each(['plain', 'sealed'])(
  'after a whole life cycle, a %s remote has no token, home path or memory',
  async (reports) => {
    const { a, b, box, remote } = await sharedStore({ reports });
    const [first, second] = [await holding(a), await b.connect('next')];
    const { HOME } = a.env;
    a.write('.git/handoff/memory/note.md', 'a private memory');
    a.write('../token', TOKEN);
    await handoff.add(first, {
      title: `Read ${HOME}/notes`,
      body: `It is in ${a.path}/docs.`,
      require: [`ls ${HOME}`],
    });
    const { task } = await handoff.note(first, { task: 'task', text: `See ${a.path}/README.md, and ${HOME}.` });
    expect(task.notes[0].text).toBe('See ./README.md, and ~.');
    await handoff.capture(first, { command: ['cat', '../token'] });
    await handoff.capture(first, { command: ['true', `-I${HOME}/include`, `${a.path}/src`] });
    await handoff.capture(first, { command: ['echo', HOME], private: reports === 'plain' });
    await handoff.capture(first, { file: join(HOME, '.gitconfig') });
    a.write('draft', 'uncommitted');
    await handoff.yieldTask(first, {
      carry: true,
      next: `Look in ${HOME}/logs`,
      context: { risks: [`${HOME} is full`] },
    });
    await handoff.resume(second, { task: 'task', apply: true, acknowledge: ['degraded'] });
    await handoff.capture(second, { command: ['true'] });
    await handoff.done(second, { result: `Built in ${b.path}` });
    await handoff.sync(first);
    const shared = everyObject(remote);
    expect(shared).toContain('Look in ~/logs');
    for (const planted of [TOKEN, box.path, 'a private memory']) expect(shared).not.toContain(planted);
  },
);
