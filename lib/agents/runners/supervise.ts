// Runs an agent's process and follows its output. The output goes to files, so what it finished saying outlives any kill.
import { closeSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { HandoffError, refused } from '../../errors.js';
import { readFileIfPresent, savePrivateFile } from '../../files.js';
import { type Exit, type Launched, launch, type Program } from '../../launcher/launch.js';
import { LIMITS } from '../../limits.js';
import { every } from '../../ticker.js';

/** What a caller may ask of the supervision. */
export interface Controls extends Pick<Program, 'timeoutMs' | 'signal' | 'unattended' | 'confinement'> {
  /** Ends the agent when it has printed nothing for this long. Most print nothing while one of their commands runs. */
  silenceMs?: number;
  /** Except on Windows, the process leads a group of the same id. */
  onSpawn?: (pid: number) => void;
}

export interface Supervision extends Controls, Pick<Program, 'words' | 'cwd' | 'env' | 'input'> {
  /** Its standard input, unless there is an `input`. */
  prompt: string;
  folder: string;
  /** How often the output is read. */
  pollMs: number;
  /** Each is given its stream piece by piece. */
  streams: Record<Stream, (text: string) => void>;
  /** Called whenever the output has grown. An answer ends the process. */
  afterOutput(): 'overrun' | 'trouble' | undefined;
}

type StopReason = 'silence' | 'overflow' | 'overrun' | 'trouble';
type Stream = 'stdout' | 'stderr';

export type AgentExit = Omit<Exit<StopReason>, 'durationMs'>;

/** Undefined if the process was never started. */
export function readOutput(folder: string, name: Stream): string | undefined {
  return readFileIfPresent(join(folder, name))?.toString();
}

/** Replaces the files `prompt`, `stdout` and `stderr` in the folder. */
export async function supervise(request: Supervision): Promise<AgentExit> {
  const { folder, prompt, streams } = request;
  savePrivateFile(join(folder, 'prompt'), prompt, { durable: false });
  const stdout = openEmpty(join(folder, 'stdout'));
  const stderr = openEmpty(join(folder, 'stderr'));
  // Standard error is read first, so that a retry announced there is cleared by the answer that followed it.
  const tails = [follow(stderr, streams.stderr), follow(stdout, streams.stdout)];
  const readOn = (): number => tails.reduce((size, tail) => size + tail(), 0);
  try {
    // `environmentFor` has already taken out the secrets that this agent may not have.
    const program = { ...request, input: request.input ?? prompt, keepsSecrets: true };
    const agent = launch<StopReason>(program, { outputs: [stdout, stderr], endsLeftovers: true });
    const { exitStatus, signal, stopped } = await pollUntilExit(request, agent, readOn);
    return { exitStatus, signal, stopped: readOn() > LIMITS.report ? 'overflow' : stopped };
  } catch (error) {
    // The launcher blames the words that a person typed. A runner's come from the settings.
    if (!(error instanceof HandoffError && error.code === 'cannot-run')) throw error;
    throw refused('cannot-run', error.message, { cause: error.cause });
  } finally {
    closeSync(stdout);
    closeSync(stderr);
  }
}

function openEmpty(path: string): number {
  savePrivateFile(path, '', { durable: false });
  return openSync(path, 'a+');
}

const chunk = Buffer.allocUnsafe(64 * 1024);

/** Gives a function that passes on what the file has gained, up to the limit, and returns the bytes read so far. */
function follow(fd: number, onText: (text: string) => void): () => number {
  const decoder = new StringDecoder();
  let position = 0;
  return () => {
    while (position <= LIMITS.report) {
      const count = readSync(fd, chunk, 0, chunk.length, position);
      if (count === 0) break;
      position += count;
      onText(decoder.write(chunk.subarray(0, count)));
    }
    return position;
  };
}

/** If a caller's function throws, the agent is ended before the error is passed on. */
async function pollUntilExit(
  request: Supervision,
  agent: Launched<StopReason>,
  readOn: () => number,
): Promise<AgentExit> {
  const { silenceMs = Number.POSITIVE_INFINITY, pollMs } = request;
  let bytesSeen = 0;
  let heardAt = performance.now();
  const reasonToStop = (): StopReason | undefined => {
    const size = readOn();
    if (size > LIMITS.report) return 'overflow';
    if (size === bytesSeen) return performance.now() - heardAt > silenceMs ? 'silence' : undefined;
    bytesSeen = size;
    heardAt = performance.now();
    return request.afterOutput();
  };
  let stopPolling = (): void => {};
  const failed = new Promise<never>((_, reject) => {
    stopPolling = every(pollMs, () => {
      try {
        const reason = reasonToStop();
        // An agent that is over its bound gets no time in which to make one more request.
        if (reason) agent.stop(reason, reason === 'overrun' ? 'SIGKILL' : 'SIGTERM');
      } catch (error) {
        reject(error);
      }
    });
  });
  try {
    if (agent.child.pid !== undefined) request.onSpawn?.(agent.child.pid);
    return await Promise.race([agent.exited, failed]);
  } catch (error) {
    stopPolling();
    agent.stop('trouble');
    await agent.exited;
    throw error;
  } finally {
    stopPolling();
  }
}
