// Whatever a user, an agent or a host writes is shown as text, even without the page's content policy.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { noteStatement } from '../../lib/landing/statements.js';
import { transact } from '../../lib/ledger/transaction.js';
import { fleet } from '../support/agents.js';
import { REQUIRE } from '../support/landing.js';
import { serve } from '../support/live-board.js';
import { HOSTILE, workWithHostileText } from '../support/review.js';
import { browserForFile, button, expectSound, panel, sees, visit } from './board.js';

const open = browserForFile();
const TAG = '</script><img src=x onerror="window.EVIL=1"><b id=EVIL>';
const PLAN = {
  title: TAG,
  context: TAG,
  acceptance: [TAG],
  tasks: [{ id: 'part', title: TAG, body: TAG, after: [] }],
};

async function storeFullOfMarkup() {
  const p = await fleet({}, { settings: [REQUIRE, 'approvals = 1'] });
  await workWithHostileText(p.repo);
  await handoff.add(p.person, { id: 'asks', title: TAG });
  p.repo.write('../agents/words', HOSTILE);
  p.repo.write('../agents/plan', `\`\`\`json\n${JSON.stringify(PLAN)}\n\`\`\`\n`);
  p.agent(
    'bot',
    `test "$GIT_HANDOFF_ROLE" = planner && exec cat "$S/plan"; cat "$S/words"; echo; echo 'Question: ${TAG}'`,
  );
  await p.run();
  for (const id of ['wanted', 'unwanted'])
    await handoff.plan(await p.repo.connect('person'), { goal: TAG, id, agent: 'bot' });

  const file = '<img src=x onerror=window.EVIL=1>\u202e';
  await p.start('change', { [file]: `${HOSTILE}\n` }, { title: TAG, body: HOSTILE });
  await p.submit('change');
  await handoff.reject(p.person, { task: 'change', text: HOSTILE, comments: [{ file, line: 1, text: TAG }] });
  await p.resubmit('change', { more: TAG });
  const { uid, submission } = await p.task('change');
  const fromHost = {
    submission: submission.id,
    number: 7,
    url: 'https://example.com/"><b>',
    waitsFor: 'ci',
    detail: TAG,
  };
  const decide = ({ board }) => [noteStatement(board.requireTask(uid), TAG, { 'pull-request': fromHost })];
  await transact(p.person, { verb: 'note', request: {}, decide });
  return p;
}

async function expectInert(page, address, title) {
  await visit(page, address, title);
  const planted = await page.locator('#app :is(img, script, #EVIL), a[href^="javascript"]').count();
  const text = await page.locator('main').textContent();
  expect([address, planted, await page.evaluate(() => window.EVIL)]).toEqual([address, 0, undefined]);
  expect(text).toContain('onerror=');
  expect(text).not.toMatch(/[^\P{Cc}\n\t]|\u202e/u);
}

test('markup is text in every view, and a plan full of it can be accepted or dropped', async () => {
  const p = await storeFullOfMarkup();
  await p.repo.ok('board', '--html', '../board.html');
  const { url } = await serve(p.repo);
  const report = (await p.task('hostile')).evidence[0].sha256;
  const views = {
    '': 'Morning report',
    'tasks?search=EVIL': 'Search for',
    goals: 'Goals',
    'graph/wanted': 'Graph of',
    [`report/${report}`]: 'Output of',
    ...Object.fromEntries(['hostile', 'asks', 'wanted', 'change'].map((name) => [`task/${name}`, `${name}:`])),
  };
  const exported = await open(pathToFileURL(join(p.repo.box.path, 'board.html')).href, { bypassCSP: true });
  const page = await open(url, { bypassCSP: true });
  for (const [address, title] of Object.entries(views))
    for (const each of [exported, page]) await expectInert(each, address, title);
  const link = panel(page, 'Details').getByRole('link', { name: '#7' });
  expect([await link.getAttribute('href'), await link.getAttribute('rel')]).toEqual([
    'https://example.com/"><b>',
    'noreferrer',
  ]);
  await expectInert(page, 'review/change', 'Review change');
  await expectInert(page, `task/${encodeURIComponent(TAG)}`, 'Not available');

  await visit(page, 'task/wanted', /^wanted:/);
  await expectSound(page, 'plan');
  await handoff.edit(p.person, { task: 'part', body: 'Slipped in' });
  await sees(page.getByRole('alert'), 'the proposal was revised');
  expect(await button(page, 'Accept').getAttribute('aria-disabled')).toBe('true');
  await button(page, 'Show it as it is now').click();
  await sees(panel(page, 'The plan'), 'Slipped in');
  await button(page, 'Accept').click();
  await sees(page.getByRole('status'), 'Accepted.');
  await visit(page, 'task/unwanted', 'unwanted:');
  await button(page, 'Drop').click();
  await sees(page.getByRole('status'), 'Dropped.');
  expect([(await p.task('part')).state, (await p.task('unwanted')).state]).toEqual(['open', 'abandoned']);
});
