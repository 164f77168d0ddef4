// A message reaches every kind of runner. Each program is a script that prints what the real one was recorded to print.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runnerFor } from '../../lib/agents/runners/choose.js';
import { startAgent } from '../../lib/agents/runners/session.js';
import { isAlive } from '../support/processes.js';
import { PROJECT, sandbox } from '../support/sandbox.js';

const CURSOR = `{"type":"system","subtype":"init","session_id":"chat-1"}
{"type":"assistant","message":{"content":[{"type":"text","text":"All done."}]},"session_id":"chat-1"}
{"type":"result","subtype":"success","is_error":false,"result":"All done.","session_id":"chat-1"}
`;
const recorded = (type) => readFileSync(join(PROJECT, 'fixtures/runners', type, 'finished.jsonl'), 'utf8');

/** The last line of a recording is about the run, and is no event. */
const eventsOf = (type) => (type === 'cursor' ? CURSOR : recorded(type).replace(/.*\n$/, ''));

/** `turns` holds a script for each process in turn. The process leaves its words and its prompt in files. */
async function sessionOf(type, turns, request = {}) {
  const repo = sandbox().repo();
  if (type) repo.git('config', 'handoff.runner.own.type', type);
  repo.git('config', 'handoff.runner.own.command', 'sh agent.sh');
  repo.write('agent.sh', 'echo >> count; n=$(grep -c "" count); echo "$*" > words-$n; cat > prompt-$n; . ./turn-$n');
  for (const [index, script] of turns.entries()) repo.write(`turn-${index + 1}`, script);
  if (type) repo.write('events', eventsOf(type));
  const context = await repo.connect();
  const session = startAgent(context, runnerFor(context.repository, 'own'), {
    cwd: repo.path,
    prompt: 'Build it.',
    ...request,
  });
  return { repo, session };
}

test.each(['claude', 'codex', 'pi', 'gemini', 'opencode', 'copilot', 'cursor'])(
  '%s is stopped, and its conversation goes on with the message alone',
  async (type) => {
    const { repo, session } = await sessionOf(type, ["sed '$d' events; exec sleep 600", 'cat events']);
    const pids = [];
    const delivered = [];
    session.on('started', (pid) => pids.push(pid)).on('delivered', (messages) => delivered.push(messages));
    const [activity] = await once(session, 'activity');
    expect([session.send('Use euros.'), session.send('And cents.')]).toEqual([true, true]);
    expect(await session.result).toMatchObject({ outcome: 'finished', text: 'All done.', undelivered: [] });
    expect(repo.read('words-2')).toContain(activity.session);
    expect(repo.read('prompt-2')).toBe('Use euros.\n\nAnd cents.');
    expect(delivered).toEqual([['Use euros.', 'And cents.']]);
    expect(pids.map(isAlive)).toEqual([false, false]);
    expect(session.send('Too late.')).toBe(false);
  },
);

test('your own program, which has no conversation, is told everything again', async () => {
  const { repo, session } = await sessionOf(null, ['echo Working; exec sleep 600', 'echo Done']);
  await once(session, 'activity');
  session.send('Use euros.');
  expect(await session.result).toMatchObject({ outcome: 'finished', text: 'Done\n' });
  expect(repo.read('prompt-2')).toBe('Build it.\n\nUse euros.');
});

test('a conversation that was stopped before it was saved starts afresh', async () => {
  const lost = 'echo "Error: no rollout found for thread id 1" >&2; exit 1';
  const { repo, session } = await sessionOf('codex', [
    'grep thread.started events; exec sleep 600',
    lost,
    'cat events',
  ]);
  await once(session, 'activity');
  session.send('Use euros.');
  expect(await session.result).toMatchObject({ outcome: 'finished' });
  expect([2, 3].map((turn) => repo.read(`words-${turn}`).includes('resume'))).toEqual([true, false]);
  expect([2, 3].map((turn) => repo.read(`prompt-${turn}`))).toEqual(Array(2).fill('Build it.\n\nUse euros.'));
});

test('a cancelled session starts no further turn, and gives back what it did not deliver', async () => {
  const { repo, session } = await sessionOf(null, ['echo Working; exec sleep 600']);
  await once(session, 'activity');
  session.send('Use euros.');
  session.cancel();
  expect(await session.result).toMatchObject({ outcome: 'killed', undelivered: ['Use euros.'] });
  expect(repo.read('count')).toBe('\n');
});

test('a session with a bound on its requests takes no message', async () => {
  const { session } = await sessionOf(null, ['echo Done'], { maxRequests: 1 });
  expect(session.send('Use euros.')).toBe(false);
  expect(await session.result).toMatchObject({ outcome: 'finished', undelivered: [] });
});
