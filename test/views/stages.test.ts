import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { reviewText } from '../../lib/views/landing-text.js';
import { dataIn } from '../support/live-board.js';
import { committedTask, submittedTask, underPolicy } from '../support/policy.js';
import { store } from '../support/sandbox.js';

const pageOf = (repo, name) =>
  repo.git('show', repo.git('grep', '-l', `^# \`${name}\``, 'refs/handoff/ledger', '--', 'tasks/*.md'));

test('the Markdown pages and the HTML board show each stage', async () => {
  const repo = await underPolicy('require = true', 'approvals = 1');
  const person = await repo.connect('person');
  const stages = { aaa: 'landed', bbb: 'queued', ccc: 'sent back', ddd: 'in review' };
  for (const id of Object.keys(stages)) await submittedTask(repo, id, { [id]: '' });
  for (const task of ['aaa', 'bbb']) await handoff.approve(person, { task });
  await handoff.reject(person, { task: 'ccc', text: 'No' });
  await handoff.land(person, { tasks: ['aaa'] });

  const readme = repo.git('show', 'refs/handoff/ledger:README.md');
  const { page: html } = await handoff.boardPage(person);
  for (const [id, words] of Object.entries(stages)) {
    expect(readme).toMatch(new RegExp(`Work on ${id} \\| \\*\\*${words}`));
    expect(pageOf(repo, id)).toContain(`**State:** **${words}`);
    expect(dataIn(html).index.find(({ row }) => row.name === id).row.status).toContain(words);
  }
});

test('a review marks a run that a later one replaced', async () => {
  const repo = await underPolicy('require = test -e fixed');
  const { tree, worker } = await committedTask(repo, 'login', {});
  await handoff.captureRequired(worker);
  tree.write('fixed', '');
  tree.commit();
  await handoff.captureRequired(worker);
  await handoff.submit(worker);
  expect(reviewText(await handoff.review(worker, { task: 'login' }), new Date())).toMatch(
    /exit 1 .*test -e fixed {2}\(an earlier run\)\n.*exit 0 .*test -e fixed$/,
  );
});

test('an imported task is "without evidence" only until it is finished with some', async () => {
  const repo = await store();
  const claude = await repo.connect('claude');
  await handoff.importTasks(claude, { from: 'beads', content: '{"id":"old","title":"Old","status":"closed"}' });
  const views = async () => [(await repo.run('show', 'old')).stdout, pageOf(repo, 'old')];
  await handoff.reopen(claude, { task: 'old' });
  await handoff.claim(claude, { task: 'old' });
  for (const view of await views()) expect(view).toContain('from beads, without evidence');
  await handoff.capture(claude, { command: ['true'] });
  await handoff.done(claude);
  for (const view of await views()) expect(view).toMatch(/from beads$/m);
});
