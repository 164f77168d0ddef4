import { expect, test } from 'vitest';
import { commands } from '../../../lib/generated/commands.js';
import { commandOf } from './attempt.js';
import { GOALS } from './scenarios/goals.js';
import { LOCAL, SHARED } from './scenarios/index.js';
import { LANDINGS } from './scenarios/landings.js';

async function commandsThat(writes) {
  const names = [];
  for (const [name, load] of commands) if (writes((await load()).default.writes)) names.push(name);
  return names;
}

async function missingFrom(scenarios, names) {
  const swept = (await Promise.all(scenarios.map(commandOf))).map(({ name }) => name);
  return names.filter((name) => !swept.includes(name));
}

test('every command that writes has a scenario', async () => {
  const writers = await commandsThat((writes) => writes !== 'nothing');
  expect(writers).toContain('claim');
  expect(await missingFrom([...LOCAL, ...SHARED, ...LANDINGS, ...GOALS], writers)).toEqual([]);
});

test('every command that writes to the home remote has a scenario in a shared store', async () => {
  const writers = await commandsThat((writes) => /home remote|as sync does/.test(writes));
  expect(writers).toContain('claim');
  expect(await missingFrom([...SHARED, ...LANDINGS.filter(({ shared }) => shared)], writers)).toEqual([]);
});
