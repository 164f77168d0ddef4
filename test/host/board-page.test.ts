import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { workOnLogin, workWithHostileText } from '../support/review.js';
import { sandbox } from '../support/sandbox.js';
import { launchBrowser, openPage, screenshot } from './browser.js';

const box = sandbox(afterAll);
let browser;

beforeAll(async () => {
  for (const [name, work] of Object.entries({ login: workOnLogin, hostile: workWithHostileText })) {
    const repo = box.repo(name);
    await handoff.init(await repo.connect());
    await work(repo);
    await repo.ok('board', '--html', `../${name}.html`);
  }
  browser = await launchBrowser();
  return () => browser.close();
});

async function open(name, options) {
  const url = pathToFileURL(join(box.path, `${name}.html`)).href;
  const { page, troubles } = await openPage(browser, url, { offline: true, ...options });
  page.on('console', (message) => troubles.push(message.text()));
  onTestFinished(async () => {
    await page.close();
    expect(troubles).toEqual([]);
  });
  await page.goto(url);
  return page;
}

const cards = (page) => page.locator('.card:visible b + small code').allTextContents();
const view = (page) => page.locator('article:visible').innerText();
const overflow = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);

test('the filters narrow the board, and a search looks into notes', async () => {
  const page = await open('login');
  expect(await cards(page)).toEqual(['sso', 'logout', 'limits', 'docs', 'launch', 'audit', 'login']);
  await page.getByLabel('Label').selectOption('auth');
  expect(await cards(page)).toEqual(['audit', 'login']);
  await page.getByLabel('Label').selectOption('');
  await page.getByLabel('Agent').selectOption('codex');
  expect(await cards(page)).toEqual(['logout', 'login']);
  await page.getByLabel('State').selectOption('claimed');
  expect(await cards(page)).toEqual(['logout']);
  await page.getByRole('searchbox').fill('Cookie');
  expect(await page.locator('output').innerText()).toBe('0 tasks match');
  await page.getByLabel('State').selectOption('');
  expect(await cards(page)).toEqual(['login']);
  // Every task's section has a column "Signed by".
  await page.getByLabel('Agent').selectOption('');
  await page.getByRole('searchbox').fill('signed');
  expect(await cards(page)).toEqual([]);
});

test('the keyboard alone reaches a task and its report, and comes back', async () => {
  const page = await open('login');
  const focused = (selector) => page.locator(`${selector}:focus`).waitFor();
  await page.keyboard.press('/');
  await page.keyboard.type('cookie\n\n');
  await focused('article');
  expect(await view(page)).toMatch(/claude\s+yield to codex.*codex\s+resume.*codex\s+done/s);
  await page.keyboard.press('Tab');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await focused('[id^=report]');
  expect(await view(page)).toContain('fail: empty returnTo');
  await page.keyboard.press('Escape');
  await focused('.card');
  expect(await page.locator(':focus').innerText()).toContain('Fix the login redirect');
});

test('the graph puts a task after what it waits for, and leads to it', async () => {
  const page = await open('login');
  await page.getByRole('link', { name: 'Graph' }).click();
  await screenshot(page, 'page-graph');
  const node = (name) => page.locator('.node', { hasText: `${name} ·` });
  const [login, logout, audit] = await Promise.all(
    ['login', 'logout', 'audit'].map((name) => node(name).boundingBox()),
  );
  expect(login.x + login.width).toBeLessThan(logout.x);
  expect(logout.x + logout.width).toBeLessThan(audit.x);
  expect(await page.locator('.edge').count()).toBe(4);
  await node('audit').click();
  expect(await view(page)).toContain('Log failed sign-ins');
});

