import { expect, test } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { statusText } from '../../../lib/views/status-text.js';
import { submittedTask, underPolicy } from '../../support/policy.js';
import { claimedTask } from '../../support/scenes.js';

test('only a question can be answered, once, and the answer frees its task', async () => {
  const { repo, claude } = await claimedTask();
  const person = await repo.connect('person');
  const answer = (fields) => handoff.answer(person, { task: 'login', text: 'The cart', ...fields });
  await handoff.block(claude, { reason: 'The API is down' });
  await repo.rejects('no-question', answer);
  await handoff.block(claude, { task: 'login', reason: 'Which page?', human: true });
  await repo.rejects('invalid-field', () => answer({ text: ' ' }));
  await repo.rejects('no-question', () => answer({ question: 'Which colour?' }));

  expect((await answer({ question: 'Which page?' })).task.state).toBe('open');
  expect((await handoff.ready(claude)).tasks.map(({ id }) => id)).toEqual(['login']);
  await repo.rejects('no-question', answer);
});

test('without a policy, claiming a question is warned of, and stays in the brief', async () => {
  const { claude, codex } = await claimedTask();
  await handoff.block(claude, { reason: 'Which page?', human: true });
  const { brief } = await handoff.claim(codex, { task: 'login' });
  expect(codex.warnings).toEqual([expect.stringContaining('waits for a person')]);
  expect(brief).toContain('Nobody has answered.');
  expect(brief).toContain('"codex" took the task on while it waited for a person to answer.');
});

test('under a policy no worker takes a question, and status leads with it and then with reviews', async () => {
  const repo = await underPolicy('require = true', 'approvals = 1');
  await submittedTask(repo, 'search', { 'search.js': '' });
  const claude = await repo.connect('claude');
  await handoff.add(claude, { title: 'Ask', id: 'login', claim: true });
  await handoff.block(claude, { reason: 'Which page?', human: true });
  await handoff.add(claude, { title: 'Other work', id: 'held', claim: true });

  await repo.rejects('needs-human', () => handoff.claim(claude, { task: 'login' }));
  await repo.rejects('needs-human', () => handoff.move(claude, { task: 'login', branch: 'login' }));
  expect(statusText(await handoff.status(claude), new Date(), 200)).toMatch(
    /^Waiting for a person.*\n {2}login .*\n {4}> Which page\?\n\nWaiting for review.*\n {2}search .*\n {4}.*the policy asks for 1 approval\n\nHeld by you.*\n {2}held .*\n\nTasks:/,
  );
  await handoff.answer(claude, { task: 'login', text: 'Any' });
  expect((await handoff.claim(claude, { task: 'login' })).brief).toContain('"claude" answered its own question');
});
