// How each runner reads its agent. The fixtures are what the real programs printed in test/real-agents/runners.test.ts:
// the events, and a last line that says how the process ended.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { findAgent } from '../../lib/agents/registry.js';
import { conclude } from '../../lib/agents/runners/conclude.js';
import { overrunOf, startReading } from '../../lib/agents/runners/transcript.js';
import { resetTimeIn, troubleIn } from '../../lib/agents/runners/trouble.js';
import { PROJECT } from '../support/sandbox.js';

const FIXTURES = join(PROJECT, 'fixtures', 'runners');
const RECORDED = readdirSync(FIXTURES);
const HOUR = 3_600_000;

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

function fixture(agent, outcome) {
  const events = readFileSync(join(FIXTURES, agent, `${outcome}.jsonl`), 'utf8')
    .trimEnd()
    .split('\n');
  const ending = JSON.parse(events.pop());
  vi.stubEnv('TZ', 'UTC');
  vi.setSystemTime(ending.at);
  return { events, ...ending };
}

/** The output arrives in small pieces, with CRLF, as a pipe or Windows might give it. */
async function read(agent, { events, stderr = '', exitStatus = 0, stopped = null }) {
  const driver = await findAgent(agent).runner();
  const reading = startReading(driver);
  reading.stderr(`${stderr}\n`);
  for (const piece of `${events.join('\r\n')}\r\n`.match(/.{1,50}/gs)) reading.stdout(piece);
  const { transcript } = reading;
  const ending = { exitStatus, stopped, signal: null };
  return { ...transcript, driver, ...conclude(driver, { continues: true }, transcript, ending, stderr) };
}

const OUTCOMES = ['finished', 'usage-limit', 'outage', 'not-logged-in', 'failed', 'lost-session'];

test.each(RECORDED.flatMap((agent) => OUTCOMES.map((outcome) => [agent, outcome])))(
  '%s: %s',
  async (agent, outcome) => {
    expect((await read(agent, fixture(agent, outcome))).outcome).toBe(outcome);
  },
);

test.each(RECORDED)('%s gives its reply, session and last tool', async (agent) => {
  const run = await read(agent, fixture(agent, 'finished'));
  expect(run).toMatchObject({ text: 'All done.', session: expect.any(String), toolCalls: 1, tool: expect.any(String) });
  // Copilot leaves its usage in a file.
  if (agent !== 'copilot') expect(run.usage).toMatchObject({ inputTokens: 2, outputTokens: 2 });
  expect(run.usage?.costUsd > 0).toBe(['claude', 'opencode'].includes(agent));
  expect(overrunOf(run.driver, run, 2)).toBeUndefined();
  expect(overrunOf(run.driver, run, 1) === undefined).toBe(run.driver.bound.exact);
});

test.each(['claude', 'codex', 'gemini', 'opencode'])('%s says when its limit resets', async (agent) => {
  const { resetsAt } = await read(agent, fixture(agent, 'usage-limit'));
  expect(Math.abs(resetsAt - Date.now() - HOUR)).toBeLessThan(HOUR / 20);
});

test.each(RECORDED)('%s has not finished if it exits 0 half-way, whatever the model says of limits', async (agent) => {
  const { events } = fixture(agent, 'finished');
  const untilReply = events.slice(0, events.findIndex((line) => line.includes('All done.')) + 1);
  const misleading = untilReply.map((line) => line.replace('All done.', 'Error: HTTP 429, usage limit'));
  expect((await read(agent, { events: misleading })).outcome).toBe('failed');
});

test('Copilot has not finished after an abort, though its result says 0', async () => {
  const { events } = fixture('copilot', 'finished');
  expect((await read('copilot', { events: events.toSpliced(-1, 0, '{"type":"abort"}') })).outcome).toBe('failed');
});

test('a retry that the model then answered is not blamed for a later timeout', async () => {
  const events = [...fixture('claude', 'outage').events, fixture('claude', 'finished').events[0]];
  expect((await read('claude', { events, stopped: 'timeout' })).outcome).toBe('killed');
});

test('a warning on standard error does not turn a crash into an outage', async () => {
  const stderr = "MCP server 'db': connect ECONNREFUSED\nsegmentation fault";
  const events = fixture('codex', 'finished').events.slice(0, -1);
  expect((await read('codex', { events, stderr, exitStatus: 1 })).outcome).toBe('failed');
});

// Cursor could not be run, so these follow its documentation.
test.each([
  [0, '', { outcome: 'finished', text: 'Fixed.', session: 's', tool: 'shell: ls' }],
  [1, "Error: You've hit your usage limit", { outcome: 'usage-limit' }],
  [1, "Error: Authentication required. Please run 'agent login' first.", { outcome: 'not-logged-in' }],
  [1, 'Error: Cannot use this model', { outcome: 'failed' }],
])('cursor exiting %i with %j', async (exitStatus, stderr, expected) => {
  const events = [
    { type: 'system', subtype: 'init', session_id: 's' },
    { type: 'tool_call', subtype: 'started', tool_call: { shellToolCall: { args: { command: 'ls' } } } },
    { type: 'assistant', message: { content: [{ type: 'text', text: 'Fixed.' }] } },
    ...(exitStatus === 0 ? [{ type: 'result', subtype: 'success', is_error: false, result: 'Looking.Fixed.' }] : []),
  ].map((event) => JSON.stringify(event));
  expect(await read('cursor', { events, stderr, exitStatus })).toMatchObject(expected);
});

test.each([
  ['Credit balance is too low', 'usage-limit'],
  ['Not logged in · Please run /login', 'not-logged-in'],
  ['Error: No authentication information found.', 'not-logged-in'],
  ['API Error: 529 Overloaded', 'outage'],
  ['exceeded retry limit, last status: 503', 'outage'],
  ['prompt is too long: 429000 tokens exceed the context limit', undefined],
  ['at main (cli.js:500:12)', undefined],
])('%j is %s', (message, kind) => {
  expect(troubleIn(message)?.kind).toBe(kind);
});

test.each([
  ['Your quota will reset after 2h3m4s.', new Date(2031, 0, 1, 14, 3, 4)],
  ['Try again in 2 days, 3 hours and 1 minute.', new Date(2031, 0, 3, 15, 1)],
  ['Retrying after 1500ms...', new Date(2031, 0, 1, 12, 0, 1, 500)],
  ['or try again at 3:04 PM.', new Date(2031, 0, 1, 15, 5)],
  ['or try again at Jan 22nd, 2031 12:30 AM.', new Date(2031, 0, 22, 0, 31)],
  ['when your monthly cycle ends on 1/17/2031.', new Date(2031, 0, 17)],
  ['resets at 2031-02-03T04:05:06Z', new Date('2031-02-03T04:05:06Z')],
  ['resets at 2030-02-03T04:05:06Z', null],
  ['try again in 99999999999999999999 days', null],
  ['Please try again later.', null],
])('the reset time in %j', (message, expected) => {
  expect(resetTimeIn(message, new Date(2031, 0, 1, 12))).toEqual(expected);
});
