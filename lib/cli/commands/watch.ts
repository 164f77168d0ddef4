import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { EventName, TaskEvent } from '../../generated/types.js';
import { descendantsOf, killAll, signalTree } from '../../launcher/process-tree.js';
import { startWatchdog } from '../../launcher/watchdog.js';
import { MINUTE } from '../../limits.js';
import { EVENT_NAMES } from '../../model/events.js';
import { watch } from '../../reporting/watch.js';
import { eventText } from '../../views/event-view.js';
import { clockTime, printableJson } from '../../views/text.js';
import { defineCommand } from '../command.js';
import { choose, text, valued, wholeNumber } from '../flags.js';
import type { Invocation } from '../invocation.js';

export default defineCommand({
  group: 'Landing',
  summary: 'Follow questions, reviews and landings as they happen',
  description:
    'It follows this clone and the home remote until it is stopped, and goes on through an outage. With --json it prints one object a line. An event is printed once its --exec command has ended. After a minute that command is killed, with all that it started.',
  flags: {
    since: wholeNumber("Begin after the event with this sequence; 0 gives the store's whole past"),
    event: valued(`Only these, separated by commas: ${EVENT_NAMES.join(', ')}`, (names): EventName[] =>
      names.split(',').map((name) => choose(name, EVENT_NAMES)),
    ),
    exec: text('Run this shell command for each event, with the event as JSON on its standard input'),
  },
  reads: 'the ledger, here and at the home remote',
  writes: 'nothing',
  examples: [
    'git handoff watch',
    'git handoff watch --json --since 0',
    'git handoff watch --event question,stuck --exec ./notify',
  ],
  async run({ flags: { since, event: events, exec } }, invocation) {
    const { output } = invocation;
    const context = await invocation.connect();
    const stop = new AbortController();
    const signal = invocation.interruptions(stop, 300);
    const warn = (message: string): void => output.tell(`warning: ${message}`);
    await watch(
      { ...context, warn },
      { since, events },
      {
        signal,
        onStart: (sequence) => output.json || output.tell(`Watching, from sequence ${sequence}. Ctrl-C stops.`),
        async onEvent(event) {
          const failure = exec && (await execute(exec, event, invocation, signal));
          if (failure) warn(`the command ${failure}, for sequence ${event.sequence}`);
          const line = `${event.sequence}  ${clockTime(Date.parse(event.time))}  ${event.task}: ${eventText(event)}`;
          if (!output.line(output.json ? printableJson(event) : output.styled(line))) stop.abort();
        },
      },
    );
    // Each line was a whole reply.
    output.json = false;
    return { data: {}, text: '' };
  },
});

/** The shell gets only the user's own command. Says how it failed, if it did. */
export async function execute(
  command: string,
  event: TaskEvent,
  { env, cwd }: Pick<Invocation, 'env' | 'cwd'>,
  stop: AbortSignal,
): Promise<string | undefined> {
  const watchdog = startWatchdog();
  const child = spawn(command, {
    shell: true,
    cwd,
    env,
    stdio: ['pipe', 2, 2],
    detached: process.platform !== 'win32',
  });
  watchdog.watch(child);
  let isLate = false;
  const timer = setTimeout(() => {
    isLate = true;
    // Listed first, as a process in a group of its own cannot be traced once its parent has ended.
    const descendants = descendantsOf(child);
    signalTree(child, 'SIGKILL');
    killAll(descendants);
  }, MINUTE);
  // A detached command does not get the terminal's signals.
  const passOn = (): void => void (['SIGINT', 'SIGHUP'].includes(stop.reason) && signalTree(child, stop.reason));
  stop.addEventListener('abort', passOn);
  try {
    child.stdin?.on('error', () => {}).end(`${JSON.stringify(event)}\n`);
    const [status, signal] = await once(child, 'exit');
    if (isLate) return 'was killed after a minute';
    return status === 0 ? undefined : signal ? `was ended by ${signal}` : `exited ${status}`;
  } finally {
    clearTimeout(timer);
    stop.removeEventListener('abort', passOn);
    watchdog.dismiss();
  }
}
