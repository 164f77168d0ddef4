import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { fleet, WRITES_A_FILE } from '../support/agents.js';
import { eventually } from '../support/processes.js';
import { PROGRAM } from '../support/sandbox.js';

const attemptsOf = async (context, task) => (await handoff.show(context, { task })).attempts;

test("a task's cap holds over runs and machines, an answer lets it go on, and the last attempt is escalated", async () => {
  const p = await fleet({ one: {}, two: { after: ['one'] } }, { shared: true });
  const failing = `touch red "try$N"; echo 'Cost: $2' >&2`;
  p.agent('bot', failing);
  p.agent('bot', failing, p.b);
  p.agent('ace', `rm red; echo 'Cost: $1' >&2`, p.b);
  const request = { maxTaskCostUsd: 3, attempts: 2, tasks: ['one'] };
  await p.run({ ...request, attempts: 5, maxCostUsd: 2 });
  const asked = await p.run({ ...request, attempts: 5 }, { clone: p.b });
  expect([p.runs().length, asked.needsHuman], p.events.join('\n')).toEqual([2, ['one']]);
  expect(await p.b.ok('summary')).toMatchObject({
    needsHuman: [{ why: 'stuck', detail: expect.stringContaining('$4.00'), commands: ['git handoff answer one TEXT'] }],
    stuck: [{ id: 'two', detail: 'it waits for one' }],
    costUsd: 4,
  });

  const there = await p.b.connect('person');
  await handoff.answer(there, { task: 'one', text: 'Go on' });
  const run = (escalate) => p.run({ ...request, escalate }, { clone: p.b });
  await p.b.rejects('no-runner', () => run('nobody'));
  expect((await run('ace')).landed, p.events.join('\n')).toEqual(['one']);
  expect(p.files()).toEqual(['try1', 'try2', 'try3']);
  const attempts = await attemptsOf(there, 'one');
  expect(attempts.map(({ agent, outcome }) => `${agent} ${outcome}`)).toEqual([
    'bot failed',
    'bot failed',
    'bot failed',
    'ace landed',
  ]);
  expect(attempts.map(({ evidence }) => evidence !== null)).toEqual([true, true, true, false]);
  expect((await handoff.show(there, { task: 'one' })).task.costUsd).toBe(7);
});

test('a cost that is reported after the run was killed is recorded once by the next', async () => {
  const p = await fleet({ one: {} });
  p.agent(
    'bot',
    `report() { echo 'Cost: $2' >&2; echo yes > "$S/said"; exit 1; }
if test $N = 1; then trap report TERM; pause never; else ${WRITES_A_FILE}; echo 'Cost: $1' >&2; fi`,
  );
  const dispatcher = spawn(process.execPath, [PROGRAM, 'run', '--agent', 'bot'], {
    cwd: p.repo.path,
    env: p.repo.env,
    stdio: 'ignore',
  });
  await p.paused('one');
  dispatcher.kill('SIGKILL');
  await once(dispatcher, 'exit');
  // The watchdog now ends the agent, which reports as it goes.
  await eventually(() => p.read('said')).toBe('yes\n');
  expect((await p.run()).report.costUsd).toBe(1);
  await p.run();
  expect(await attemptsOf(p.person, 'one')).toMatchObject([
    { ending: 'lost', costUsd: 2 },
    { outcome: 'landed', costUsd: 1 },
  ]);
});

test('a lost claim keeps its cost, and an agent that spends its grant loses no attempt', async () => {
  const p = await fleet({ one: {}, two: {} });
  p.agent(
    'bot',
    `if test $T = one; then echo 'Cost: $1' >&2; pause never; fi; touch half; echo "Cost: \\$$GIT_HANDOFF_BUDGET_USD" >&2; exit 1`,
  );
  const running = p.run({ maxCostUsd: 5, attempts: 1 });
  await p.paused('one');
  await handoff.claim(p.person, { task: 'one', takeover: true, reason: 'Mine' });
  expect(await running).toMatchObject({ needsHuman: [], stopped: { code: 'max-cost' }, report: { costUsd: 5 } });
  expect(await attemptsOf(p.person, 'one')).toMatchObject([{ ending: 'stopped', costUsd: 1 }]);
  expect(await attemptsOf(p.person, 'two')).toMatchObject([
    { outcome: 'out-of-budget', costUsd: 4, commit: expect.any(String) },
  ]);
});

test("a task's parts and its reviews share its cap", async () => {
  const p = await fleet({ one: {}, two: {} });
  const spendAll = 'echo "Cost: \\$$GIT_HANDOFF_BUDGET_USD" >&2';
  p.agent(
    'bot',
    `if test $T = one; then for part in a b; do git handoff add $part --id $part --parent one; done; echo 'Cost: $1' >&2
    elif test $T = two; then touch two; echo 'Cost: $2' >&2; else touch $T; ${spendAll}; fi`,
  );
  p.agent('critic', `${spendAll}; echo Unsure`);
  await p.run({ tasks: ['one'], agents: ['bot:2'], maxTaskCostUsd: 3 });
  expect(await p.task('one')).toMatchObject({ costUsd: 3, block: { reason: expect.stringContaining('$3.00') } });

  const { report } = await p.run({ tasks: ['two'], reviewers: ['critic'], maxTaskCostUsd: 3 });
  expect((await p.task('two')).costUsd).toBe(3);
  expect(report.needsHuman).toMatchObject([
    { id: 'two', detail: expect.stringMatching(/no clear verdict.*--max-task-cost/) },
  ]);
  expect((await handoff.review(p.person, { task: 'two' })).advice).toMatchObject([{ agent: 'critic' }]);
});
