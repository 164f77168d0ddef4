import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { transact } from '../../lib/ledger/transaction.js';
import { store } from '../support/sandbox.js';
import { expectSame, LEDGER, sharedTask, taskAt } from '../support/sharing.js';

test('a blob in place of the remote ledger is a rewind, and can be repaired', async () => {
  const { remote, a, ca } = await sharedTask();
  remote.git('update-ref', LEDGER, remote.git('hash-object', '-w', '--stdin', { input: 'junk' }));
  await a.rejects('remote-rewound', () => handoff.claim(ca, { task: 'task' }));
  expect((await taskAt(ca)).state).toBe('open');
  await handoff.sync(ca, { repair: true });
  expectSame(LEDGER, remote, a);
});

test('after an upgrade this program reads what it can, warns, and refuses to write', async () => {
  const repo = await store();
  const context = await repo.connect();
  await handoff.add(context, { title: 'Before', id: 'task' });
  const upgrade = { type: 'upgrade', subject: null, preconditions: {}, body: { format: 2 } };
  await transact(context, { verb: 'upgrade', request: {}, ownership: true, decide: () => [upgrade] });
  expect((await taskAt(context)).title).toBe('Before');
  expect(context.warnings).toEqual([expect.stringContaining('the store is in format 2')]);
  await repo.rejects('format-too-new', () => handoff.note(context, { task: 'task', text: 'After' }));
});
