// Every run ends, and says what it left.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { fleet, WRITES_A_FILE } from '../support/agents.js';
import { REQUIRE } from '../support/landing.js';

test.each([
  ['holds on to it', { labels: ['api'] }, 'true'],
  ['hands it off', { tasks: ['big'] }, 'git handoff yield big --next Finish'],
])('an agent that splits its task and %s has the part done, and then the rest', async (_, scope, then) => {
  const p = await fleet({ big: { labels: ['api'] }, other: {} });
  p.agent(
    'bot',
    `if test $T$N = big1; then touch begun; git handoff add Part --id part --parent big; ${then}; else ${WRITES_A_FILE}; fi`,
  );
  expect(await p.run(scope)).toMatchObject({ landed: ['part', 'big'], waiting: [] });
  expect(p.files()).toEqual(['begun', 'big', 'part']);
});

test("an agent's abandon is a question for a person, and dependents wait for the answer", async () => {
  const p = await fleet({ copy: {}, drop: { after: ['copy'] }, check: { after: ['copy'] } });
  p.agent(
    'bot',
    `git handoff add Idea --id idea; git handoff abandon idea --reason Silly
git handoff abandon --reason 'Too hard' > "$S/said"; git handoff abandon check --reason Pointless`,
  );
  const { landed, needsHuman, waiting } = await p.run();
  expect([landed, needsHuman.toSorted(), p.runs()]).toEqual([[], ['check', 'copy'], ['bot copy']]);
  expect(waiting).toContainEqual({
    task: 'copy',
    why: 'question',
    detail: expect.stringContaining('bot wants to abandon it: Too hard'),
  });
  expect(p.read('said')).toContain("A person will decide whether to abandon 'copy'");
  expect((await p.task('idea')).state).toBe('abandoned');
  await handoff.abandon(p.person, { task: 'copy', reason: 'Agreed' });
  expect((await p.run({ dryRun: true })).plan.order).toMatchObject([{ task: 'drop' }]);
});

test('an agent under run cannot abandon a task through the library either', async () => {
  const p = await fleet({ copy: {} });
  const agent = await p.repo.withEnv({ GIT_HANDOFF_RUN: 'a-run' }).connect('bot');
  const { task } = await handoff.abandon(agent, { task: 'copy', reason: 'Too hard' });
  expect(task).toMatchObject({ state: 'blocked', block: { human: true } });
});

test('an agent whose starts are charged to nobody is not started for ever', async () => {
  const p = await fleet({ one: {} });
  p.agent('bot', 'test $N -gt 6 && exit; git handoff block --reason Later; git handoff reopen one');
  const { needsHuman, waiting } = await p.run();
  expect([needsHuman, p.runs().length]).toEqual([['one'], 5]);
  expect(waiting).toMatchObject([{ why: 'question', detail: expect.stringMatching(/^Stuck after 5 starts/) }]);
});

test('a landed task that a force-push drops is reported, and its dependents wait until a person has decided', async () => {
  const tasks = { base: { priority: 0 }, meanwhile: { after: ['base'] }, top: { after: ['base', 'meanwhile'] } };
  const p = await fleet(tasks, { shared: true });
  const before = p.tip();
  p.agent('bot');
  await p.run({ tasks: ['base'] });
  p.remote.git('update-ref', 'refs/heads/main', before);

  expect([(await p.run()).needsHuman, p.runs(), p.files()]).toEqual([['base'], ['bot base'], []]);
  const { status, stdout } = await p.repo.run('run', '--agent', 'bot');
  expect(status).toBe(1);
  expect(stdout).toMatch(/Needs a person:\n +base +it landed as \w+, but .*force-push .*\n.*git handoff reopen base/);
  expect(stdout).toMatch(/meanwhile +it needs base, which the target no longer has/);
  expect((await p.repo.run('status')).stdout).toMatch(
    /dropped from the target.*\n +base .*\n.*git handoff reopen base/,
  );

  await handoff.abandon(p.person, { task: 'base', reason: 'Dropped on purpose' });
  // This time the force-push comes right after the landing.
  p.remote.write('hooks/post-receive', `#!/bin/sh\ngit update-ref refs/heads/main ${before}\n`, 0o755);
  expect(await p.run()).toMatchObject({ landed: ['meanwhile'], needsHuman: ['meanwhile'] });
  expect(p.runs()).toEqual(['bot base', 'bot meanwhile']);
});

test('work does not land without a prerequisite that was dropped while its agent worked', async () => {
  const p = await fleet({ base: {}, top: { after: ['base'] } });
  p.agent('bot', `${WRITES_A_FILE}; test $T = base || git -C '${p.repo.path}' reset -q --hard ${p.tip()}`);
  expect(await p.run()).toMatchObject({ landed: ['base'], needsHuman: ['base'] });
  expect(p.files()).toEqual([]);
});

