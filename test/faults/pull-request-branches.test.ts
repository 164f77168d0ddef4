// What a later round does to a pull request's branch, when a reviewer has pushed to it or the target conflicts with it.
import { expect, test } from 'vitest';
import { mockGitHub } from '../support/forges/github.js';
import { onMock } from '../support/pull-requests.js';

const OPTIONS = { rules: { approvals: 1 } };
const STACKING = { push: true, stack: true };

/** The upper of two stacked pull requests has a reviewer's commit, and the lower has been squashed. */
async function touchedStack() {
  const p = await onMock(mockGitHub, { low: {}, top: { after: ['low'] } }, OPTIONS);
  p.agent('bot', 'echo $N > $T');
  await p.run(STACKING);
  p.outside.git('config', 'user.email', 'reviewer@example.com');
  const touch = p.pushTo('handoff-run/top', { touch: 'mine\n' });
  await p.host.merge(1, 'squash');
  return { p, touch };
}

async function nextRound(p) {
  await p.host.review(2, 'changes-requested', { body: 'Once more' });
  await p.run(STACKING);
  expect(p.runs(), p.events.join('\n')).toEqual(['bot low', 'bot top', 'bot top']);
  expect(p.filesAt('origin/handoff-run/top')).toEqual({ low: '1', top: '2', touch: 'mine' });
  expect(await p.stages('low', 'top')).toEqual(['landed', 'pull-request']);
}

test("a round after the target was merged in keeps the reviewer's commit", async () => {
  const { p, touch } = await touchedStack();
  await p.run(STACKING);
  await nextRound(p);
  expect(p.remote.git('rev-list', 'main..handoff-run/top')).toContain(touch);
});

test('a round that must move the work keeps what the reviewer changed, and credits them for no more', async () => {
  const { p } = await touchedStack();
  await nextRound(p);
  const log = p.remote.git('log', '--format=by %ae%n%B', 'main..handoff-run/top');
  expect(log).toMatch(/^Co-authored-by: .*<reviewer@example.com>/m);
  expect(log).not.toContain('by reviewer@example.com');
});

test('no commit of a pull request has the markers of a conflict that was resolved', async () => {
  const p = await onMock(mockGitHub, { one: {}, rival: {} }, OPTIONS);
  p.agent('bot', 'echo $T $N > one');
  await p.run({ push: true });
  const touch = p.pushTo('handoff-run/one', { touch: 'mine\n' });
  await p.host.merge((await p.pullRequestOf('rival')).number, 'squash');
  await p.run({ push: true });
  expect(p.filesAt('origin/handoff-run/one'), p.events.join('\n')).toEqual({ one: 'one 2', touch: 'mine' });
  const commits = p.remote.git('rev-list', 'main..handoff-run/one').split('\n');
  expect(commits).toContain(touch);
  for (const commit of commits) expect(p.remote.git('show', `${commit}:one`)).toMatch(/^one [12]$/);
});
