// Kinds of flag, and the flags that many commands share.
import { invalid } from '../errors.js';
import type { WriteOptions } from '../ledger/admission.js';
import { DAY, HOUR, MINUTE } from '../limits.js';

export interface Described {
  describe: string;
}

/** `nargs` lets a value start with a dash, as users' text may. */
export type Valued<Value> = Described & { type: 'string'; nargs: 1; coerce: (value: string | string[]) => Value };

const UNITS: Record<string, number> = { ms: 1, s: 1000, m: MINUTE, h: HOUR, d: DAY };

export function toggle(describe: string): Described & { type: 'boolean' } {
  return { describe, type: 'boolean' };
}

/** A flag that takes one value. `parse` throws, with words that follow the flag's name, if the value will not do. */
export function valued<Value>(describe: string, parse: (value: string) => Value): Valued<Value> {
  const coerce = (value: string | string[]): Value => {
    if (Array.isArray(value)) throw new Error('may be given only once');
    return parse(value);
  };
  return { describe, type: 'string', nargs: 1, coerce };
}

export function text(describe: string): Valued<string> {
  return valued(describe, (value) => value);
}

export function repeatable(describe: string): Valued<string[]> {
  return { describe: `${describe} (repeatable)`, type: 'string', nargs: 1, coerce: (value) => [value].flat() };
}

export function wholeNumber(describe: string): Valued<number> {
  return valued(describe, (value) => {
    if (!/^\d{1,15}$/.test(value)) throw new Error('must be a whole number');
    return Number(value);
  });
}

/**
 * A duration flag, in milliseconds. A bare number is seconds, except with `needsUnit`, where a wrong guess is costly.
 */
export function duration(describe: string, { needsUnit = false } = {}): Valued<number> {
  return valued(describe, (value) => {
    const spelled = !needsUnit && /^[\d.]+$/.test(value) ? `${value}s` : value;
    if (!/^(\d+(\.\d+)?(ms|[smhd]))+$/.test(spelled)) throw new Error('must be a duration, such as 90s, 30m, 4h or 2d');
    const parts = [...spelled.matchAll(/([\d.]+)(ms|[smhd])/g)];
    const ms = parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNITS[unit] as number), 0);
    if (ms > Number.MAX_SAFE_INTEGER) throw new Error('must be a duration that is not so long');
    return Math.round(ms);
  });
}

export function oneOf<const Choice extends string>(describe: string, choices: readonly Choice[]): Valued<Choice> {
  return valued(`${describe}: ${choices.join(', ')}`, (value) => choose(value, choices));
}

export function choose<Choice extends string>(value: string, choices: readonly Choice[]): Choice {
  if (choices.includes(value as Choice)) return value as Choice;
  throw new Error(`must be one of: ${choices.join(', ')}`);
}

export function required<Value>(name: string, value: Value | undefined): Value {
  if (value === undefined) throw invalid('usage', `${name} is required`);
  return value;
}

/** Refuses a command line that has more than one of these. */
export function atMostOne(given: Record<string, unknown>): void {
  const names = Object.keys(given).filter((name) => given[name] !== undefined && given[name] !== false);
  if (names.length > 1) throw invalid('usage', `${names.join(' and ')} cannot be used together`);
}

export const COMMON_FLAGS = {
  json: toggle('Print one JSON object'),
  as: text('Act as this agent'),
  session: text("The agent's session id"),
};

export const WRITE_FLAGS = {
  operation: text('An id that makes the command safe to repeat'),
  offline: toggle('Do not ask the home remote; a change of ownership is then provisional'),
  'allow-secret': toggle('Accept text that only looks like a secret'),
};

export const HOLDER_FLAGS = {
  generation: wholeNumber('Prove a claim made in another session or worktree'),
  ...WRITE_FLAGS,
};

export const REASON_FLAG = { reason: text('Why, for the record') };
export const TTL_FLAG = { ttl: duration('How long the claim lasts (default 4h, at most 7d)') };
export const BUDGET_FLAG = { budget: wholeNumber('The most bytes that the brief may take (default 6000)') };
export const LIMIT_FLAG = { limit: wholeNumber('Show at most this many; 0 shows all') };

interface WriteFlags {
  operation?: string;
  offline?: boolean;
  'allow-secret'?: boolean;
}

export function writeOptions({ operation, offline, 'allow-secret': allowSecret }: WriteFlags): WriteOptions {
  return { operation, offline, allowSecret };
}

export function holderOptions(flags: WriteFlags & { generation?: number }): WriteOptions & { generation?: number } {
  return { ...writeOptions(flags), generation: flags.generation };
}
