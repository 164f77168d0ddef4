// Tells an outage from a limit, a lacking right and a refusal.
import { HandoffError, refused, unavailable } from '../errors.js';

export interface Reply {
  /** Its method, host and path, for messages. */
  request: string;
  status: number;
  headers: Headers;
  /** How many requests the host still allows, if it says. */
  remaining: number | null;
  text: string;
}

const DEFAULT_PAUSE_MS = 60_000;
const LONGEST_PAUSE_MS = 24 * 3_600_000;
const LONGEST_COMPLAINT = 300;

/** With `mayArrive`, the host may yet carry out the request. */
export function unreachable(message: string, data: { status?: number; mayArrive?: boolean } = {}): HandoffError {
  return unavailable('forge-unreachable', message, { data, hint: 'try again once the host answers' });
}

export function rateLimited(origin: string, until: number): HandoffError {
  const retryAt = new Date(until).toISOString();
  return unavailable('forge-rate-limited', `${new URL(origin).host} asks for a pause until ${retryAt}`, {
    data: { retryAt },
  });
}

export function hasCode(error: unknown, ...codes: HandoffError['code'][]): error is HandoffError {
  return error instanceof HandoffError && codes.includes(error.code);
}

/** GitHub answers 403 both for a limit and for a lacking right. */
export function isRateLimited({ status, headers, remaining, text }: Reply): boolean {
  if (status === 429) return true;
  return status === 403 && (headers.has('retry-after') || remaining === 0 || /rate limit|abuse detection/i.test(text));
}

/** How long the host wants no request. A time of day is measured by the host's own clock, as ours may be wrong. */
export function pauseOf({ headers, remaining }: Reply, now: number): number {
  const hostNow = Date.parse(headers.get('date') ?? '') || now;
  const after = headers.get('retry-after');
  const reset = headers.get('x-ratelimit-reset') ?? headers.get('ratelimit-reset');
  let pause = Number.NaN;
  if (after !== null) pause = /^\d+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - hostNow;
  else if (remaining === 0 && reset !== null) pause = Number(reset) * 1000 - hostNow;
  return Number.isNaN(pause) ? DEFAULT_PAUSE_MS : Math.min(Math.max(pause, 1000), LONGEST_PAUSE_MS);
}

export function failureOf(reply: Reply, tokenSource: string): HandoffError {
  const { request, status, headers } = reply;
  const reason = complaintIn(reply.text);
  const message = `${request} gave ${status}${reason ? `: ${reason}` : ''}`;
  const data = { status, reason };
  // These come from a gateway, behind which the host may still be at work.
  if (status >= 500 || status === 408) return unreachable(message, { status, mayArrive: ![500, 503].includes(status) });
  if (status === 401) {
    return refused('forge-unauthorized', message, { data, hint: `renew the token that comes from ${tokenSource}` });
  }
  if (status === 403 || status === 404) {
    const right =
      headers.get('x-accepted-github-permissions') ?? 'write access to the repository and its pull requests';
    return refused('forge-forbidden', message, { data, hint: `the token from ${tokenSource} needs ${right}` });
  }
  const hint = "if the repository has moved, change the remote's address or handoff.forgeUrl";
  return refused('forge-refused', message, { data, hint: status < 400 ? hint : undefined });
}

/** The host's own words, on one line. An error page in HTML has none worth showing. */
function complaintIn(text: string): string {
  const wordsIn = (value: unknown): string[] => {
    if (typeof value === 'string') return [value];
    if (Array.isArray(value)) return value.flatMap(wordsIn);
    if (typeof value !== 'object' || value === null) return [];
    const { message, error, error_description: description, errors } = value as Record<string, unknown>;
    const said = [message, description ?? error, errors].flatMap(wordsIn);
    // GitLab lists what is wrong under the name of each field.
    const byField = Object.entries(value).flatMap(([field, faults]) =>
      Array.isArray(faults) ? wordsIn(faults).map((fault) => `${field} ${fault}`) : [],
    );
    return said.length > 0 ? said : byField;
  };
  try {
    return oneLine(wordsIn(JSON.parse(text)).join(': '));
  } catch {
    return '';
  }
}

export function oneLine(text: string): string {
  return text
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .slice(0, LONGEST_COMPLAINT);
}
