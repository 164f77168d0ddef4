// Reviewing in a browser: what is shown of a change, and that a verdict holds only for what was shown.
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { policyOf, project, REQUIRE } from '../support/landing.js';
import { serve } from '../support/live-board.js';
import { eventually } from '../support/processes.js';
import {
  browserForFile,
  button,
  delay,
  expectSound,
  isOff,
  names,
  PHONE,
  panel,
  restOn,
  sees,
  visit,
} from './board.js';

const open = browserForFile();
const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
);

test('nothing slides under the pointer, each verdict says what comes next, and a conflict is shown', async () => {
  const p = await project([REQUIRE, 'approvals = 1']);
  await p.submitted('first', { 'README.md': 'One way\n' });
  await p.submitted('second', { 'README.md': 'Another way\n' });
  await handoff.importTasks(p.person, { from: 'beads', content: '{"id":"old","title":"Old","status":"closed"}' });
  await handoff.add(p.person, { id: 'dropped', title: 'Not wanted' });
  await handoff.abandon(p.person, { task: 'dropped', reason: 'No' });
  const { url } = await serve(p.repo);
  const page = await open(url);
  const row = await restOn(page, panel(page, 'Needs you').locator('a.row').first());
  const tab = await page.context().newPage();
  await tab.goto(`${url}#/review/first`);
  const approve = await restOn(tab, button(tab, 'Approve'));
  expect(await page.getByRole('button').count()).toBe(0);

  await handoff.approve(p.person, { task: 'first' });
  await p.land();
  await sees(tab, 'It takes no verdict now: it is landed');
  await sees(page, 'moved on');
  const before = p.repo.refs();
  await approve.click();
  await row.click();
  await eventually(() => page.title()).toContain('Review first');
  expect([await button(tab, 'Approve').boundingBox(), await isOff(button(tab, 'Approve'))]).toEqual([
    approve.box,
    true,
  ]);

  await visit(page, 'review/second', 'Review second');
  expect(p.repo.refs()).toBe(before);
  await button(page, 'Approve').click();
  await sees(page.getByRole('status'), 'Approved commit');
  await sees(page, 'No run is at work in this clone; git handoff land does it');
  expect(await page.evaluate(() => document.activeElement.textContent)).toContain('Approved commit');
  await visit(page, '', 'Morning report');
  expect(await names(panel(page, 'Landing queue'))).toEqual(['second']);
  await p.land().catch(() => {});
  await sees(panel(page, 'Sent back'), /conflict.*README\.md/);
  expect([await names(panel(page, 'Landed')), await panel(page, 'Landing queue').count()]).toEqual([['first'], 0]);
});

test('every file of a large change is named, with tests first, on a desk and on a phone', async () => {
  const p = await project([REQUIRE, 'approvals = 1'], { files: { 'test/sum.js': 'assert(sum(1, 2) === 3);\n' } });
  const deep = 'src/a/very/long/path/that/no/phone/could/show/on/one/line/important-name.js';
  const parts = Array.from({ length: 26 }, (_, at) => [`src/part-${at}.js`, 'export const one = 1;\n'.repeat(8)]);
  await p.submitted('large', {
    ...Object.fromEntries(parts),
    'a-lock.json': Array.from({ length: 6000 }, (_, at) => `"package-${at}": 1,\n`).join(''),
    'test/sum.js': null,
    [deep]: 'export const fresh = true;\n',
    'logo.png': PIXEL,
    'data.bin': Buffer.from([0, 1, 2]),
  });
  await handoff.add(await p.repo.connect('codex'), { id: 'busy', title: 'Under way', claim: true });
  const page = await open((await serve(p.repo)).url);
  const running = await panel(page, 'Running').boundingBox();
  expect(running.y + running.height).toBeLessThan(800);

  await page.route('**/data/change?*', (route) => route.abort(), { times: 1 });
  await page.getByText('Do large').click();
  await sees(page.getByRole('alert'), 'Cannot show the change');
  expect(await button(page, 'Approve').count()).toBe(0);
  await button(page, 'Try again').click();
  await sees(page.locator('del'), 'assert(sum(1, 2) === 3);');
  await sees(page.locator('ins'), 'export const fresh');
  const listed = await page.locator('.files li').allInnerTexts();
  expect([listed.length, listed[0], listed.at(-1)]).toEqual([
    31,
    expect.stringMatching(/^test\/sum\.js\s+test\s+deleted\s+\+0 −1/),
    expect.stringMatching(/^a-lock\.json\s+lockfile\s+added\s+\+6,000/),
  ]);
  await sees(page, 'Binary file');
  await eventually(() => page.locator('.images img').evaluate((image) => image.naturalWidth)).toBe(1);
  await button(page, 'Comment on removed line 1').click();
  await page.locator('.comment textarea:focus').fill('Keep it');
  await sees(page.locator('.pending'), 'test/sum.js:1 (before the change): Keep it');
  await expectSound(page, 'review');

  await page.setViewportSize(PHONE.viewport);
  const file = page.locator('.file', { hasText: 'important-name.js' });
  await file.scrollIntoViewIfNeeded();
  const isWhole = await file.locator('.path').evaluate((path) => path.getBoundingClientRect().right <= innerWidth);
  expect([isWhole, (await file.locator('button.at').boundingBox()).width < 390 / 8]).toEqual([true, true]);

  await page.route('**/data/patch?*', (route) => route.abort(), { times: 1 });
  await button(page, 'Show it').click();
  await button(page, 'Try again').click();
  await eventually(() => page.locator('.file').last().locator('ins').count()).toBe(6000);
});

