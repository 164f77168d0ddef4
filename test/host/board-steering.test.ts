// Steering a task that moves on meanwhile: text and clicks do only what they were meant for.
import { beforeEach, expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { serve } from '../support/live-board.js';
import { store } from '../support/sandbox.js';
import { browserForFile, button, delay, isOff, panel, restOn, sees, visit } from './board.js';

const open = browserForFile();
let bot;
let page;
let field;

beforeEach(async () => {
  const repo = await store();
  bot = await repo.connect('bot');
  await handoff.add(bot, { id: 'work', title: 'Work', claim: true });
  page = await open(`${(await serve(repo)).url}#/task/work`);
  field = page.getByRole('textbox');
});

const shown = async () => (await handoff.show(bot, { task: 'work' })).task;
const notes = async () => (await shown()).notes.map(({ text }) => text);

test('a retry sends the note that is on screen, once, and keeps what is typed meanwhile', async () => {
  await field.fill('Old');
  await page.route('**/act', (route) => route.abort(), { times: 1 });
  await field.press('Control+Enter');
  await sees(page, 'Not confirmed');
  await field.fill('New');
  await page.route('**/act', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await Promise.all([page.waitForEvent('requestfailed'), button(page, 'Try again').click()]);
  expect(await notes()).toEqual(['New']);

  await handoff.block(bot, { task: 'work', reason: 'Later' });
  await button(page, 'Reopen').waitFor();
  const deliver = await delay(page, '**/act');
  await button(page, 'Try again').click();
  await field.fill('Newer');
  deliver();
  await sees(page.getByRole('status'), 'Noted.');
  await page.keyboard.type(' still');
  expect([await notes(), await field.inputValue()]).toEqual([['New'], 'Newer still']);
});

test('a note does not become the answer to a question that came meanwhile, even after a reload', async () => {
  await field.fill('Use smaller steps');
  await handoff.block(bot, { task: 'work', reason: 'May I drop the table?', human: true });
  await sees(page, 'May I drop the table?');
  await field.press('!');
  expect(await isOff(button(page, 'Answer'))).toBe(true);
  await field.press('Control+Enter');
  await page.reload();
  await sees(page.getByRole('alert'), 'it asks you a new question');
  expect([await isOff(button(page, 'Answer')), await isOff(button(page, 'Send note'))]).toEqual([true, false]);
  expect(await notes()).toEqual([]);

  await button(page, 'Make my text the answer').click();
  await field.press('Control+Enter');
  await sees(page.getByRole('status'), 'Answered.');
  expect(await notes()).toEqual(['Answer: Use smaller steps!']);
});

test('Stop stays Stop under a resting pointer, whatever is typed', async () => {
  const stop = await restOn(page, button(page, 'Stop'));
  await handoff.done(bot, { task: 'work', result: 'Finished' });
  await sees(page.locator('.heading'), 'done');
  await field.pressSequentially('No');
  expect(await page.locator('button:hover').allInnerTexts()).toEqual(['Stop']);
  await stop.click();
  expect([await isOff(button(page, 'Stop')), (await shown()).state]).toEqual([true, 'done']);
  await button(page, 'Reopen').click();
  await sees(page.getByRole('status'), 'Reopened.');
});

test('a row of the report stays under the pointer while a list above grows and shrinks', async () => {
  await handoff.add(bot, { id: 'first', title: 'First' });
  await handoff.add(bot, { id: 'second', title: 'Second', after: ['first'] });
  await visit(page, '', 'Morning report');
  const row = panel(page, 'Running').locator('a.row');
  const { box } = await restOn(page, row);
  const drift = async () => Math.abs((await row.boundingBox()).y - box.y);
  await handoff.block(bot, { task: 'first', reason: 'Which way?', human: true });
  await sees(page, 'Which way?');
  expect(await drift()).toBeLessThan(2);
  expect(await page.locator('.figures').innerText()).toMatch(/Waiting their turn\s+1/i);
  await handoff.answer(bot, { task: 'first', text: 'Left' });
  await sees(page, 'Nothing waits for a person.');
  expect(await drift()).toBeLessThan(2);
});
