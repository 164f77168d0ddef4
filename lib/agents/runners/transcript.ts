// Folds an agent's output into a transcript as it arrives, so that a long run is parsed once and never held in memory.
import { type Driver, objectIn, type Transcript, type Usage } from './runner.js';
import { troubleIn } from './trouble.js';

export interface OutputReader {
  transcript: Transcript;
  /** Each takes the next piece of a stream, which may end in the middle of a line. */
  stdout(text: string): void;
  stderr(text: string): void;
}

export function startReading(driver: Driver, session: string | null = null): OutputReader {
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
  };
  const read = driver.reader?.(transcript);
  const readEvent = (line: string): void => {
    const event = objectIn<never>(line);
    if (event) read?.(event);
  };
  const readText = (text: string): void => {
    transcript.message += text;
  };
  return {
    transcript,
    stdout: read ? byLine(readEvent) : readText,
    stderr: byLine((line) => driver.readErrorLine?.(line, transcript)),
  };
}

function byLine(read: (line: string) => void): (text: string) => void {
  let partial = '';
  return (text) => {
    const lines = text.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() as string;
    lines.forEach(read);
  };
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
  if (text) transcript.message = text;
}

export function noteToolCall(transcript: Transcript, name = 'a tool', input?: { command?: unknown }): void {
  noteAnswer(transcript);
  transcript.toolCalls++;
  transcript.tool = typeof input?.command === 'string' ? `${name}: ${input.command}` : name;
}

/** A model request has failed, and the agent will repeat it, at `next` if it says when. */
export function noteRetry(transcript: Transcript, message: string, status?: number | null, next?: number): void {
  // An agent repeats a request only for a cause that may pass, so one that we cannot name counts as an outage.
  const trouble = troubleIn(message, status) ?? { kind: 'outage', message, resetsAt: null };
  transcript.trouble = next ? { ...trouble, resetsAt: new Date(next) } : trouble;
  transcript.retry = message;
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