test('a verdict is bound to the round, the task and the gate that were shown, and comments reach the worker', async () => {
  const p = await project([REQUIRE, 'approvals = 1']);
  await p.submitted('work', { 'sum.js': 'let sum = 0;\nsum -= 1;\n' });
  const page = await open(`${(await serve(p.repo)).url}#/review/work`);
  await page.locator('summary', { hasText: 'sh check.sh' }).click();
  await sees(page, 'It printed nothing');
  await button(page, 'Comment on line 1').focus();
  for (const key of ['ArrowDown', 'Enter']) await page.keyboard.press(key);
  await page.locator('.comment textarea:focus').fill('Add, do not subtract');
  await page.reload();
  expect(await page.locator('.comment textarea').inputValue()).toBe('Add, do not subtract');
  await page.route('**/act', (route) => route.abort(), { times: 1 });
  await button(page, 'Send back').click();
  await sees(page, 'Not confirmed');

  // A retry takes what was written since the failure, and leaves what is written while it is on its way.
  const verdict = panel(page, 'Your verdict').getByRole('textbox');
  await verdict.fill('The sign is wrong');
  const deliver = await delay(page, '**/act');
  await button(page, 'Try again').click();
  await verdict.fill('An afterthought');
  await button(page, 'Comment on line 1').click();
  await page.locator('.comment textarea:focus').fill('A late comment');
  deliver();
  await sees(page, 'Sent back, with 1 comment');
  expect([await verdict.inputValue(), await page.locator('.pending li').allInnerTexts()]).toEqual([
    'An afterthought',
    ['sum.js:1: A late comment'],
  ]);
  await sees(page, 'an agent gets it back');

  const showLatest = async (change) => {
    await sees(page.getByRole('alert'), change);
    expect(await isOff(button(page, 'Approve'))).toBe(true);
    await button(page, 'Show it as it is now').click();
  };
  await p.resubmit('work', { 'sum.js': 'let sum = 0;\nsum += 1;\n' });
  await showLatest('it was submitted again');
  await sees(panel(page, 'The last round'), 'sum.js:2: Add, do not subtract');
  expect(await panel(page, 'The last round').innerText()).toContain('The sign is wrong');
  await page.getByRole('link', { name: 'Since the last round' }).click();
  await sees(page.locator('del'), 'sum -= 1;');

  // The page does not hear of this edit before the click, so it is the server that must refuse.
  const release = await delay(page, '**/data/review?*');
  await handoff.edit(p.person, { task: 'work', title: 'Something else' });
  await button(page, 'Approve').click();
  await sees(page, 'has been edited since you read it');
  release();
  await showLatest('the task was edited');
  await sees(page.locator('h1'), 'Something else');

  p.commitToMain({ '.handoffconfig': policyOf(REQUIRE, 'approvals = 2') });
  await showLatest('it now needs 2 approvals');
  await button(page, 'Approve').click();
  await sees(page, 'it needs 1 more approval');
  await page.reload();
  await sees(page, 'You have approved it');
  expect(await isOff(button(page, 'Approve'))).toBe(true);
  expect((await handoff.review(p.person, { task: 'work' })).approvals).toMatchObject({ needed: 2, by: ['lead'] });
});
