import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { reviewText } from '../../lib/views/landing-text.js';
import { statusText } from '../../lib/views/status-text.js';
import { act } from '../../lib/web/act.js';
import { fleet } from '../support/agents.js';
import { outcomeOf, policyOf, project } from '../support/landing.js';

const REQUIRE = 'require = sh test/sum.sh';
const testOf = (pattern) => `test -e sum\ngrep -q ${pattern} sum || { echo 'the sum is wrong'; exit 1; }\n`;
const FILES = { sum: '2\n', 'test/sum.sh': testOf('2') };
const WEAKENED = { sum: '3\n', 'test/sum.sh': testOf('.') };
const AS_AGENT = { CODEX_THREAD_ID: 'thread' };

/** A project whose worker is detected as a coding agent. */
async function agentsProject(...settings) {
  const p = await project([REQUIRE, ...settings], { files: FILES });
  p.worker = await p.desk.withEnv(AS_AGENT).connect('claude');
  return p;
}

test("a change that fails the target's tests waits for a reviewer who saw that, and is held only once", async () => {
  const p = await agentsProject('approvals = 1', 'method = rebase');
  await p.submitted('task', WEAKENED);
  const { id } = (await handoff.approve(p.person, { task: 'task' })).task.submission;
  expect((await p.landFails('nothing-to-land')).message).toContain(
    "failed with the target's own version of test/sum.sh",
  );

  const shown = await handoff.review(p.person, { task: 'task' });
  expect(shown).toMatchObject({ task: { stage: 'review' }, approvals: { needed: 1, by: [], person: false } });
  expect(reviewText(shown, new Date())).toMatch(/the sum is wrong[\s\S]*Approvals/);
  expect(statusText(await handoff.status(p.person), new Date(), 200)).toContain('own version of test/sum.sh');
  expect((await handoff.board(p.person)).waiting.tasks[0].approvals.reasons[0]).toContain('own version of');
  expect(await handoff.check(p.person, { revision: 'task' })).toMatchObject({ passed: false, approvals: { by: [] } });

  const form = { action: 'approve', task: 'task', seen: id, revision: shown.task.revision, text: '' };
  const onBoard = (hold, revision = form.revision) => act(p.person, JSON.stringify({ ...form, hold, revision }));
  await p.repo.rejects('submission-changed', () => onBoard(null));
  await p.repo.rejects('submission-changed', () => onBoard(shown.hold, form.revision + 1));
  await onBoard(shown.hold);
  expect(await handoff.check(p.person, { revision: 'task' })).toMatchObject({ passed: true });
  p.commitToMain({ other: '' });
  expect(await p.land()).toMatchObject({ landed: [{ task: 'task' }], rounds: 1 });
});

test('an approval from the command line is refused if the work was held after it was read', async () => {
  const p = await agentsProject();
  await p.submitted('task', WEAKENED);
  const { commit } = (await p.repo.ok('review', 'task', '--as', 'ada')).task.submission;
  await p.landFails('nothing-to-land');
  const approval = ['review', 'task', '--as', 'ada', '--approve', '--expect', commit];
  await p.repo.fails(3, 'submission-changed', ...approval);
  await p.repo.ok('review', 'task', '--as', 'ada');
  expect((await p.repo.ok(...approval)).task.stage).toBe('queued');
});

test('of changes that only together weaken a test, the last is held', async () => {
  const p = await agentsProject();
  await p.submitted('loosen', { 'test/sum.sh': testOf('.') });
  await p.start('break', { sum: '3\n' });
  // Its author's own run passed by luck.
  const box = p.repo.box.folder('luck');
  box.write('sh', '#!/bin/sh\n', 0o755);
  const lucky = await p.desk.withEnv({ ...AS_AGENT, PATH: `${box.path}:${p.desk.env.PATH}` }).connect('claude');
  await handoff.captureRequired(lucky);
  await handoff.submit(lucky);
  const landing = await p.land();
  expect([outcomeOf(landing), landing.heldBack]).toMatchObject([['loosen'], [{ task: 'break', why: 'review' }]]);
});

