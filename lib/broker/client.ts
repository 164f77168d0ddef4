// The sandbox's side of the channel.
import { randomBytes } from 'node:crypto';
import { closeSync, openSync, readSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Performer, Streams, Verb } from '../agents/performer.js';
import { HandoffError, isSystemError, unavailable } from '../errors.js';
import { ifPresent, ignoring } from '../files.js';
import { assertBytesWithin } from '../limits.js';
import type { FoundBroker } from './address.js';
import {
  BEAT_MS,
  type Frame,
  notServed,
  PROTOCOL,
  REQUEST_BYTES,
  REQUEST_PARTS,
  repliesIn,
  replyPath,
  requestPath,
} from './protocol.js';

export interface ClientOptions {
  /** The name that the caller asked to act under. The broker refuses any but its own. */
  agent?: string;
  /** What the caller asked for, as a refusal should name it. */
  command: string;
  warn(message: string): void;
  /** The broker is taken to have gone once it has missed this many beats. */
  patience?: number;
}

/** The broker shares its process with a whole run, which a busy machine may hold up for a while. */
const PATIENCE_BEATS = 60;
const LONGEST_POLL_MS = 50;
const READ_BYTES = 256 * 1024;
const NEWLINE = 10;

export function brokerPerformer(broker: FoundBroker, options: ClientOptions): Performer {
  return {
    agent: broker.agent,
    isBrokered: true,
    place: broker,
    perform: (verb, _action, request, streams) => askBroker(broker, verb, request ?? {}, options, streams),
    direct: (): never => {
      throw notServed(options.command, broker.task);
    },
  };
}

/** Resolves with what the action returned outside, and throws what it threw. */
export async function askBroker<Reply>(
  broker: FoundBroker,
  verb: Verb,
  fields: object,
  options: Omit<ClientOptions, 'command'>,
  streams: Streams = {},
): Promise<Reply> {
  const { channel, folder } = broker;
  const request = JSON.stringify({ protocol: PROTOCOL, verb, agent: options.agent ?? broker.agent, folder, fields });
  assertBytesWithin('the request', request, REQUEST_BYTES);
  const attachment = await streams.readFile?.();
  const id = randomBytes(16).toString('hex');
  const stop = (): void => ignoring([], () => writeFileSync(requestPath(channel, id, 'stop'), ''));
  try {
    send(broker, id, request, attachment);
    streams.signal?.addEventListener('abort', stop);
    if (streams.signal?.aborted) stop();
    for await (const frame of framesOf(broker, id, options.patience ?? PATIENCE_BEATS)) {
      if (frame.type === 'result') return resultOf(frame) as Reply;
      pass(frame, options.warn, streams);
    }
    throw gone(broker, 'has gone');
  } finally {
    streams.signal?.removeEventListener('abort', stop);
    for (const part of REQUEST_PARTS) ignoring([], () => rmSync(requestPath(channel, id, part), { force: true }));
  }
}

function send(broker: FoundBroker, id: string, request: string, attachment: Buffer | undefined): void {
  const path = requestPath(broker.channel, id, 'json');
  try {
    if (attachment) writeFileSync(requestPath(broker.channel, id, 'file'), attachment);
    writeFileSync(`${path}.draft`, request);
    renameSync(`${path}.draft`, path);
  } catch (cause) {
    throw isSystemError(cause, 'ENOENT', 'EROFS', 'EACCES', 'EPERM') ? gone(broker, 'cannot be reached') : cause;
  }
}

function pass(frame: Exclude<Frame, { type: 'result' }>, warn: ClientOptions['warn'], streams: Streams): void {
  if (frame.type === 'error') {
    const { kind, code, message, hint, data } = frame.error;
    throw new HandoffError(kind, code, message, { hint: hint ?? undefined, data });
  }
  if (frame.type === 'bug') throw new Error(`in the broker: ${frame.message}`);
  if (frame.type === 'warning') warn(frame.message);
  else if (frame.type === 'start') streams.onStart?.();
  else if (frame.type === 'output') streams.onOutput?.(Buffer.from(frame.bytes, 'base64'));
  else streams.onReport?.(frame.report);
}

function resultOf({ result, bytes }: Extract<Frame, { type: 'result' }>): object {
  const buffers = Object.entries(bytes).map(([field, base64]) => [field, Buffer.from(base64, 'base64')]);
  return { ...result, ...Object.fromEntries(buffers) };
}

/** The reply's frames as they come. It ends if the channel is taken away, and throws if the broker stops beating. */
async function* framesOf(broker: FoundBroker, id: string, patience: number): AsyncIterable<Frame> {
  const { channel } = broker;
  const reply = new LineReader(replyPath(channel, id));
  let pollMs = 1;
  let beatAt = performance.now();
  let lastPulse: number | undefined;
  // Beats are counted, and not the time, so that a machine that has slept takes nobody for dead.
  let missed = 0;
  try {
    for (;;) {
      const pulse = ifPresent(() => statSync(repliesIn(channel)).mtimeMs);
      const lines = reply.read();
      for (const line of lines ?? []) yield JSON.parse(line) as Frame;
      if (!lines && pulse === undefined) return;
      if (performance.now() - beatAt >= BEAT_MS) {
        beatAt = performance.now();
        missed = pulse === lastPulse ? missed + 1 : 0;
        lastPulse = pulse;
        if (missed >= patience) throw gone(broker, 'does not answer');
        const now = new Date();
        const isWanted = ifPresent(() => utimesSync(requestPath(channel, id, 'json'), now, now) ?? true);
        if (!isWanted && !lines) throw gone(broker, 'has dropped the request');
      }
      pollMs = lines ? 1 : Math.min(pollMs * 1.3, LONGEST_POLL_MS);
      await sleep(pollMs);
    }
  } finally {
    reply.close();
  }
}

/** Follows a file that may not exist yet. */
class LineReader {
  private readonly path: string;
  private descriptor: number | undefined;
  private unfinished: Buffer[] = [];

  constructor(path: string) {
    this.path = path;
  }

  /** The lines that the next bytes complete. Undefined if there are no new bytes. */
  read(): string[] | undefined {
    this.descriptor ??= ifPresent(() => openSync(this.path, 'r'));
    if (this.descriptor === undefined) return undefined;
    const buffer = Buffer.allocUnsafe(READ_BYTES);
    const chunk = buffer.subarray(0, readSync(this.descriptor, buffer));
    if (chunk.length === 0) return undefined;
    const end = chunk.lastIndexOf(NEWLINE);
    if (end < 0) {
      this.unfinished.push(chunk);
      return [];
    }
    const whole = Buffer.concat([...this.unfinished, chunk.subarray(0, end)]);
    this.unfinished = [chunk.subarray(end + 1)];
    return whole.toString().split('\n');
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
  }
}

function gone({ task }: FoundBroker, how: string): HandoffError {
  return unavailable('broker-gone', `the broker of '${task}', which acts for this sandbox, ${how}`, {
    data: { task },
    hint: "it serves only an agent that 'git handoff run' is waiting for; stop, and leave your work in the files",
  });
}
