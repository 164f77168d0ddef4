// Steering and reporting that reach beyond one task: to its parts, and to what its agent proposes.
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { fleet } from '../support/agents.js';
import { eventually, isAlive } from '../support/processes.js';
import { PROGRAM } from '../support/sandbox.js';

test("a note from another clone on a part's parent is in what lands", async () => {
  const p = await fleet({ big: {}, one: { parent: 'big' } }, { shared: true });
  p.agent('bot', 'if grep -q euros "$S/$T.$N.prompt"; then touch euros; else pause go; touch dollars; fi');
  const there = await p.b.connect('lead');
  await handoff.sync(there);
  const running = p.run({ tasks: ['one'], attempts: 1 });
  await p.paused('one');
  expect(await handoff.note(there, { task: 'big', text: 'Use euros' })).toMatchObject({ effect: 'reaches-parts' });
  p.open('go');
  expect((await running).landed, p.events.join('\n')).toEqual(['one']);
  expect(p.files()).toContain('euros');
});

test('a stop of the parent ends the agent of a part, and reopening it goes on with that part alone', async () => {
  const p = await fleet({ big: {}, one: { parent: 'big' }, two: { parent: 'big' } });
  p.agent('bot', 'case $N in 1) touch half; pause never;; 2) pause never;; *) touch whole;; esac');
  await handoff.stop(p.person, { tasks: ['two'] });
  const running = p.run({ attempts: 1 });
  await p.paused('one');
  await handoff.note(p.person, { task: 'big', text: 'Use euros' });
  await eventually(() => p.prompt('one', 2)).toContain("to 'big', of which your task is a part:\n  > Use euros");
  const agent = await p.paused('one');
  expect(await handoff.stop(p.person, { tasks: ['big'] })).toMatchObject({ stopped: ['big', 'one'], parts: ['one'] });
  expect([(await running).landed, isAlive(agent)]).toEqual([[], false]);
  expect((await p.repo.ok('summary')).needsHuman).toMatchObject([{ commands: ['git handoff reopen big'] }]);

  await handoff.reopen(p.person, { task: 'big' });
  expect((await p.run({ attempts: 1 })).landed, p.events.join('\n')).toEqual(['one']);
  expect([p.files(), (await p.task('two')).state]).toEqual([['half', 'whole'], 'blocked']);
});

test('a run of one task reports what its agent has proposed', async () => {
  const p = await fleet({ one: {} });
  p.agent('bot', `touch one; '${process.execPath}' '${PROGRAM}' add 'Mend the leak' --id leak`);
  expect(await p.run({ tasks: ['one'] })).toMatchObject({ report: { needsHuman: [{ id: 'leak', why: 'proposed' }] } });
});
