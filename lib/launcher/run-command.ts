// Runs a command to its end, passing its output on as it comes and keeping the exact bytes.
import { closeSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import type { CommandRun } from '../generated/types.js';
import { LIMITS } from '../limits.js';
import { type Launched, launch, type Program } from './launch.js';
import { openPipe } from './pipes.js';

export interface RunRequest extends Program {
  /** If it throws, as on a full disk, the command is stopped and the run is incomplete. */
  onOutput?: (chunk: Buffer) => void;
}

export type RunResult = Pick<CommandRun, 'exitStatus' | 'signal' | 'interruption' | 'durationMs'> & { output: Buffer };

type OutputFault = 'overflow' | 'incomplete';

/** A server that the command left running may hold the pipe open for good, so the rest is read only for this long. */
const DRAIN_MS = 1000;
/** So much of the end of a failed command's output is searched for what a sandbox denied. */
const EXPLAINED_BYTES = 64 * 1024;

/** `output` holds standard output and standard error together. Throws `cannot-run` if the program could not be started. */
export async function runCommand(request: RunRequest): Promise<RunResult> {
  const { command, streams } = start(request);
  const chunks: Buffer[] = [];
  let size = 0;
  let fault: OutputFault | undefined;
  const giveUp = (why: OutputFault): void => {
    fault ??= why;
    command.stop(why);
  };
  const keep = (chunk: Buffer): void => {
    const kept = chunk.subarray(0, LIMITS.report - size);
    size += kept.length;
    if (kept.length < chunk.length) giveUp('overflow');
    if (kept.length === 0) return;
    chunks.push(kept);
    try {
      request.onOutput?.(kept);
    } catch {
      giveUp('incomplete');
    }
  };
  const closed = streams.map((stream) => {
    stream.on('data', keep).on('error', () => giveUp('incomplete'));
    return new Promise((resolve) => stream.on('close', resolve));
  });
  let drainTimer: NodeJS.Timeout | undefined;
  try {
    const { stopped, ...exit } = await command.exited;
    const drained = new Promise((resolve) => {
      // The immediate lets the event loop read once more, however long a slow reader of our own output held it up.
      drainTimer = setTimeout(() => setImmediate(resolve), DRAIN_MS);
    });
    await Promise.race([Promise.all(closed), drained]);
    if (fault && !stopped) await command.endLeftovers();
    if (request.confinement && exit.exitStatus !== 0 && !stopped) {
      const advice = request.confinement.explain(Buffer.concat(chunks).subarray(-EXPLAINED_BYTES).toString());
      if (advice.length > 0) keep(Buffer.from(`\n${advice.join('\n')}\n`));
    }
    return { ...exit, interruption: stopped ?? fault ?? null, output: Buffer.concat(chunks) };
  } finally {
    clearTimeout(drainTimer);
    for (const stream of streams) stream.destroy();
  }
}

/** Both outputs share one pipe, so the report has them in the order that a terminal would show. Windows gets two. */
function start(request: RunRequest): { command: Launched<OutputFault>; streams: Readable[] } {
  if (process.platform === 'win32') {
    const command = launch<OutputFault>(request, { outputs: ['pipe', 'pipe'] });
    return { command, streams: [command.child.stdout as Readable, command.child.stderr as Readable] };
  }
  const { reader, writer } = openPipe();
  try {
    const command = launch<OutputFault>(request, { outputs: [writer, writer] });
    return { command, streams: [new Socket({ fd: reader, readable: true, writable: false })] };
  } catch (error) {
    closeSync(reader);
    throw error;
  } finally {
    closeSync(writer);
  }
}
