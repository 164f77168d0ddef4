// Tells a failure of an agent's account or provider from a failure of the run. Most agents give the cause only in prose.
import { DAY, HOUR, MINUTE } from '../../limits.js';

export interface Trouble {
  kind: 'usage-limit' | 'outage' | 'not-logged-in';
  /** In the agent's own words. */
  message: string;
  /** When the agent expects a request to succeed again, if it says. */
  resetsAt: Date | null;
}

const WORDS: [Trouble['kind'], RegExp][] = [
  [
    'usage-limit',
    /(usage|rate|spend(ing)?)[ _]limit|hit your .{0,20}limit|too many requests|\bquota|RESOURCE_EXHAUSTED|exhausted your|credit balance|(out of|insufficient) (credits|balance)/i,
  ],
  [
    'not-logged-in',
    /not (logged|signed) in|(log|sign) ?in again|unauthori[sz]ed|unauthenticated|authentication[ _](failed|required|error)|no (authentication|api key)|(invalid|incorrect|missing)[ _]api[ _]key|api key (is missing|not valid)|token (has )?expired|ProviderAuthError/i,
  ],
  [
    'outage',
    /overloaded|high demand|at capacity|server[ _]error|service unavailable|bad gateway|gateway time-?out|connection (error|refused|reset|failed)|(unable to|cannot) connect|fetch failed|error sending request|stream disconnected|request timed out|ECONN(REFUSED|RESET)|ENOTFOUND|ETIMEDOUT|EAI_AGAIN/i,
  ],
];

const STATUS = /(?:^|\bstatus(?: code)?:? |\bHTTP |API Error: )([45]\d\d)\b/;

/** `message` must be the agent's report of a failure, never something that the model or a tool said. */
export function troubleIn(message: string, status?: number | null, now: Date = new Date()): Trouble | null {
  const kind =
    kindOfStatus(status ?? Number(STATUS.exec(message)?.[1])) ?? WORDS.find(([, words]) => words.test(message))?.[0];
  return kind ? { kind, message, resetsAt: resetTimeIn(message, now) } : null;
}

function kindOfStatus(status: number): Trouble['kind'] | undefined {
  if (status === 429 || status === 402) return 'usage-limit';
  if (status === 401) return 'not-logged-in';
  return status === 408 || status >= 500 ? 'outage' : undefined;
}

const UNITS: Record<string, number> = { d: DAY, h: HOUR, m: MINUTE, ms: 1, s: 1000 };
const AMOUNT = /(\d+(?:\.\d+)?) ?(ms|[dhms])[a-z]*/gi;
const WHEN = '(?:try again|retry(?:ing)?|resets?|ends)';
const DELAY = new RegExp(`${WHEN} (?:in|after) ~?((?:${AMOUNT.source},? ?(?:and )?)+)`, 'i');
const INSTANT = new RegExp(`${WHEN} at (\\d{4}-\\d\\d-\\d\\dT[\\d:.]+(?:Z|[+-]\\d\\d:\\d\\d))`, 'i');
const DATE = new RegExp(`${WHEN} on (\\d\\d?/\\d\\d?/\\d{4})`, 'i');
const CLOCK = new RegExp(`${WHEN} at (?:(\\w{3} \\d\\d?)(?:st|nd|rd|th)?(, \\d{4}) )?(\\d\\d?:\\d\\d [AP]M)`, 'i');

/** Reads "try again in 2h 5m", "resets at 2031-01-02T03:04Z", and in local time "try again at Jan 2nd, 2031 3:04 PM". */
export function resetTimeIn(message: string, now: Date = new Date()): Date | null {
  const time =
    afterDelay(message, now) ||
    onClock(message, now) ||
    Date.parse((INSTANT.exec(message) ?? DATE.exec(message))?.[1] ?? '');
  const date = new Date(time);
  return date > now ? date : null;
}

function afterDelay(message: string, now: Date): number | undefined {
  const amounts = [...(DELAY.exec(message)?.[1] ?? '').matchAll(AMOUNT)];
  const delay = amounts.reduce(
    (sum, [, count, unit = '']) => sum + Number(count) * (UNITS[unit.toLowerCase()] ?? 0),
    0,
  );
  return delay > 0 ? now.getTime() + delay : undefined;
}

/** A clock time leaves out the seconds, so only the end of its minute is sure to be late enough. */
function onClock(message: string, now: Date): number | undefined {
  const [, day, year, clock] = CLOCK.exec(message) ?? [];
  return clock ? Date.parse(`${day ? day + year : now.toDateString()} ${clock}`) + MINUTE : undefined;
}
