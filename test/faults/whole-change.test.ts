// States that the agents of night.test.ts cannot make, as they need a second machine or a project of their own.
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { fleet, WRITES_A_FILE } from '../support/agents.js';

const forcePush = (p) => {
  p.remote.git('update-ref', 'refs/heads/main', 'main^');
};

test('a commit that is taken off the target between two machines is not brought back', async () => {
  const p = await fleet({ one: {} }, { shared: true });
  p.commitToMain({ mistake: 'private\n' });
  p.agent('bot', `touch half; echo 'Question: Go on?'`);
  p.agent('other', WRITES_A_FILE, p.b);
  await p.run();
  forcePush(p);
  await handoff.answer(p.person, { task: 'one', text: 'Yes' });
  expect([(await p.run({ agents: ['other'] }, { clone: p.b })).landed, p.files()]).toEqual([['one'], ['half', 'one']]);
});

test('work that builds on a dropped commit comes back with the conflict, at no cost', async () => {
  const p = await fleet({ one: {} }, { shared: true, files: { list: 'start\n' } });
  p.commitToMain({ list: 'start\nmistake\n' });
  p.agent('bot', `if test $N = 1; then echo mine >> list; pause go; else printf 'start\\nmine\\n' > list; fi`);
  const running = p.run({ attempts: 1 });
  await p.paused('one');
  forcePush(p);
  p.open('go');
  expect([(await running).landed, p.remote.git('show', 'main:list')]).toEqual([['one'], 'start\nmine']);
  expect(p.prompt('one', 2)).toContain('conflicts with that in list');
});

test('a reset onto a newer target is put right after a crash too', async () => {
  const p = await fleet({ one: {} });
  p.agent('bot', `test $N = 1 || exit 0; ${WRITES_A_FILE}; pause go; git reset -q --soft main; exit 1`);
  const running = p.run();
  await p.paused('one');
  p.commitToMain({ news: '' });
  p.open('go');
  expect([(await running).landed, p.files()]).toEqual([['one'], ['news', 'one']]);
});

test('a reset past the merge that the run made, and back onto the target, undoes nothing', async () => {
  const p = await fleet({ one: {} });
  p.agent(
    'bot',
    'if test $N = 1; then touch red one; pause go; else git reset -q --hard HEAD^; git reset -q --soft main; rm red; fi',
  );
  const running = p.run();
  await p.paused('one');
  p.commitToMain({ news: '' });
  p.open('go');
  expect([(await running).landed, p.files()]).toEqual([['one'], ['news', 'one']]);
});

test.each([
  ['with git revert', 'git merge -q main; git revert --no-edit main', 1],
  ['by hand, once it has been asked whether it means to', 'git merge -q main; rm news', 2],
])('a task may undo what landed while it ran, %s', async (_, script, runs) => {
  const p = await fleet({ one: {} }, { files: { old: '' } });
  p.agent('bot', `pause go; ${script}; rm -f old`);
  const running = p.run({ attempts: 1 });
  await p.paused('one');
  p.commitToMain({ news: 'news\n' });
  p.open('go');
  expect([(await running).landed, p.files(), p.runs().length]).toEqual([['one'], [], runs]);
});

test('an agent that commits on the target is reported once, and then goes on', async () => {
  const p = await fleet({ one: {} });
  const before = p.tip();
  p.repo.git('switch', '-q', '--detach');
  p.agent(
    'bot',
    `test $N = 1 || exit 0; git switch -q main; ${WRITES_A_FILE}; git add .; git commit -qm Mine; git switch -qC "$T"`,
  );
  expect((await p.run()).waiting).toMatchObject([
    { why: 'question', detail: expect.stringContaining('moved main itself') },
  ]);
  p.repo.git('branch', '-f', 'main', before);
  await handoff.answer(p.person, { task: 'one', text: 'It is off main' });
  expect([(await p.run()).landed, p.files()]).toEqual([['one'], ['one']]);
});

test('work in a submodule goes back, whether it is committed there or not', async () => {
  const p = await fleet({ one: {} });
  const library = p.repo.box.clone(p.repo.path, 'library');
  p.repo.git('config', '--global', 'protocol.file.allow', 'always');
  p.repo.git('submodule', '--quiet', 'add', library.path, 'inner');
  const before = p.commitToMain({});
  p.agent('bot', `${WRITES_A_FILE}; cd inner; echo more >> README.md; test $N = 1 || git commit -qam Inside`);
  expect([(await p.run({ attempts: 2 })).needsHuman, p.tip()]).toEqual([['one'], before]);
  expect(p.events.filter((event) => /^one: Attempt.*submodule inner has changes/.test(event))).toHaveLength(2);
});

test('a repository that is committed as a link goes back, even once its folder is empty', async () => {
  const p = await fleet({ one: {} });
  p.agent('bot', 'git clone -q . inner; git add .; git commit -qm Link; rm -rf inner; mkdir inner');
  expect([(await p.run({ attempts: 1 })).needsHuman, p.files()]).toEqual([['one'], []]);
  expect(p.events.join()).toContain('a repository of its own at inner');
});

test('a stash that has gone is asked after once, at no cost', async () => {
  const p = await fleet({ one: {} });
  p.agent('bot', `${WRITES_A_FILE}; test $N != 1 || { touch try; git stash -qu -- try; sleep 1; git stash drop -q; }`);
  expect((await p.run({ attempts: 1 })).landed).toEqual(['one']);
  expect(p.prompt('one', 2)).toMatch(/its stash \w+ is gone/);
});

test("where commits land one by one, commit-msg judges each, and the agent's own message is used", async () => {
  const p = await fleet({ one: {} }, { settings: ['require = true', 'method = rebase'] });
  const before = p.tip();
  p.repo.write(
    '.git/hooks/commit-msg',
    '#!/bin/sh\ngrep -q "^ABC-1 " "$1" || { echo Name a ticket; exit 1; }\n',
    0o755,
  );
  p.agent(
    'bot',
    `echo $N > file; git add .; git commit -qnm wip; test $N = 1 || echo 'Commit message: ABC-1 Add a file'`,
  );
  expect([(await p.run()).landed, p.since(before)]).toEqual([['one'], ['ABC-1 Add a file']]);
  expect(p.prompt('one', 2)).toContain('Name a ticket');
  expect(p.events.join('\n')).toContain('to land on main: ABC-1 Add a file');
});

test('a hook that is named in config judges too', async ({ skip }) => {
  const p = await fleet({ one: {} });
  p.repo.git('config', 'hook.guard.event', 'pre-commit');
  p.repo.git('config', 'hook.guard.command', 'echo Never; false');
  const { stderr } = await p.repo.exec('git', ['hook', 'run', '--ignore-missing', 'pre-commit']);
  if (!stderr.includes('Never')) skip('this git has no hooks in config');
  p.agent('bot');
  expect([(await p.run({ attempts: 2 })).needsHuman, p.files()]).toEqual([['one'], []]);
  expect(p.prompt('one', 2)).toContain('Never');
});