test.each([
  ['light', 1440, 'rgb(246, 247, 249)'],
  ['dark', 1440, 'rgb(15, 19, 24)'],
  ['light', 768, 'rgb(246, 247, 249)'],
  ['light', 360, 'rgb(246, 247, 249)'],
])('in %s at %i pixels nothing overflows', async (colorScheme, width, background) => {
  const page = await open('login', { colorScheme, viewport: { width, height: 700 } });
  expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe(background);
  await screenshot(page, `page-board-${colorScheme}-${width}`);
  expect(await overflow(page)).toBe(0);
  await page.getByRole('link', { name: 'Fix the login redirect' }).click();
  await screenshot(page, `page-task-${colorScheme}-${width}`);
  expect(await overflow(page)).toBe(0);
  await page.getByRole('link', { name: 'Graph' }).click();
  expect(await overflow(page)).toBe(0);
});

test('without script, a task and a report still open', async () => {
  const page = await open('login', { javaScriptEnabled: false });
  await page.getByRole('link', { name: 'Fix the login redirect' }).click();
  await page.locator('[href^="#report"]:visible').last().click();
  expect(await view(page)).toContain('pass: 12 tests');
});

test('hostile text is shown and does nothing, even without the page’s security policy', async () => {
  const page = await open('hostile', { bypassCSP: true, viewport: { width: 360, height: 700 } });
  for (const id of await page
    .locator('#board, #graph, [id^=task], [id^=report]')
    .evaluateAll((all) => all.map(({ id }) => id))) {
    await page.evaluate((hash) => location.assign(hash), `#${id}`);
    expect(await page.locator(`#${id}`).innerText()).toContain('<script>window.EVIL=1');
    expect(await overflow(page)).toBe(0);
  }
  expect(await page.evaluate(() => window.EVIL)).toBeUndefined();
  expect(await page.locator('script').count()).toBe(1);
  expect(await page.locator('img, [onerror], a:not([href^="#"])').count()).toBe(0);
  await page.getByLabel('Label').selectOption({ index: 1 });
  expect(await cards(page)).toEqual(['hostile']);
});

test('a page owns up to what it left out, marks what has changed, and keeps its place', async () => {
  const repo = box.repo('mended');
  const context = await repo.connect('claude');
  await handoff.init(context);
  const rows = Array.from(
    { length: 60 },
    (_, index) => `| ${index + 1} | Item ${index + 1}th | ${index < 30 ? 'done' : ''} | - |`,
  );
  await handoff.importTasks(context, {
    from: 'markdown',
    content: `|#|Title|Status|After|\n|-|-|-|-|\n${rows.join('\n')}`,
  });
  await handoff.add(context, { id: 'old', title: 'שלום 12', after: ['task-31'], claim: true });
  await handoff.capture(context, { command: ['printf', '10%%\\r100%%\\r\\nok'] });
  await handoff.yieldTask(context, { to: 'pi', next: 'Go on' });
  await handoff.redirect(context, { task: 'old', to: 'claude' });
  await handoff.resume(context, { task: 'old', ttlMs: 1 });
  await handoff.block(context, { task: 'task-32', reason: 'Which?', human: true });
  await repo.ok('board', '--html', '../mended.html', '--limit', '25');
  const page = await open('mended', { viewport: { width: 390, height: 600 } });
  expect([(await cards(page))[0], await page.locator('#board').innerText()]).toEqual([
    'task-32',
    expect.stringContaining('leaves out 9 tasks'),
  ]);

  await page.locator('a.card', { hasText: 'Item 50th' }).scrollIntoViewIfNeeded();
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  const top = await page.evaluate(() => scrollY);
  await page.locator('a.card', { hasText: 'Item 50th' }).click();
  await page.locator('article:focus').waitFor();
  await page.goBack();
  await expect.poll(() => page.evaluate(() => scrollY)).toBe(top);

  await page.getByRole('searchbox').fill('item 30th');
  await page.reload();
  await expect.poll(() => cards(page)).toEqual(['task-30']);
  await page.getByRole('searchbox').fill('שלום');
  await page.locator('.card:visible bdi').click();
  expect(await view(page)).toMatch(/expired.*task-31 Item 31th open.*redirected to claude/s);
  await page.locator('article:visible a[href^="#report"]').first().click();
  expect(await page.locator('article:visible pre').innerText()).toBe('100%\nok');
});
