// Decides what becomes of a login that was refreshed in a sandbox. A refresh often spends the old token, so the new one
// must get back to the user. The sandbox's file is not trusted: a login file can also name commands and hosts.
import { DAY } from '../../../limits.js';
import type { Fields } from '../../descriptor.js';
import { entriesWhere, fieldAt, isTable, withField } from './fields.js';
import type { LoginFile } from './needs.js';

export interface Copies {
  /** What the user's own file holds now. */
  user: Fields;
  /** What it held when the sandbox was last brought up to date. */
  given: Fields;
  /** What the sandbox's file holds now. */
  inside: Fields;
}

/** No agent reads such a text as a command, a variable or an address. */
const TOKEN = /^\w[\w.~+/=-]{3,16383}$/;
const LONGEST_LIFE_MS = 2 * 366 * DAY;

/** The user's file, with each login that the sandbox has a newer form of. It is the same object if there is none. */
export function withRefreshed(file: LoginFile, { user, given, inside }: Copies, now: number): Fields {
  if (!file.under) return newerOf(file, { user, given, inside }, now);
  let result = user;
  for (const [name, login] of Object.entries(shareOf(file, user))) {
    const before = given[name];
    const after = inside[name];
    if (!isTable(login) || !isTable(before) || !isTable(after)) continue;
    const newer = newerOf(file, { user: login, given: before, inside: after }, now);
    if (newer !== login) result = { ...result, [name]: newer };
  }
  return result;
}

/** The part of the user's file that a sandbox is given. The rest may be logins to other services. */
export function shareOf({ under }: LoginFile, content: Fields): Fields {
  return !under || under === '*' ? content : entriesWhere(content, (name) => name === under);
}

/** The tokens of every login in the file. */
export function tokensIn(file: LoginFile, content: Fields): string[] {
  const logins = file.under ? Object.values(shareOf(file, content)) : [content];
  return logins.flatMap((login) => tokensOf(file, login));
}

function tokensOf({ tokens }: LoginFile, login: unknown): string[] {
  return tokens.map((path) => fieldAt(login, path)).filter((token) => typeof token === 'string');
}

function newerOf(file: LoginFile, { user, given, inside }: Copies, now: number): Fields {
  const isSame = (one: Fields, other: Fields): boolean => String(tokensOf(file, one)) === String(tokensOf(file, other));
  if (isSame(inside, given) || isSame(inside, user) || !isRefreshOf(file, user, inside, now)) return user;
  const [time] = file.times;
  const lead = time ? timeOf(fieldAt(inside, time)) - (timeOf(fieldAt(user, time)) || 0) : 0;
  if (!(lead > 0 || (lead === 0 && isSame(user, given)))) return user;
  const renewed = [...file.tokens, ...file.times].filter((path) => isSet(fieldAt(inside, path)));
  return renewed.reduce((login, path) => withField(login, path, fieldAt(inside, path)), user);
}

function isRefreshOf({ tokens, times, account }: LoginFile, user: Fields, inside: Fields, now: number): boolean {
  const allAre = (paths: string[], isValid: (value: unknown) => boolean): boolean =>
    paths.every((path) => (isSet(fieldAt(inside, path)) ? isValid(fieldAt(inside, path)) : !fieldAt(user, path)));
  return (
    tokens.some((path) => fieldAt(user, path)) &&
    allAre(tokens, (token) => typeof token === 'string' && TOKEN.test(token)) &&
    allAre(times, (time) => timeOf(time) > 0) &&
    isPlausible(times, user, inside, now) &&
    (!account || fieldAt(inside, account) === fieldAt(user, account))
  );
}

/** A time in the far future would win over every later refresh. */
function isPlausible([time]: string[], user: Fields, inside: Fields, now: number): boolean {
  if (!time) return true;
  return timeOf(fieldAt(inside, time)) <= Math.max(now, timeOf(fieldAt(user, time)) || 0) + LONGEST_LIFE_MS;
}

function isSet(value: unknown): boolean {
  return value !== undefined && value !== null;
}

function timeOf(value: unknown): number {
  if (typeof value === 'number') return value;
  return typeof value === 'string' && /^\d{4}-[\d:.TZ+-]{6,40}$/.test(value) ? Date.parse(value) : Number.NaN;
}
