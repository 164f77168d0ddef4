// Lists, the search, the graph and the way back, in the live board and in an exported file.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { serve } from '../support/live-board.js';
import { eventually } from '../support/processes.js';
import { workOnLogin } from '../support/review.js';
import { sandbox } from '../support/sandbox.js';
import { browserForFile, expectSound, names, panel, sees, visit } from './board.js';

const open = browserForFile();
const box = sandbox(afterAll);
const STEPS = 130;
const urls = {};

beforeAll(async () => {
  const repo = box.repo();
  await handoff.init(await repo.connect());
  const { claude } = await workOnLogin(repo);
  const link = (to, type) => ({ depends_on_id: to, type });
  const steps = Array.from({ length: STEPS }, (_, at) => ({
    id: `a-rather-long-name-of-step-${at}`,
    title: at === 7 ? 'שלום 12' : `Item ${at}th`,
    dependencies: [
      link('shop', 'parent-child'),
      ...(at % 4 ? [link(`a-rather-long-name-of-step-${at - 1}`, 'blocks')] : []),
    ],
  }));
  const shop = { id: 'shop', title: 'Open the shop', created_at: '2021-03-04T12:00:00Z' };
  const content = [shop, ...steps].map((issue) => JSON.stringify(issue)).join('\n');
  await handoff.importTasks(claude, { from: 'beads', content });
  for (const [name, limit] of Object.entries({ exported: '0', limited: '3' })) {
    await repo.ok('board', '--html', `../${name}.html`, '--limit', limit);
    urls[name] = pathToFileURL(join(box.path, `${name}.html`)).href;
  }
  let stop;
  urls.live = (await serve(repo, { whenDone: (stopServer) => (stop = stopServer) })).url;
  return () => stop();
});

const focused = (page) => page.evaluate(() => document.activeElement.textContent);
const scrolled = (page) => page.evaluate(() => Math.round(scrollY));

test.each(['live', 'exported'])('the %s board has lists, filters and a search by words', async (kind) => {
  const page = await open(urls[kind]);
  await sees(panel(page, 'Needs you'), 'Which provider do we support?');
  await page.keyboard.press('/');
  await page.keyboard.type('shop open');
  await eventually(() => names(page)).toEqual(['shop']);
  await page.getByRole('searchbox').fill('cookie session');
  await sees(page, 'The session cookie is fine.');
  await page.getByRole('searchbox').fill('item');
  await sees(page, `1 to 100 of ${STEPS - 1} tasks`);
  await page.getByRole('link', { name: 'Next', exact: true }).click();
  await sees(page, `101 to ${STEPS - 1} of`);
  await page.reload();
  await eventually(() => names(page)).toHaveLength(STEPS - 101);

  await visit(page, 'tasks?group=later', 'Not ready');
  await page.getByRole('combobox', { name: 'Label' }).selectOption('auth');
  await eventually(() => names(page)).toEqual(['audit']);
  await sees(page, 'Waits for logout');
  await visit(page, 'tasks?agent=codex', /^Tasks/);
  expect(await names(page)).toEqual(['logout', 'login']);
  if (kind === 'live') await expectSound(page, 'tasks');

  await visit(page, 'task/logout', 'logout: Clear the session');
  expect(await names(panel(page, 'What waits for it'))).toEqual(['audit']);
  await visit(page, 'task/shop', 'shop: Open the shop');
  await sees(panel(page, 'Details'), /Mar 4, 2021/);
  expect(await page.getByRole('textbox').count()).toBe(kind === 'live' ? 1 : 0);
});

test.each(['live', 'exported'])(
  'in the %s board, Back and a reload return to the place that was left',
  async (kind) => {
    const page = await open(`${urls[kind]}#/task/shop`);
    const child = panel(page, 'Parts').locator('a.row', { hasText: 'Item 40th' });
    await child.focus();
    const top = await scrolled(page);
    await page.keyboard.press('Enter');
    await eventually(() => focused(page)).toBe('Item 40th');
    expect([top > 1000, await scrolled(page)]).toEqual([true, 0]);
    await page.goBack();
    await eventually(() => focused(page)).toMatch(/^Item 40th.+step-40/s);
    expect(await scrolled(page)).toBe(top);
    await page.reload();
    await eventually(() => scrolled(page)).toBe(top);

    await page.getByRole('link', { name: 'Goals' }).click();
    await eventually(() => focused(page)).toBe('Goals');
    expect(await scrolled(page)).toBe(0);
    await sees(page, `0 of ${STEPS} tasks done`);
    if (kind === 'exported') await expectSound(page, 'goals');
    await page.keyboard.press('Escape');
    await eventually(() => focused(page)).toBe('Morning report');
    for (const key of ['j', 'j', 'k', 'Enter']) await page.keyboard.press(key);
    await eventually(() => focused(page)).toBe('Add single sign-on');
  },
);

test('the graph shows one goal, finds a task in it, and tells long names apart', async () => {
  const page = await open(`${urls.live}#/graph/shop`);
  await sees(page, `80 of ${STEPS} tasks are drawn`);
  expect(await page.locator('.node', { hasText: 'sign' }).count()).toBe(0);
  expect(await page.locator('.node bdi', { hasText: 'שלום 12' }).evaluate((text) => text.matches(':dir(rtl)'))).toBe(
    true,
  );
  await page.getByRole('searchbox', { name: 'Find a task in the graph' }).fill('127th');
  const found = await page.locator('.node.found').boundingBox();
  const earlier = await page.locator('.node', { hasText: 'Item 126th' }).boundingBox();
  const nameEnd = await page.locator('.node.found code bdi').evaluate((name) => name.getBoundingClientRect().right);
  expect([found.y > 0 && found.y < 800, earlier.x < found.x, nameEnd <= found.x + found.width]).toEqual([
    true,
    true,
    true,
  ]);
  await page.locator('.node.found').click();
  await sees(page.locator('h1'), 'Item 127th');
  await visit(page, 'graph/logout', 'Graph of launch');
  await expectSound(page, 'graph');
});

test('an exported file says why a task or a view is not in it, and holds plain reports', async () => {
  const page = await open(`${urls.limited}#/task/a-rather-long-name-of-step-99`, { offline: true });
  await sees(page.getByRole('alert'), 'was left out of this file by its limit');
  await page.getByRole('searchbox').fill('99th');
  await eventually(() => names(page)).toEqual(['a-rather-long-name-of-step-99']);
  await sees(page, /This file leaves out \d+ tasks/);
  await visit(page, 'review/login', 'Not available');
  await visit(page, 'nonsense', 'No such page');
  await visit(page, 'signatures', 'Signatures');
  await expectSound(page, 'signatures');
  await visit(page, 'task/login', 'login: Fix the login redirect');
  await sees(panel(page, 'History'), 'Fall back to the home page');
  await expectSound(page, 'exported-task');
  await page.setViewportSize({ width: 390, height: 800 });
  expect(await page.locator('.presence span').evaluate((time) => time.scrollWidth - time.clientWidth)).toBe(0);
  await panel(page, 'History').getByRole('link', { name: 'exit 1' }).click();
  await sees(page.locator('pre'), 'fail: empty returnTo');
});
