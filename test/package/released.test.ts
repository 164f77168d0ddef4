// The released program and this one share a store, and whatever the released one offered still works.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { fleet } from '../support/agents.js';
import { buildRelease, hasRelease } from '../support/released.js';
import { PROJECT } from '../support/sandbox.js';

async function old(place, ...args) {
  const { stdout, stderr } = await place.exec(process.execPath, [
    join(buildRelease(), 'bin/git-handoff'),
    '--json',
    ...args,
  ]);
  const reply = JSON.parse(stdout);
  expect(reply.ok, stdout + stderr).toBe(true);
  return reply.data;
}

test.runIf(hasRelease)('the released program verifies a store with landings, and works beside this one', async () => {
  const p = await fleet({ ran: {}, later: { deferUntil: '2099-01-01' } }, { shared: true });
  p.agent('bot', 'test $N = 1 && touch red || { rm red; touch ran; }');
  await p.run();
  await p.submitted('reviewed', { one: '' });
  await handoff.reject(p.person, { task: 'reviewed', text: 'Add the second' });
  await p.resubmit('reviewed', { two: '' });
  await handoff.approve(p.person, { task: 'reviewed' });
  await p.submitted('withdrawn', { three: '' });

  await old(p.b, 'sync');
  expect((await old(p.b, 'show', 'reviewed')).task.notes[0].text).toContain('Add the second');
  await old(p.b, 'close', 'withdrawn');
  await old(p.b, 'add', 'By the old one', '--id', 'old', '--claim');
  await old(p.b, 'capture', 'old', '--', 'true');
  await old(p.b, 'done', 'old');
  expect((await p.land()).landed).toMatchObject([{ task: 'reviewed' }]);

  await old(p.b, 'sync');
  const states = ({ tasks }) => tasks.map(({ id, state }) => `${id} ${state}`).sort();
  expect(states(await old(p.b, 'list', '--all'))).toEqual(states(await handoff.list(p.person, { all: true })));
  // The two also take turns in one clone, with one cache folder.
  for (const clone of [p.b, p.repo]) {
    expect(await old(clone, 'verify')).toMatchObject({ valid: true });
    expect(await clone.ok('verify')).toMatchObject({ valid: true });
  }
});

test.runIf(hasRelease)('every function, command and flag that was released is still there', async () => {
  const exported = async (folder) =>
    Object.keys(await import(/* @vite-ignore */ pathToFileURL(join(folder, 'dist/index.js')).href));
  expect(await exported(PROJECT)).toEqual(expect.arrayContaining(await exported(buildRelease())));
  const { repo } = await fleet({});
  const offered = async (folder) => {
    const { stdout } = await repo.exec(process.execPath, [join(folder, 'bin/git-handoff'), 'reference']);
    return stdout
      .split(/^### /m)
      .slice(1)
      .flatMap((part) => [...part.matchAll(/^\| `(--[\w-]+)/gm)].map(([, flag]) => `${part.split('\n')[0]} ${flag}`));
  };
  const released = await offered(buildRelease());
  expect(released.length).toBeGreaterThan(100);
  expect(await offered(PROJECT)).toEqual(expect.arrayContaining(released));
});
