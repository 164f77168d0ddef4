import { beforeAll, expect, onTestFinished, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { project, REQUIRE } from '../support/landing.js';
import { serve } from '../support/live-board.js';
import { eventually } from '../support/processes.js';
import { launchBrowser, openPage, screenshot } from './browser.js';

const MARKUP = '<img src=x onerror="document.title=1"></textarea><b id=planted>';
let browser;

beforeAll(async () => {
  browser = await launchBrowser();
  return () => browser.close();
});

test.each([
  ['desk', 1440],
  ['phone', 390],
])('at a %s, a lead answers, sends back and approves, and sees it land with no reload', async (name, width) => {
  const p = await project([REQUIRE, 'approvals = 1']);
  await p.start('asks', null, { title: `Choose ${MARKUP}` });
  await handoff.block(p.worker, { reason: `Red or blue? ${MARKUP}`, human: true });
  await p.start('weak', { '<b id=planted>': `${MARKUP}\n` }, { body: MARKUP, labels: [MARKUP] });
  await p.submit('weak', { result: MARKUP, context: { risks: [MARKUP] } });
  await p.submitted('good', { 'README.md': `A better project\n${'wide '.repeat(80)}\n` });
  await handoff.add(p.person, { id: 'next', title: `Then ${MARKUP}`, after: ['good', 'asks'] });
  await handoff.add(await p.repo.connect('codex'), { id: 'busy', title: 'Under way', claim: true });
  const url = await serve(p.repo);
  const { page, troubles } = await openPage(browser, url, { viewport: { width, height: 900 } });
  page.on('console', (message) => /status of 409/.test(message.text()) || troubles.push(message.text()));
  onTestFinished(() => page.close());
  let loads = 0;
  page.on('load', () => loads++);
  await page.goto(url);
  const card = (task) => page.locator('.decision', { has: page.locator('h3').getByText(task, { exact: true }) });
  const press = (task, label) => card(task).getByRole('button', { name: label }).click();
  await card('good').getByText('A better project').waitFor();
  await card('weak').getByRole('textbox').fill('Add a test');
  await page.locator('#drawing .node').first().waitFor();
  expect(await page.locator('#planted, main img').count()).toBe(0);
  expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBe(0);
  await screenshot(page, `live-${name}`);

  await card('asks').getByRole('textbox').fill('Bl');
  await handoff.add(await p.repo.connect('pi'), { id: 'fresh', title: 'Fresh', claim: true });
  await page.locator('#running').getByText('Fresh').first().waitFor();
  await page.keyboard.type('ue');
  for (const key of ['Tab', 'Enter']) await page.keyboard.press(key);
  await card('asks').waitFor({ state: 'detached' });
  await press('weak', 'Send back');
  await eventually(() => p.stages('weak')).toEqual(['returned']);

  await card('good').getByRole('textbox').fill('Fine');
  await handoff.reject(p.person, { task: 'good', text: 'Once more' });
  await p.resubmit('good', { more: 'unseen\n' });
  await card('good').getByText('This has changed').waitFor();
  await press('good', 'Approve');
  await card('good').getByText('is not the one that you saw').waitFor();
  await press('good', 'Show it as it is now');
  await card('good').getByText('unseen').first().waitFor();
  await press('good', 'Approve');
  await page.locator('#queue').getByText('queued to land').waitFor();
  await p.land();
  await page.locator('#queue').getByText('landed', { exact: true }).waitFor();

  await page.getByRole('searchbox').fill('blue');
  await page.locator('#found .card').click();
  await page.locator('#sheet').getByText('Blue').first().waitFor();
  expect((await p.task('good')).notes.at(-1)).toMatchObject({ agent: 'lead', text: expect.stringContaining('Fine') });
  expect([loads, troubles, await page.locator('#planted').count()]).toEqual([1, [], 0]);
});
