// The longer scenarios, with two clones and with kills, are in test/faults/steering.test.ts.
import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { take } from '../../lib/dispatcher/claims.js';
import * as handoff from '../../lib/index.js';
import { readSnapshot } from '../../lib/ledger/snapshot.js';
import { readRunStatus, runStatusPath, saveRunStatus } from '../../lib/reporting/run-status.js';
import { runStatusText } from '../../lib/views/run-status-text.js';
import { fleet } from '../support/agents.js';
import { commitFiles, outcomeOf, project, REQUIRE } from '../support/landing.js';
import { eventually, isAlive } from '../support/processes.js';

/** Claims a new task as a run does, and commits work on it that has passed. */
async function dispatched(p, id) {
  await handoff.add(p.person, { id, title: `Do ${id}` });
  const { board } = await readSnapshot(p.person);
  p.desk.git('switch', '-q', '--no-track', '-c', id, 'main');
  await take(p.worker, board.task(board.uidNamed(id)), { branch: id, ttlMs: 600_000, operation: id, terms: {} });
  commitFiles(p.desk, { [id]: 'dollars' }, 'Price it');
  await handoff.captureRequired(p.worker, { task: id });
}

test('an agent is stopped with its work kept, goes on after reopen, and is told of an edit', async () => {
  const p = await fleet({ one: {} });
  p.agent('bot', 'case $N in 1) touch half; pause never;; 2) pause never;; *) echo euros > price;; esac');
  const ending = new AbortController();
  const running = p.run({ wait: true, attempts: 1 }, ending);
  const first = await p.paused('one');
  const slots = async () => (await handoff.status(p.person)).run.slots;
  await eventually(slots).toMatchObject([{ slot: 1, task: 'one', agent: 'bot', attempt: 1 }]);

  expect(await handoff.stop(p.person, { all: true, reason: 'Wait' })).toMatchObject({ stopped: ['one'] });
  await eventually(() => p.events).toContain('one: bot is stopped, and its work is kept');
  expect(isAlive(first)).toBe(false);
  const block = { reason: 'Stopped by person: Wait', human: false, stopped: true };
  expect(await handoff.status(p.person)).toMatchObject({ needsHuman: [], blocked: [{ id: 'one', block }] });

  await handoff.reopen(p.person, { task: 'one' });
  await eventually(() => p.prompt('one', 2)).toContain('Wait');
  expect(await handoff.edit(p.person, { task: 'one', title: 'Price in euros' })).toMatchObject({
    effect: 'reaches-agent',
  });
  await eventually(async () => (await p.task('one')).state).toBe('done');
  ending.abort();
  await running;
  expect(p.prompt('one', 3)).toContain(
    '"person", has edited the task.\nIts title was:\n  > Do one\nIt is now:\n  > Price in euros',
  );
  expect([p.files(), p.repo.git('log', '-1', '--format=%s', 'main')]).toEqual([['half', 'price'], 'Price in euros']);
  expect((await handoff.status(p.person)).run).toBeNull();
});

test("a run's work that has not seen a word is neither submitted nor finished", async () => {
  const p = await project([REQUIRE]);
  await dispatched(p, 'one');
  await handoff.note(p.person, { task: 'one', text: 'Use euros' });
  const before = p.repo.git('for-each-ref');
  for (const verb of [handoff.submit, handoff.done]) {
    const error = await verb(p.worker, { task: 'one' }).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: 'unseen-word', message: expect.stringContaining('> Use euros') });
  }
  const confined = { ...p.worker, isSandboxed: true };
  expect(await handoff.stop(confined, { all: true }).catch((thrown) => thrown)).toMatchObject({ code: 'not-served' });
  expect(p.repo.git('for-each-ref')).toBe(before);
});

test("a word that comes during a landing sends a run's work back, but not work by hand", async () => {
  const p = await project([REQUIRE]);
  await dispatched(p, 'one');
  await handoff.note({ ...p.worker, isAgent: true }, { task: 'one', text: 'Half done' });
  expect(await handoff.edit(p.person, { task: 'one', priority: 0 })).toMatchObject({ effect: null });
  await handoff.submit(p.worker, { task: 'one' });
  await p.start('two', { two: '' });
  expect(await handoff.note(p.person, { task: 'two', text: 'Mind the tax' })).toMatchObject({
    effect: 'shown-to-holder',
  });
  await p.submit('two');
  expect(p.worker.warnings.join()).toContain('> Mind the tax');

  // The check waits for the note, so that the note is certain to come between the lander's claim and its `done`.
  p.commitToMain({ 'check.sh': 'until test -e ~/noted; do sleep 0.05; done\n' });
  const meanwhile = async () => {
    await handoff.note(p.person, { task: 'one', text: 'Use euros' });
    writeFileSync(`${p.repo.env.HOME}/noted`, '');
  };
  expect([outcomeOf(await p.land({ meanwhile })), p.files()]).toEqual([['two', 'one: outdated'], ['two']]);
  expect(await handoff.note(p.person, { task: 'two', text: 'Late' })).toMatchObject({ effect: 'too-late' });
  expect(await handoff.stop(p.person, { tasks: ['two'] }).catch((thrown) => thrown)).toMatchObject({
    code: 'task-ended',
  });
  expect(await handoff.stop(p.person, { tasks: ['two', 'one'] })).toMatchObject({ stopped: ['one'] });
});

test('the status of a run that is gone counts for nothing', async () => {
  const { repository } = (await project()).person;
  saveRunStatus(repository, { pid: process.pid });
  expect(readRunStatus(repository)).toEqual({ pid: process.pid });
  const path = runStatusPath(repository);
  const saved = { command: 'a run that had this id', clone: repository.commonDir, status: { pid: process.pid } };
  for (const text of [JSON.stringify(saved), '{"clo', 'null']) {
    writeFileSync(path, text);
    expect(readRunStatus(repository)).toBeNull();
  }
});

test("status shows a run's slots, resting agents and spending", () => {
  const at = (seconds) => new Date(seconds * 1000).toISOString();
  const slot = { slot: 1, task: 'cart', agent: 'claude', attempt: 2, startedAt: at(60), activeAt: at(175) };
  const run = { pid: 7, startedAt: at(0), capacity: 3, landed: 4, costUsd: 1.5, maxCostUsd: 10, landing: null };
  const slots = [{ ...slot, activity: 'npm test' }];
  expect(runStatusText({ ...run, slots, resting: [{ agent: 'codex', until: null }] }, new Date(180_000), 100)).toBe(
    [
      'Running here for 3m, as process 7: 1 of 3 slots busy, 4 landed, $1.50 of $10.00 spent',
      '  1  cart  claude  attempt 2  for 2m  5s ago: npm test',
      '  codex cannot be used any more',
    ].join('\n'),
  );
});
