// What becomes of an agent's closing words when another attempt or round follows.
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { fleet } from '../support/agents.js';
import { REQUIRE } from '../support/landing.js';

test('an attempt that falls short leaves its words to the next, and its message to the landed commit', async () => {
  const p = await fleet({ one: { require: ['test ! -e stray'] } });
  p.agent(
    'bot',
    `if test $N = 1; then touch one stray; printf 'I tried a cache.\\nCommit message:\\nfeat: one\\n\\nFixes #77\\n'
    else rm stray; echo 'Removed a stray file.'; fi`,
  );
  expect(await p.run()).toMatchObject({ landed: ['one'] });
  expect(p.prompt('one', 2)).toContain('I tried a cache.');
  expect(p.repo.git('log', '-1', '--format=%B', 'main')).toMatch(/^feat: one\n\nFixes #77\n\nHandoff-Task/);
});

test('so does its plain account of the change', async () => {
  const p = await fleet({ one: { require: ['test ! -e stray'] } });
  p.agent(
    'bot',
    `if test $N = 1; then touch one stray; echo 'It totals.'; else rm stray; echo 'Fixed the conflicts, and it rounds.'; fi`,
  );
  await p.run();
  expect(p.repo.git('log', '-1', '--format=%B', 'main')).toMatch(
    /^Do one\n\nIt totals.\n\nFixed the conflicts, and it rounds.\n\nHandoff-Task/,
  );
});

test('work that an edit has overtaken needs no review, and does not name the landed commit', async () => {
  const p = await fleet({ one: {} }, { settings: [REQUIRE, 'protect = one'] });
  p.agent(
    'bot',
    `echo $N > one; test $N = 1 || exit 0; git add one; git commit -qm 'Pin Node 18'
    printf 'It runs on 18.\\nCommit message:\\nci: test on Node 18\\n'`,
  );
  await p.run();
  await handoff.edit(p.person, { task: 'one', title: 'Test on Node 24' });
  for (const command of ['summary', 'status']) {
    const { stdout } = await p.repo.run(command);
    expect(stdout).toContain('it is out of date');
    expect(stdout).not.toContain('git handoff review');
  }
  expect((await p.repo.run('review')).stdout).toContain('Nothing awaits review');
  await p.run();
  expect(p.prompt('one', 2).match(/It runs on 18/g)).toHaveLength(1);
  await handoff.note(p.person, { task: 'one', text: 'Use the LTS' });
  await p.run();
  expect((await p.repo.run('review', 'one')).stdout).toMatch(/Notes\n.*\n +> Use the LTS/);
  await handoff.approve(p.person, { task: 'one' });
  await p.land();
  expect(p.repo.git('log', '-1', '--format=%B', 'main')).toMatch(/^Test on Node 24\n\nHandoff-Task/);
});
