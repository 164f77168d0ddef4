// The live board says when it is out of touch, loses nothing meanwhile, and comes back by itself.
import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { project, REQUIRE } from '../support/landing.js';
import { serve } from '../support/live-board.js';
import { eventually } from '../support/processes.js';
import { store } from '../support/sandbox.js';
import { browserForFile, button, expectSound, names, panel, sees, visit } from './board.js';

const open = browserForFile();

test('a draft outlives a reload and a restart, failures are shown, and seven tabs work at once', async () => {
  const repo = await store();
  const bot = await repo.connect('bot');
  await handoff.add(bot, { id: 'colour', title: 'Choose a colour' });
  await handoff.add(bot, { id: 'size', title: 'Choose a size', after: ['colour'] });
  await handoff.block(bot, { task: 'colour', reason: 'Red or blue?', human: true });
  const first = await serve(repo);
  const page = await open(`${first.url}#/task/colour`);
  const field = page.getByRole('textbox', { name: 'Your answer' });
  await field.fill('Blue');
  await page.reload();
  expect(await field.inputValue()).toBe('Blue');

  for (let count = 1; count < 7; count++) await (await page.context().newPage()).goto(`${first.url}#/tasks`);
  const [, ...tabs] = page.context().pages();
  await tabs.at(-1).getByRole('searchbox').fill('size');
  await eventually(() => names(tabs.at(-1))).toEqual(['size']);
  for (const tab of tabs.slice(0, -1)) await tab.close();

  await first.stop();
  await button(page, 'Answer').click();
  await sees(page, 'Not confirmed');
  await sees(page.locator('.outage'), 'Not connected since');
  await expectSound(page, 'not-connected');
  await panel(page, 'What waits for it').getByText('Choose a size').click();
  await sees(page, 'Cannot show this task: the board did not answer');
  expect(await page.locator('main').innerText()).not.toContain('Red or blue?');
  await tabs.at(-1).getByRole('searchbox').fill('colour');
  await sees(tabs.at(-1), 'Cannot show the tasks');
  expect(await names(tabs.at(-1))).toEqual([]);

  const second = await serve(repo);
  await sees(page.locator('h1'), 'Choose a size');
  await eventually(() => names(tabs.at(-1))).toEqual(['colour']);
  await page.goBack();
  await field.waitFor();
  await page.reload();
  expect([await field.inputValue(), page.url()]).toEqual(['Blue', `${second.url}#/task/colour`]);

  // The answer arrives, and only its reply is lost.
  await page.route('**/act', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await field.press('Control+Enter');
  await button(page, 'Try again').click();
  await sees(page.getByRole('status'), 'Answered.');
  await sees(page, 'an agent takes it up. No run is at work');
  expect((await handoff.show(bot, { task: 'colour' })).task.notes).toMatchObject([{ text: 'Answer: Blue' }]);

  await second.stop();
  const address = join(repo.path, '.git/handoff/board-address');
  rmSync(address);
  await serve(repo, { port: new URL(second.url).port });
  await sees(page.locator('.outage'), 'no longer accepts this address');
});

test('when the remote of a shared store goes away the board says so, and a verdict waits for its return', async () => {
  const p = await project([REQUIRE, 'approvals = 1'], { shared: true });
  await p.submitted('work', { made: 'elsewhere\n' });
  const page = await open((await serve(p.b)).url);
  await page.getByText('Do work').click();
  await sees(page.locator('ins'), 'elsewhere');
  await page.getByRole('textbox').fill('Fine');

  renameSync(p.remote.path, `${p.remote.path}.away`);
  await sees(page.locator('.outage'), 'Not in sync with origin');
  await button(page, 'Approve').click();
  await sees(page, 'Not done');
  await expectSound(page, 'remote-away');
  expect(await page.getByRole('textbox').inputValue()).toBe('Fine');

  renameSync(`${p.remote.path}.away`, p.remote.path);
  await button(page, 'Try again').click();
  await sees(page.getByRole('status'), 'Approved commit');
  await page.locator('.outage').waitFor({ state: 'detached' });
  await p.land();
  await visit(page, '', 'Morning report');
  await eventually(() => names(panel(page, 'Landed'))).toEqual(['work']);
});
