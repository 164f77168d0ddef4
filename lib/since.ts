// Reads the value of `--since`.
import { invalid } from './errors.js';
import { DAY, HOUR, MINUTE } from './limits.js';

const UNITS: Record<string, number> = { s: 1000, m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };
const DURATION = /^(\d+(\.\d+)?[smhdw])+$/;
const TIME_OF_DAY = /^([01]?\d|2[0-3]):([0-5]\d)$/;
const DATE_AND_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/;

/** A duration counts back from now, a time of day is its latest occurrence, and a time without a zone is local. */
export function sinceTime(text: string, now: Date): string {
  const time = timeOf(text, now);
  const spelled = new Date(Math.max(0, time)).toJSON();
  if (spelled) return spelled;
  throw invalid(
    'invalid-field',
    '--since must be a duration such as 8h, or a time such as 22:00 or 2027-01-31T22:00Z',
    {
      data: { field: 'since' },
    },
  );
}

function timeOf(text: string, now: Date): number {
  if (DURATION.test(text)) {
    const parts = [...text.matchAll(/([\d.]+)(\D)/g)];
    return parts.reduce(
      (time, [, amount, unit = '']) => time - Number(amount) * (UNITS[unit] as number),
      now.getTime(),
    );
  }
  const [, hours, minutes] = TIME_OF_DAY.exec(text) ?? [];
  if (hours) {
    const time = new Date(now);
    time.setHours(Number(hours), Number(minutes), 0, 0);
    return time > now ? time.setDate(time.getDate() - 1) : time.getTime();
  }
  const [, day, clock = '00:00', zone = ''] = DATE_AND_TIME.exec(text) ?? [];
  // A date such as 30 February would otherwise pass for one in March.
  const isRealDay = day !== undefined && new Date(day).toJSON()?.startsWith(day);
  return isRealDay ? Date.parse(`${day}T${clock}${zone}`) : Number.NaN;
}
