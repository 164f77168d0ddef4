import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { eventually } from '../support/processes.js';
import { sharedStore } from '../support/sandbox.js';
import { LEDGER } from '../support/sharing.js';

/** A clone whose fetches and pushes are counted, and each wait while a file of their name is in HOME. */
async function gated(ids) {
  const shared = await sharedStore();
  const { a } = shared;
  const context = await a.connect();
  for (const id of ids) await handoff.add(context, { id, title: id });
  await handoff.sync(context);
  const home = a.box.folder('home-machine-a');
  home.write('gate', `#!/bin/sh\necho $1 >> ~/trips\nwhile test -e ~/$1; do sleep 0.02; done\nexec git "$@"\n`, 0o755);
  for (const side of ['upload', 'receive'])
    a.git('config', `remote.origin.${side}pack`, `'${join(home.path, 'gate')}' ${side}-pack`);
  home.write('trips', '');
  const waiting = (count) =>
    eventually(() => {
      const folders = readdirSync(join(a.path, '.git/handoff'), { recursive: true });
      return folders.filter((name) => name.endsWith('.waits')).length;
    }).toBe(count);
  return {
    ...{ ...shared, context, waiting },
    trips: (kind) => home.read('trips').split(kind).length - 1,
    close: (kind) => home.write(kind, ''),
    open: (kind) => home.exec('rm', [kind]),
  };
}

test('those who wait share one fetch and one push, and each gets its own answer', async () => {
  const { a, context, trips, close, open, waiting } = await gated(['one', 'two', 'three']);
  close('upload-pack');
  const leader = a.json('claim', 'one', '--as', 'first');
  await eventually(() => trips('upload')).toBe(1);
  const others = [['one'], ['--ready'], ['--ready']].map((args, index) =>
    a.json('claim', ...args, '--as', `w${index}`),
  );
  await waiting(3);
  await open('upload-pack');
  const [first, loser, ...winners] = await Promise.all([leader, ...others]);
  expect([first.data.task.id, loser.error.code, ...winners.map(({ data }) => data.task.id).sort()]).toEqual([
    'one',
    'already-claimed',
    'three',
    'two',
  ]);
  expect(winners.map(({ data }) => [data.task.claim.agent, data.receipt.provisional])).toEqual([
    ['w1', false],
    ['w2', false],
  ]);
  expect([trips('upload'), trips('receive')]).toEqual([1, 1]);
  expect(await handoff.verify(context)).toMatchObject({ valid: true });
});

test('a round that loses its race is decided again, refusals included', async () => {
  const { a, b, trips, close, open, waiting } = await gated(['one', 'two']);
  for (const kind of ['upload-pack', 'receive-pack']) close(kind);
  const leader = a.json('claim', 'one', '--as', 'first');
  await eventually(() => trips('upload')).toBe(1);
  const followers = [
    a.json('claim', 'two', '--as', 'second'),
    a.json('abandon', 'one', '--reason', 'No', '--as', 'third'),
  ];
  await waiting(2);
  await open('upload-pack');
  await eventually(() => trips('receive')).toBe(1);
  const rival = await b.connect();
  await handoff.claim(rival, { task: 'two' });
  await handoff.abandon(rival, { task: 'one', reason: 'Gone' });
  await open('receive-pack');
  const replies = await Promise.all([leader, ...followers]);
  expect(replies.map(({ error }) => error.message)).toEqual(
    [/abandoned/, /held by 'tester'/, /abandoned/].map((words) => expect.stringMatching(words)),
  );
});

test("a host that refuses one worker's commit fails no other in its group", async () => {
  const { a, remote, trips, close, open, waiting } = await gated(['one', 'two']);
  remote.write(
    'hooks/pre-receive',
    '#!/bin/sh\nread old new ref\n! git log --format=%an $old..$new | grep -q banned\n',
    0o755,
  );
  close('upload-pack');
  const leader = a.json('claim', 'one', '--as', 'first');
  await eventually(() => trips('upload')).toBe(1);
  const follower = a.json('claim', 'two', '--as', 'banned');
  await waiting(1);
  await open('upload-pack');
  expect((await Promise.all([leader, follower])).map(({ ok }) => ok)).toEqual([true, false]);
});

