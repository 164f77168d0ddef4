// Goals and stacked work in a browser.
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { fleet } from '../support/agents.js';
import { goalProject, replying, SMALL_PLAN } from '../support/goals.js';
import { REQUIRE } from '../support/landing.js';
import { serve } from '../support/live-board.js';
import { browserForFile, button, expectSound, names, panel, sees, visit } from './board.js';

const open = browserForFile();

test('a plan is accepted whole, and its goal is taken as it is when no check is clear', async () => {
  const p = await goalProject({ planner: replying(SMALL_PLAN), validator: 'echo I cannot tell' });
  await p.plan();
  const page = await open(`${(await serve(p.repo)).url}#/task/basket`);
  await button(page, 'Drop').waitFor();
  expect(await button(page, 'Accept').count()).toBe(0);
  await visit(page, 'task/cart', 'cart: A cart');
  await sees(page, 'A plan of 1 task awaits');
  await button(page, 'Accept').click();
  await sees(page.getByRole('status'), 'Accepted.');
  await button(page, 'Stop').click();
  await sees(page.getByRole('status'), 'Stopped.');
  expect(await p.task('cart')).toMatchObject({ state: 'blocked' });
  await button(page, 'Reopen').click();
  await sees(page.getByRole('status'), 'Reopened.');
  await page.mouse.move(0, 0);

  await p.run();
  await sees(page, 'It asks you');
  await page.getByRole('textbox').fill('I tried it myself');
  await button(page, 'Accept as it is').click();
  await sees(panel(page, 'Goal'), 'accepted it as it is');
  expect(await p.task('cart')).toMatchObject({ state: 'done', result: 'Accepted as it is: I tried it myself' });
  await expectSound(page, 'goal');
});

test('stacked work says what it waits for and when it goes back, and all of its change can be read', async () => {
  const p = await fleet({ low: {}, top: { after: ['low'] } }, { settings: [REQUIRE, 'protect = low'] });
  p.agent('bot', `printf '# \\000\\nexit 0\\n' > $T; printf '%12000s\\n' 'the end' > $T.wide`);
  await p.run({ stack: true });
  const page = await open((await serve(p.repo)).url);
  await panel(page, 'Landing queue').getByText('It can land only after low').click();
  await sees(page.locator('.next'), 'it can land only after low');
  expect([await names(panel(page, 'Built on')), await panel(page, 'Comes after').count()]).toEqual([['low'], 0]);

  await visit(page, 'review/top', 'Review top');
  await button(page, 'Show it as text').click();
  await sees(page.locator('ins'), 'exit 0');
  await button(page, '… and 2000 more characters').click();
  await sees(page.locator('ins'), 'the end');
  await expectSound(page, 'stacked');

  await handoff.note(p.person, { task: 'top', text: 'Make it narrow' });
  await sees(page.locator('.next'), "has not seen a person's later note");
  await sees(page.locator('main'), 'out of date');
  await handoff.reject(p.person, { task: 'low', text: 'No' });
  await sees(page.locator('.next'), 'the work of low was taken back');
});
