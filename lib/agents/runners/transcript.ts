// Folds an agent's output into a transcript as it arrives, so that a long run is parsed once and never held in memory.
import type { LogSink } from '../../ledger/logs/writer.js';
import { LIMITS } from '../../limits.js';
import { type Driver, objectIn, type Transcript, type Usage } from './runner.js';
import { contentText, toolCallText } from './tool-text.js';
import { troubleIn } from './trouble.js';

export interface OutputReader {
  transcript: Transcript;
  /** Each takes the next piece of a stream, which may end in the middle of a line. */
  stdout(text: string): void;
  stderr(text: string): void;
}

/** An event of this size is a tool's result, such as a picture, and says nothing of how the turn went. It is passed over. */
const LONGEST_EVENT = 2 * 1024 * 1024;
const LONGEST_ERROR_LINE = 64 * 1024;
/** Of a longer reply, the end is kept. No envelope could hold more. */
const LONGEST_REPLY = LIMITS.text;

export function startReading(driver: Driver, session: string | null = null, log?: LogSink): OutputReader {
  const transcript: Transcript = {
    session,
    message: '',
    end: null,
    trouble: null,
    usage: null,
    requests: null,
    toolCalls: 0,
    tool: null,
    retry: null,
    log,
  };
  const read = driver.reader?.(transcript);
  const readEvent = (line: string): void => {
    const event = objectIn<never>(line);
    if (event) read?.(event);
  };
  // A relay's stage keeps no log, and must pass its reply on whole.
  const readText = (text: string): void => {
    transcript.message = log ? withinBound(transcript.message + text) : transcript.message + text;
    log?.append(text);
  };
  const { readErrorLine } = driver;
  const readErrorLines = readErrorLine && byLine((line) => readErrorLine(line, transcript), LONGEST_ERROR_LINE);
  const readErrors = (text: string): void => {
    if (!read) log?.append(text, 'stderr');
    readErrorLines?.(text);
  };
  return {
    transcript,
    stdout: read ? byLine(readEvent, LONGEST_EVENT) : readText,
    stderr: readErrors,
  };
}

/** A line that grows past `longest` is left out. */
function byLine(read: (line: string) => void, longest: number): (text: string) => void {
  let partial: string | null = '';
  return (text) => {
    const lines = text.split('\n');
    const rest = lines.pop() as string;
    for (const line of lines) {
      if (partial !== null) read(partial + line);
      partial = '';
    }
    partial = partial === null || partial.length + rest.length > longest ? null : partial + rest;
  };
}

/** It cuts seldom, as each cut copies the text, and at the start of a line, so that no secret is left in half. */
function withinBound(reply: string): string {
  if (reply.length <= 2 * LONGEST_REPLY) return reply;
  const start = reply.indexOf('\n', reply.length - LONGEST_REPLY);
  return start < 0 ? '…' : `…${reply.slice(start)}`;
}

/** Why the agent must be ended now: it is about to make a request that its own options could not forbid. */
export function overrunOf(driver: Driver, { retry, toolCalls }: Transcript, maxRequests?: number): string | undefined {
  if (!maxRequests || driver.bound.exact) return undefined;
  if (retry !== null) return `a request failed: ${retry}`;
  return toolCalls >= maxRequests ? `it needed more than ${maxRequests} model request(s)` : undefined;
}

/** The model has answered, so whatever went wrong before has passed. */
export function noteAnswer(transcript: Transcript, text?: string): void {
  transcript.trouble = null;
  transcript.end = null;
  if (!text) return;
  transcript.message = text;
  transcript.log?.add('words', text);
}

/** A message arrives in pieces. `isFirst` says that this one starts a new message. */
export function notePiece(transcript: Transcript, piece: string, isFirst: boolean): void {
  noteAnswer(transcript);
  transcript.message = withinBound(isFirst ? piece : transcript.message + piece);
  transcript.log?.append(piece);
}

export function noteToolCall(transcript: Transcript, name = 'a tool', input?: unknown): void {
  noteAnswer(transcript);
  transcript.toolCalls++;
  transcript.tool = toolCallText(name, input);
  transcript.log?.add('tool', transcript.tool);
}

export function noteToolResult({ log }: Transcript, content: unknown, hasFailed = false): void {
  log?.add(hasFailed ? 'failed-result' : 'result', contentText(content) || (hasFailed ? 'it failed' : ''));
}

/** A model request has failed, and the agent will repeat it, at `next` if it says when. */
export function noteRetry(transcript: Transcript, message: string, status?: number | null, next?: number): void {
  // An agent repeats a request only for a cause that may pass, so one that we cannot name counts as an outage.
  const trouble = troubleIn(message, status) ?? { kind: 'outage', message, resetsAt: null };
  transcript.trouble = next ? { ...trouble, resetsAt: new Date(next) } : trouble;
  transcript.retry = message;
  transcript.log?.add('remark', `A request failed, and is tried again: ${message}`);
}

export function noteFinish(transcript: Transcript, reply: string): void {
  transcript.end = 'finished';
  transcript.message = reply;
}

/** The agent has given up. */
export function noteFailure(transcript: Transcript, error: string, status?: number | null): void {
  transcript.end = { error };
  transcript.trouble = troubleIn(error, status);
}

export function addUsage(total: Usage | null, more: Usage, sign: 1 | -1 = 1): Usage {
  const sum = (field: keyof Usage): number => Math.max(0, (total?.[field] ?? 0) + sign * (more[field] ?? 0));
  const priced = (total?.costUsd ?? more.costUsd) !== null;
  return {
    inputTokens: sum('inputTokens'),
    outputTokens: sum('outputTokens'),
    costUsd: priced ? sum('costUsd') : null,
  };
}

/** `inputs` are the kinds of input token that an agent counts apart. Agents give a cost of 0 where they know no price. */
export function usageOf(inputs: (number | undefined)[], outputTokens = 0, costUsd?: number): Usage {
  return {
    inputTokens: inputs.reduce((sum: number, count) => sum + (count ?? 0), 0),
    outputTokens,
    costUsd: costUsd || null,
  };
}
