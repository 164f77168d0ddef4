// Requests to `board --serve`. Each has a time limit, and fails with words for the person.
import type { Problem } from '../../shapes.js';

export class RequestError extends Error {
  readonly code: string;
  readonly hint: string | null;

  constructor({ code, message, hint }: Problem) {
    super(message);
    this.code = code;
    this.hint = hint;
  }
}

const NO_ANSWER: Problem = { code: 'no-answer', message: 'the board did not answer', hint: null };
const TIME_LIMIT_MS = 120_000;

interface RequestOptions {
  body?: unknown;
  timeLimitMs?: number;
}

/** `path` is relative to the page's address, which holds the token. */
export async function request<Data>(path: string, options: RequestOptions = {}): Promise<Data> {
  const { body, timeLimitMs = TIME_LIMIT_MS } = options;
  const reply = await fetch(path, {
    method: body === undefined ? 'GET' : 'POST',
    body: body === undefined ? undefined : JSON.stringify(body),
    signal: AbortSignal.timeout(timeLimitMs),
  })
    .then((response) => response.json())
    .catch(() => undefined);
  if (reply?.ok) return reply.data;
  throw new RequestError(reply?.error ?? NO_ANSWER);
}

export function asRequestError(thrown: unknown): RequestError {
  if (thrown instanceof RequestError) return thrown;
  return new RequestError({ code: 'internal-error', message: String(thrown), hint: null });
}
