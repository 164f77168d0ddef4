// The client of the Agent Client Protocol, which a runner starts as: acp-client.mjs SETTINGS PROGRAM [ARGUMENT...]
// It reads the prompt from standard input, and prints the turn's events. The launcher that started it ends what it leaves.
import { readFileSync, writeFileSync } from 'node:fs';
import { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { ndJsonStream } from '@agentclientprotocol/sdk';
import spawn from 'cross-spawn';
import { takeTurn } from '../agents/runners/acp/client.js';
import type { ClientEvent } from '../agents/runners/acp/events.js';

const STDIN = 0;
const STDOUT = 1;
/** Together these are less than the time after which the launcher kills. */
const CANCEL_MS = 800;
const EXIT_MS = 800;

const [settingsPath = '', program = '', ...args] = process.argv.slice(2);
const emit = (event: ClientEvent): void => writeFileSync(STDOUT, `${JSON.stringify(event)}\n`);

const stop = new AbortController();
const stopped = new Promise((resolve) => stop.signal.addEventListener('abort', resolve));
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stop.abort());

// In a group of its own the agent does not get our group's signal, and so can be asked to cancel first.
const agent = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'], detached: process.platform !== 'win32' });
const input = agent.stdin as Writable;
const exited = new Promise((resolve) => agent.on('exit', resolve).on('error', resolve));
agent.on('error', ({ message }) => emit({ type: 'error', code: null, message: `it could not be started: ${message}` }));
input.on('error', () => {});

const stream = ndJsonStream(
  Writable.toWeb(input),
  Readable.toWeb(agent.stdout as Readable) as ReadableStream<Uint8Array>,
);
const turn = takeTurn(stream, {
  ...JSON.parse(readFileSync(settingsPath, 'utf8')),
  prompt: readFileSync(STDIN, 'utf8'),
  cwd: process.cwd(),
  env: process.env,
  signal: stop.signal,
  emit,
}).then(
  () => undefined,
  (error: Error) => error,
);
// A child of the agent may hold its output open after the agent has gone.
const cutShort = Promise.race([stopped, exited]).then(() => sleep(CANCEL_MS, new Error('it did not end its turn')));
const failure = await Promise.race([turn, cutShort]);

// Most agents save their session and exit when their input ends.
input.end();
await Promise.race([exited, sleep(EXIT_MS)]);
const isStillRunning = agent.exitCode === null && agent.signalCode === null && agent.pid !== undefined;
if (failure && isStillRunning && !stop.signal.aborted) emit({ type: 'error', code: null, message: failure.message });
agent.kill();
process.exit(failure ? (agent.exitCode ?? 1) : 0);
