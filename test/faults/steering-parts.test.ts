// A person's word or stop on a task, while a run works on its parts.
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { fleet } from '../support/agents.js';
import { eventually, isAlive } from '../support/processes.js';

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

  await handoff.reopen(p.person, { task: 'big' });
  expect((await p.run({ attempts: 1 })).landed, p.events.join('\n')).toEqual(['one']);
  expect([p.files(), (await p.task('two')).state]).toEqual([['half', 'whole'], 'blocked']);
});