test('work that takes tests away is held though all passes, and a failing change goes back instead', async () => {
  const files = {
    'test/old.test.js': "test('one', () => {});\ntest('two', () => {});\n",
    'test/sum.sh': testOf('2'),
    sum: '2',
  };
  const p = await project([REQUIRE], { files });
  p.worker = await p.desk.withEnv(AS_AGENT).connect('claude');
  await p.submitted('prune', { 'test/old.test.js': null });
  await p.submitted('good', { good: '' });
  await p.submitted('stale', { 'test/sum.sh': `${testOf('.')}test ! -e news\n` });
  p.commitToMain({ news: '' });
  const landing = await p.land();
  expect(outcomeOf(landing)).toEqual(['good', 'stale: failed']);
  expect(landing.heldBack).toMatchObject([{ task: 'prune', detail: expect.stringContaining('takes tests away') }]);
});

test("a person's own change is never held, and adding a test costs an agent no second run", async () => {
  const p = await agentsProject();
  await p.submitted('adds', { 'test/more.sh': testOf('2') });
  p.worker = await p.desk.connect('ada');
  await p.submitted('own', WEAKENED);
  const landing = await p.land();
  expect([outcomeOf(landing), landing.rounds]).toEqual([['adds', 'own'], 1]);
});

test("an agent's approval of a protected change is advice, also if the path is protected only later", async () => {
  const p = await agentsProject();
  await p.submitted('early', { 'ci/early': '' });
  await p.submitted('late', { 'ci/late': '' });
  const underRun = await p.repo.withEnv({ GIT_HANDOFF_RUN: 'run' }).connect('ada');
  await handoff.approve(underRun, { task: 'early' });
  p.commitToMain({ '.handoffconfig': policyOf(REQUIRE, 'protect = ci/') });
  const { task } = await handoff.approve(underRun, { task: 'late', text: 'Harmless' });
  expect(task).toMatchObject({ stage: 'review', submission: { approvals: { by: [], person: true } } });
  expect((await handoff.review(p.person, { task: 'late' })).advice).toMatchObject([
    { text: expect.stringContaining('Harmless') },
  ]);
  expect((await p.landFails('nothing-to-land')).data.heldBack).toMatchObject([{ why: 'review' }, { why: 'review' }]);
  await handoff.approve(p.person, { task: 'late' });
  expect(outcomeOf(await p.land())).toEqual(['late']);
});

test("under run one review settles a hold, and an agent's verdict on the policy settles nothing", async () => {
  const p = await fleet({ weaken: {}, policy: {} }, { settings: [REQUIRE], files: FILES });
  p.agent(
    'bot',
    `if [ $T = policy ]; then echo '# Tidy' >> .handoffconfig; else echo 3 > sum; sed 's/-q 2/-q ./' test/sum.sh > t; mv t test/sum.sh; fi`,
  );
  p.agent('critic', "echo 'Verdict: approve'");
  const { landed, waiting } = await p.run({ reviewers: ['critic'] });
  expect(landed).toEqual(['weaken']);
  expect(waiting).toMatchObject([
    { task: 'policy', why: 'review', detail: expect.stringContaining("a person's approval") },
  ]);
  expect(
    p
      .runs()
      .filter((line) => line.startsWith('critic'))
      .sort(),
  ).toEqual(['critic policy', 'critic weaken']);
  expect(p.prompt('weaken', 2)).toMatch(/the sum is wrong[\s\S]*The change/);
});

test("with nothing required, run's work needs a reviewer, or passes the test command that the target has", async () => {
  const p = await fleet({ one: {} }, { settings: [] });
  // The worker's own files do not choose the command.
  p.agent('bot', "touch $T; printf 'test:\\n' > Makefile");
  const { waiting, warnings } = await p.run();
  expect(warnings[0]).toMatch(/no command is required of 1 task/);
  expect(waiting).toMatchObject([{ why: 'review', detail: expect.stringContaining('no command tests it') }]);
  await p.landFails('nothing-to-land');

  p.commitToMain({ 'pytest.ini': '' });
  const tools = p.repo.box.folder('tools');
  tools.write('pytest', '#!/bin/sh\ntest ! -e one\n', 0o755);
  const as = await p.repo.withEnv({ PATH: `${tools.path}:${p.repo.env.PATH}` }).connect('person');
  const landing = await p.land({ as }).catch((error) => error.data);
  expect(landing.returned).toMatchObject([{ why: 'failed', detail: expect.stringContaining('pytest') }]);
});
