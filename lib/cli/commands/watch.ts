import type { EventName, TaskEvent } from '../../generated/types.js';
import { launch } from '../../launcher/launch.js';
import { MINUTE } from '../../limits.js';
import { EVENT_NAMES } from '../../model/events.js';
import { watch } from '../../reporting/watch.js';
import { eventText } from '../../views/event-view.js';
import { clockTime, printableJson } from '../../views/text.js';
import { defineCommand } from '../command.js';
import { choose, text, valued, wholeNumber } from '../flags.js';
import type { Invocation } from '../invocation.js';

const STDERR = 2;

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
    // Every event was printed as its own JSON line, so no closing reply follows.
    output.json = false;
    return { data: {}, text: '' };
  },
});

/** Runs the user's command, and says how it failed, if it did. The event is only its input, so no shell reads stored text. */
export async function execute(
  command: string,
  event: TaskEvent,
  { env, cwd }: Pick<Invocation, 'env' | 'cwd'>,
  stop: AbortSignal,
): Promise<string | undefined> {
  const program = { words: [command], cwd, env, input: `${JSON.stringify(event)}\n`, timeoutMs: MINUTE };
  const running = launch<'interrupted'>(program, { outputs: [STDERR, STDERR], inShell: true });
  // The command is out of the terminal's reach, so the terminal's signals are passed on. After any other, it may finish.
  const passOn = (): void => {
    if (['SIGINT', 'SIGHUP'].includes(stop.reason)) running.stop('interrupted', stop.reason);
  };
  stop.addEventListener('abort', passOn);
  const { exitStatus, signal, stopped } = await running.exited.finally(() => stop.removeEventListener('abort', passOn));
  if (stopped === 'timeout') return 'was killed after a minute';
  if (signal) return `was ended by ${signal}`;
  return exitStatus === 0 ? undefined : `exited ${exitStatus}`;
}
