// The board beside a real run, with scripted agents.
import { expect, onTestFinished, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { fleet } from '../support/agents.js';
import { project, REQUIRE } from '../support/landing.js';
import { serve } from '../support/live-board.js';
import { eventually } from '../support/processes.js';
import { browserForFile, button, expectSound, names, panel, sees, visit } from './board.js';

const open = browserForFile();

const AGENT = `case $T.$N in
  colour.1) echo 'Question: Red or blue?' ;;
  colour.2) echo 'Mixing the paint'; pause mixed ;;
  colour.*) echo blue > colour; echo 'Cost: $0.25' >&2 ;;
  hard.*) echo "try $N" > red; echo 'I painted it red'; echo 'Cost: $1.50' >&2 ;;
esac`;

test('a lead takes a task from its question to its landing, and sees why another is stuck', async () => {
  const p = await fleet({ colour: {}, hard: {} }, { settings: [REQUIRE, 'approvals = 1'] });
  p.agent('bot', AGENT);
  const run = p.repo.run('run', '--agent', 'bot', '--wait', '--attempts', '2', '--share-logs');
  onTestFinished(() => run.child.kill('SIGINT') && run);
  const page = await open((await serve(p.repo)).url);
  await sees(panel(page, 'Needs you'), 'stuck');
  await panel(page, 'Needs you').getByText('Red or blue?').click();
  await page.getByRole('textbox').fill('Blue');
  await button(page, 'Answer').click();
  await sees(page.getByRole('status'), 'Answered.');
  await sees(panel(page, 'What it is saying now'), 'Mixing the paint');
  expect(p.prompt('colour', 2)).toContain('Blue');
  await expectSound(page, 'running');

  await button(page, 'Stop').click();
  await sees(page.getByRole('status'), 'Stopped.');
  await page.getByRole('textbox').fill('A light blue');
  await button(page, 'Send note').click();
  await sees(panel(page, 'History'), 'A light blue');
  await button(page, 'Reopen').click();
  await sees(page.locator('.heading'), 'in review');
  await page.getByRole('link', { name: 'Review the change' }).click();
  expect(p.prompt('colour', 3)).toContain('A light blue');
  await sees(page.locator('ins'), 'blue');
  await button(page, 'Approve').click();
  await sees(page.locator('.heading'), /^landed$/);
  await sees(panel(page, 'Your verdict'), 'It has landed.');
  expect(await page.locator('main').innerText()).toMatch(/It is on main as \w+/);
  expect(await page.locator('main').innerText()).not.toMatch(/Why it is held|wants to land/);

  await visit(page, 'task/hard', 'hard: Do hard');
  const attempt = panel(page, 'Attempts').locator('details[open]');
  expect(await attempt.innerText()).toMatch(/Attempt 2.*\$1\.50.*it is red.*I painted it red.*try 2/s);
  await expectSound(page, 'stuck');
  await visit(page, '', '(1) Morning report');
  expect([await names(panel(page, 'Landed')), await page.locator('.figures').innerText()]).toEqual([
    ['colour'],
    expect.stringContaining('$3.25'),
  ]);
  await sees(panel(page, 'Run'), 'at work');
  await expectSound(page, 'morning');
  const { entries } = await handoff.log(p.person, { task: 'hard' });
  expect(entries.some(({ annotations }) => annotations.log)).toBe(true);
  expect((await handoff.boardPage(p.person)).page).not.toMatch(/Mixing the paint|I painted it red/);
});

test('a red target is a question, and leads to the output that shows it', async () => {
  const p = await project([REQUIRE]);
  await p.submitted('work', { one: '' });
  p.commitToMain({ red: '' });
  await p.landFails('target-red');
  const page = await open((await serve(p.repo)).url);
  await eventually(() => names(panel(page, 'Landing queue'))).toEqual(['work']);
  await panel(page, 'Needs you').getByText('Landing has stopped').click();
  await panel(page, 'History').getByRole('link', { name: 'sh check.sh' }).click();
  await sees(page.locator('pre'), 'it is red');
  await expectSound(page, 'report');
  await page.getByRole('navigation', { name: 'Way back' }).getByText('red-target').click();
  await button(page, 'Answer').waitFor();
});
