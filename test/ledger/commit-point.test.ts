// A rival gets in between a writer's decision and its commit point, every time, where a real race would only sometimes.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { transact } from '../../lib/ledger/transaction.js';
import { outcomeOf } from '../support/fuzz.js';
import { claimedTask } from '../support/scenes.js';
import { LEDGER, notesAt, sharedTask } from '../support/sharing.js';

test('a writer whose lock was stolen decides again, and overwrites nothing', async () => {
  const { repo, claude, codex } = await claimedTask();
  let decisions = 0;
  const decide = async ({ board }) => {
    if (++decisions === 1) {
      rmSync(join(repo.path, '.git/handoff/local.lock'));
      await handoff.note(codex, { task: 'login', text: 'Rival' });
    }
    return [{ type: 'note', subject: board.uidNamed('login'), preconditions: {}, body: { text: 'Ours' } }];
  };
  await transact(claude, { verb: 'note', request: {}, decide });
  expect(await notesAt(claude, 'login')).toEqual(['Rival', 'Ours']);
});

test('a claim that reaches the remote between our fetch and our push wins', async () => {
  const { remote, a, cb } = await sharedTask();
  const base = remote.git('rev-parse', LEDGER);
  await handoff.claim(cb, { task: 'task' });
  const rival = remote.git('rev-parse', LEDGER);
  remote.git('update-ref', LEDGER, base);
  const script = `#!/bin/sh\ngit -C "$1" update-ref ${LEDGER} ${rival} ${base}\nexec git receive-pack "$1"\n`;
  a.git('config', 'remote.origin.receivepack', a.write('../receive-pack', script, 0o755));
  const claude = await a.connect('claude');
  expect(await outcomeOf(() => handoff.claim(claude, { task: 'task' }))).toEqual({ code: 'already-claimed' });
  expect(remote.git('rev-parse', LEDGER)).toBe(rival);
});

test('a task that was edited elsewhere is not finished by a done that never saw the edit', async () => {
  const { ca, cb } = await sharedTask();
  await handoff.claim(ca, { task: 'task' });
  await handoff.done(ca, { task: 'task', offline: true });
  await handoff.edit(cb, { task: 'task', title: 'More than before' });
  await handoff.sync(cb);
  expect((await handoff.sync(ca)).setAside).toMatchObject([{ type: 'done' }]);
  expect((await handoff.show(ca, { task: 'task' })).task.state).toBe('claimed');
});
