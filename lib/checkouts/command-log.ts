// Lets `tail` show a set-up or a check while it runs.
import { StringDecoder } from 'node:string_decoder';
import { ignoring } from '../files.js';
import type { CommandLine } from '../generated/types.js';
import type { RunResult } from '../launcher/run-command.js';
import type { Context } from '../ledger/context.js';
import { LogWriter } from '../ledger/logs/writer.js';
import { commandText } from '../model/command-line.js';
import { SecretVariables } from '../workspace/secret-variables.js';

export interface CommandLogging {
  /** The names of the tasks that the command is run for. Each gets a log of it. */
  tasks: string[];
  kind: 'set-up' | 'check';
  /** What it is run on, such as the target with some tasks' work. */
  on?: string;
}

export async function withCommandLog(
  { repository }: Context,
  command: CommandLine,
  logging: CommandLogging | undefined,
  run: (onOutput?: (chunk: Buffer) => void) => Promise<RunResult>,
): Promise<RunResult> {
  if (!logging) return run();
  const { tasks, kind, on } = logging;
  const secrets = new SecretVariables(repository.git.env);
  const mask = (text: string): string => secrets.mask(text);
  const subject = {
    kind,
    agent: null,
    attempt: null,
    command: mask(`${commandText(command)}${on ? `, on ${on}` : ''}`),
  };
  const logs = tasks.flatMap((task) => ignoring([], () => new LogWriter(repository, { ...subject, task }, mask)) ?? []);
  const decoder = new StringDecoder();
  let ending = 'it was cut short';
  try {
    const result = await run((chunk) => {
      const text = decoder.write(chunk);
      for (const log of logs) log.append(text);
    });
    ending = endingOf(result);
    return result;
  } finally {
    for (const log of logs) log.close(ending);
  }
}

function endingOf({ interruption, signal, exitStatus }: RunResult): string {
  if (interruption) return interruption === 'timeout' ? 'it ran out of time' : 'it was cut short';
  return signal ? `${signal} ended it` : `it exited with status ${exitStatus}`;
}
