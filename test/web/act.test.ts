// A decision from the board holds only for what the page showed, even if this clone has not yet heard of a change.
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { act } from '../../lib/web/act.js';
import { dataIn } from '../support/live-board.js';
import { sharedStore } from '../support/sandbox.js';

test('a task that moved on in another clone is not reopened unseen', async () => {
  const { a, b, remote } = await sharedStore();
  const [here, there] = await Promise.all([a.connect('person'), b.connect('other')]);
  await handoff.add(here, { id: 'work', title: 'Work' });
  await handoff.block(here, { task: 'work', reason: 'Later' });
  await handoff.sync(here);
  const [{ ownership: seen }] = dataIn((await handoff.boardPage(here)).page).tasks;
  await handoff.sync(there);
  await handoff.abandon(there, { task: 'work', reason: 'It would do harm' });
  await handoff.sync(there);
  const before = remote.git('for-each-ref');
  for (const action of ['reopen', 'accept-goal']) {
    const form = JSON.stringify({ action, task: 'work', seen, text: '' });
    await expect(act(here, form)).rejects.toMatchObject({ code: 'ownership-changed' });
  }
  expect(remote.git('for-each-ref')).toBe(before);
});