test('--dry-run names the tasks, the agents and the order of the run that follows', async () => {
  const p = await fleet({
    first: { priority: 0 },
    epic: { after: ['first'] },
    part: { parent: 'epic' },
    unstarted: { priority: 4, after: ['epic'] },
  });
  await p.submitted('queued', { queued: '' });
  await handoff.add(p.person, { id: 'handed', title: 'Handed', claim: true, priority: 1 });
  await handoff.yieldTask(p.person, { task: 'handed', to: 'second' });
  for (const name of ['bot', 'second']) p.agent(name);
  const request = { agents: ['bot', 'second'], maxTasks: 4 };
  const { order } = (await p.run({ ...request, dryRun: true })).plan;
  const { landed, stopped } = await p.run(request);
  const planned = order.filter(({ agent }) => agent !== 'merge-queue').map(({ agent, task }) => `${agent} ${task}`);
  for (const agent of request.agents)
    expect(p.runs().filter((run) => run.startsWith(agent))).toEqual(planned.filter((run) => run.startsWith(agent)));
  expect(order.map(({ task }) => task).toSorted()).toEqual(landed.toSorted());
  expect(order.map(({ wave, task }) => `${wave} ${task}`)).toEqual([
    '1 queued',
    '1 first',
    '1 handed',
    '2 part',
    '3 epic',
  ]);
  expect(stopped.code).toBe('max-tasks');
});

test('names, labels, a parent, caps and approvals narrow what a run takes up', async () => {
  const p = await fleet(
    {
      epic: { labels: ['ui'] },
      part: { parent: 'epic' },
      piece: { parent: 'part' },
      tagged: { labels: ['api'] },
      named: {},
      first: { priority: 0 },
      later: { after: ['named'] },
    },
    { shared: true },
  );
  for (const name of ['bot', 'critic']) p.agent(name);
  for (const [request, tasks] of [
    [{ parent: 'epic' }, ['piece', 'part']],
    [{ labels: ['api'] }, ['tagged']],
    [{ labels: ['ui'] }, ['piece', 'part', 'epic']],
    [{ tasks: ['named'] }, ['named']],
    [{ tasks: ['part'] }, ['piece', 'part']],
    [{ tasks: ['later'] }, []],
    [{ agents: ['bot:3'], maxTasks: 1 }, ['first']],
    [{ tasks: ['named', 'later'], reviewers: ['critic'] }, ['named', 'later']],
    [{ tasks: ['named', 'later'], agents: ['bot', 'critic'], reviewers: ['bot'] }, ['named']],
    [{ tasks: ['named', 'later'], push: true }, ['named']],
  ]) {
    const { order } = (await p.run({ ...request, dryRun: true })).plan;
    expect([request, order.map(({ task }) => task)]).toEqual([request, tasks]);
  }
});

test('a request that fails while a slow poll is on its way stalls nothing, and costs no attempt', async () => {
  const p = await fleet({ one: {} }, { shared: true });
  p.agent('bot');
  // The first request after the run has begun is its first poll, the second is its job's, and the third is a poll again.
  const network = `cd '${p.folder}'
until_there() { until test -e "$1"; do sleep 0.05; done; }
if ! test -e begun || mkdir first; then :
elif mkdir second; then until_there third; exit 1
elif mkdir third; then until_there told
fi 2> /dev/null
exec git upload-pack "$@"`;
  writeFileSync(join(p.folder, 'network.sh'), network);
  p.repo.git('config', 'remote.origin.uploadpack', `sh '${p.folder}/network.sh'`);
  const streams = {
    onStart: () => p.open('begun'),
    onEvent: ({ text }) => text.endsWith('trying again') && p.open('told'),
  };
  const { landed } = await handoff.run(await p.repo.connect('person'), { agents: ['bot'], attempts: 1 }, streams);
  expect([landed, p.runs(), existsSync(join(p.folder, 'told'))]).toEqual([['one'], ['bot one'], true]);
});

test('work that only a person may approve is named with the reason, and a reviewer reads it once', async () => {
  const p = await fleet({ one: {} }, { settings: [REQUIRE, 'protect = one'] });
  p.agent('bot');
  p.agent('critic', "echo 'Verdict: approve'");
  const detail = expect.stringMatching(/^it waits for a person's approval: .*protected paths: one/);
  for (const _ of ['first run', 'second run'])
    expect(await p.run({ reviewers: ['critic'] })).toMatchObject({
      landed: [],
      needsHuman: ['one'],
      waiting: [{ why: 'review', detail }],
    });
  expect(p.runs()).toEqual(['bot one', 'critic one']);
});