test("a follower's own capture counts, though it came after the round began", async () => {
  const { a, trips, close, open, waiting } = await gated(['one']);
  await a.ok('add', 'Mine', '--id', 'mine', '--require', 'true', '--claim', '--as', 'second');
  const pushes = trips('receive');
  close('receive-pack');
  const leader = a.json('claim', 'one', '--as', 'first');
  await eventually(() => trips('receive')).toBe(pushes + 1);
  await a.ok('capture', 'mine', '--as', 'second', '--', 'true');
  const follower = a.json('done', 'mine', '--as', 'second');
  await waiting(1);
  await open('receive-pack');
  expect((await Promise.all([leader, follower])).map(({ status }) => status)).toEqual([0, 0]);
});

test.each([
  ['before', 'upload-pack', undefined],
  ['during', 'receive-pack', 'outcome-unknown'],
])('a leader that dies %s its push leaves no follower with a wrong answer', async (_, stopsAt, code) => {
  const { a, remote, trips, close, open, waiting } = await gated(['one', 'two']);
  for (const kind of ['upload-pack', 'receive-pack']) close(kind);
  const leader = a.run('claim', 'one', '--as', 'first');
  await eventually(() => trips('upload')).toBe(1);
  const claimTwo = () => a.json('claim', 'two', '--as', 'second', '--operation', 'mine');
  const follower = claimTwo();
  await waiting(1);
  if (stopsAt === 'receive-pack') await open('upload-pack').then(() => eventually(() => trips('receive')).toBe(1));
  leader.child.kill('SIGKILL');
  for (const kind of ['upload-pack', 'receive-pack']) await open(kind);
  expect((await follower).error?.code).toBe(code);
  expect((await claimTwo()).data.task.claim).toMatchObject({ agent: 'second', generation: 1 });
  expect(remote.git('log', '--format=%an', LEDGER).match(/second/g)).toHaveLength(1);
});

test('behind a remote that hangs, only one waits it out', async () => {
  const { a, trips, close, open, waiting } = await gated(['one', 'two', 'three']);
  a.git('config', 'handoff.timeout', '5');
  close('upload-pack');
  const claims = ['one', 'two', 'three'].map((id) => a.json('claim', id));
  await waiting(2);
  expect((await Promise.all(claims)).map(({ error }) => error.code)).toEqual(Array(3).fill('remote-unreachable'));
  expect(trips('upload')).toBe(1);
  await open('upload-pack');
});

test('after a lost race, a backlog stays behind but for what the decision rests on, and sync sends it in parts', async () => {
  const { remote, a, b, context } = await gated(['busy', 'rival']);
  const rival = await b.connect();
  await handoff.claim(rival, { task: 'rival' });
  for (let number = 0; number < 25; number++) await handoff.note(context, { task: 'busy', text: `Note ${number}` });
  await handoff.add(context, { id: 'new', title: 'New' });
  // The rival wins whenever a push has more than a few commits.
  const renew = `env -i PATH="$PATH" HOME='${b.env.HOME}' git -C '${b.path}' handoff renew rival --as tester`;
  const hook = `#!/bin/sh\nwhile read old new ref; do test $ref != ${LEDGER} || test $(git rev-list --count $old..$new) -le 10 || { ${renew}; exit 1; }; done\n`;
  remote.write('hooks/pre-receive', hook, 0o755);
  expect((await a.ok('claim', 'new')).receipt.provisional).toBe(false);
  expect((await a.ok('status')).sharing.unpushed).toBe(25);
  expect((await a.ok('sync')).sent).toBe(25);
  await handoff.sync(rival);
  expect((await handoff.show(rival, { task: 'busy' })).task.notes.map(({ text }) => text)).toEqual(
    Array.from({ length: 25 }, (_, number) => `Note ${number}`),
  );
});
