// The logs behind `tail`. No test here starts a process.
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findAgent } from '../../lib/agents/registry.js';
import { ownProgram } from '../../lib/agents/runners/own-program.js';
import { startReading } from '../../lib/agents/runners/transcript.js';
import { logsToRemove, pruneLogs } from '../../lib/ledger/logs/prune.js';
import { LOG_START, latestWords, listLogs, readLog, readLogFrom } from '../../lib/ledger/logs/read.js';
import { LogWriter } from '../../lib/ledger/logs/writer.js';
import { isAtRest } from '../../lib/reporting/tail/rest.js';
import { SecretVariables } from '../../lib/workspace/secret-variables.js';
import { noise } from '../support/privacy.js';
import { PROJECT, sandbox } from '../support/sandbox.js';

const SECRET = noise(24);
const secrets = new SecretVariables({ SERVICE_TOKEN: SECRET });
const MiB = 1024 * 1024;
const DAY = 86_400_000;

function open({ clone = { commonDir: sandbox().folder('git').path }, task = 'one', agent = 'bot' } = {}) {
  const subject = { task, kind: agent ? 'worker' : 'check', agent, attempt: 1, command: null };
  const log = new LogWriter(clone, subject, (text) => secrets.mask(text));
  const closeAndRead = () => {
    log.close('it finished');
    return readLog(clone, task, log.id);
  };
  return { clone, log, closeAndRead };
}

function withFakeTimers() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
}

test.each([
  ['colours and moves of the cursor go', ['\x1b[31mred\x1b[0m\x1b[2A\x1b]0;title\x07!'], 'red!'],
  ['a progress bar leaves its last state', ['10%\r', '50%\r100%\r\n'], '100%'],
  ['other controls are spelt out', ['a\bb\x85c\u202ed\x1b'], 'a\\x08b\\x85c\\u202ed\\x1b'],
  [
    'a secret in two pieces is masked',
    [`key ${SECRET.slice(0, 9)}`, `${SECRET.slice(9)} here\n`],
    'key $SERVICE_TOKEN here',
  ],
  ['a secret with a colour in it is masked', [`${SECRET.slice(0, 9)}\x1b[1m${SECRET.slice(9)}`], '$SERVICE_TOKEN'],
  ['no cut leaves the start of a secret', [`${'x'.repeat(3990)}${SECRET}`], `${'x'.repeat(3990)}$SERVICE_T…`],
])('%s', (_, pieces, expected) => {
  withFakeTimers();
  const { log, closeAndRead } = open();
  for (const piece of pieces) {
    log.append(piece);
    vi.runAllTimers();
  }
  closeAndRead();
  expect(readFileSync(join(log.folder, 'text.1'), 'utf8')).toBe(`${expected}\n`);
});

test.each(readdirSync(join(PROJECT, 'fixtures', 'runners')))('what %s really printed is readable', async (agent) => {
  const { log, closeAndRead } = open();
  const reading = startReading(await findAgent(agent).runner(), null, log);
  reading.stdout(readFileSync(join(PROJECT, 'fixtures', 'runners', agent, 'tools.jsonl'), 'utf8'));
  const text = closeAndRead();
  expect(text).toMatch(
    /^→ \w+: .*a\.txt\n.*→ \w+: .*seq 1 20.*│ 1\n.*… \d+ more lines\n.*│ 20\n.*→ \w+: .*ls missing.*No such file.*\nAll done\.\nIt has two lines\.$/s,
  );
  expect(text).not.toContain('{"');
});

test("Cursor's documented events are readable", async () => {
  const { log, closeAndRead } = open();
  const shellToolCall = { args: { command: 'ls' }, result: { success: { stdout: 'a.txt\n' } } };
  const events = [
    ...['started', 'completed'].map((subtype) => ({ type: 'tool_call', subtype, tool_call: { shellToolCall } })),
    { type: 'assistant', message: { content: [{ text: 'One file.' }] } },
  ];
  const reading = startReading(await findAgent('cursor').runner(), null, log);
  for (const event of events) reading.stdout(`${JSON.stringify(event)}\n`);
  expect(closeAndRead()).toBe('→ shell: ls\n  │ a.txt\nOne file.');
});

test('a flood stays within bounds in memory and on disk, and a reader keeps its place', () => {
  withFakeTimers();
  const { clone, log } = open();
  const reading = startReading(ownProgram, null, log);
  let position = LOG_START;
  for (let round = 0; round < 40; round++) {
    for (let burst = 0; burst < 3; burst++) reading.stdout(`${'word '.repeat(200)}\n`.repeat(50));
    reading.stdout(`round ${round}\n`);
    vi.runAllTimers();
    const news = readLogFrom(clone, 'one', log.id, position);
    expect(news.text.match(/round \d+|left out/g)).toEqual(['left out', `round ${round}`]);
    position = news.position;
  }
  expect(reading.transcript.message.length).toBeLessThan(0.6 * MiB);
  expect(latestWords(clone, 'one').line).toBe('round 39');
  writeFileSync(join(log.folder, 'stdout'), Buffer.alloc(5 * MiB));
  log.close('it finished');
  const bytes = readdirSync(log.folder).reduce((sum, name) => sum + statSync(join(log.folder, name)).size, 0);
  expect(bytes).toBeLessThan(2.3 * MiB);
  expect(latestWords(clone, 'one')).toBeNull();
});

test('pruning keeps what is new or running, and the files that were kept from a worktree', () => {
  const { clone, log: running } = open();
  const kept = join(running.folder, '..', 'ignored-abc');
  mkdirSync(kept);
  const old = open({ clone }).log;
  old.close('it finished');
  for (let count = 0; count < 25; count++) open({ clone, agent: null }).log.close('it finished');
  for (const folder of [kept, old.folder, running.folder]) utimesSync(folder, 0, 0);
  pruneLogs(clone);
  expect(listLogs(clone, 'one').length).toBe(21);
  expect([kept, old.folder, running.folder].map(existsSync)).toEqual([true, false, true]);

  const logs = ['1', '2', '3'].map((id) => ({ id, bytes: 100 * MiB, changedAt: 0, isRunning: false }));
  expect(logsToRemove(logs, DAY)).toEqual([logs[0]]);
});

test('tasks whose names share a folder keep their logs apart', () => {
  const { clone, log } = open({ task: 'a.b' });
  open({ clone, task: 'a-b' });
  expect(listLogs(clone, 'a.b').map(({ id }) => id)).toEqual([log.id]);
});

test.each([
  ['it has landed', { state: 'done', stage: 'landed', isRunHere: true }, true],
  ['its agent is still saying why it is blocked', { state: 'blocked', hasOpenLog: true }, false],
  ['a run holds it', { state: 'claimed', isHeldUnattended: true }, false],
  ['a person holds it', { state: 'claimed', isRunHere: true }, true],
  ['it waits for a slot', { isRunHere: true }, false],
  ['no run will take it', {}, true],
  ["it waits for the run's reviewer", { stage: 'review', expectsReviewer: true, isRunHere: true }, false],
  ['it waits for a person', { stage: 'review', isRunHere: true }, true],
  ["another machine's run may go on", { stage: 'queued', wasRunElsewhere: true }, false],
  ['that run has long been silent', { stage: 'queued', wasRunElsewhere: true, quietMs: 60_000 }, true],
])('whether following ends when %s', (_, standing, expected) => {
  expect(isAtRest({ state: 'waiting', stage: null, quietMs: 5000, ...standing })).toBe(expected);
});
