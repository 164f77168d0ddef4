// The port and the token of a live board. Each start has a new token, so one that an open page has sent to whatever took
// the port meanwhile is worth nothing. The page works the next one out from a key that it never sends.
import { createHmac, randomBytes } from 'node:crypto';
import { readFileIfPresent, savePrivateFile } from '../files.js';
import { type Context, privatePath } from '../ledger/context.js';
import { DAY } from '../limits.js';

export const TOKEN_LENGTH = 48;
/** After a longer pause, a start cuts off the pages of earlier ones. */
const RESUMABLE_MS = DAY;

export interface Address {
  port: number;
  resumeKey: string;
}

function pathOf({ repository }: Context): string {
  return privatePath(repository, 'board-address');
}

/** The port that this clone's board last had, or 0, and the key that its open pages hold. */
export function lastAddress(context: Context): Address {
  const saved = /^(\d{1,5}) ([0-9a-f]{64}) (\d+)$/.exec(readFileIfPresent(pathOf(context))?.toString() ?? '');
  const [, port, key, time] = saved ?? [];
  const isRecent = context.now().getTime() - Number(time) < RESUMABLE_MS;
  return { port: Number(port ?? 0), resumeKey: isRecent && key ? key : randomBytes(32).toString('hex') };
}

export function saveAddress(context: Context, { port, resumeKey }: Address): void {
  savePrivateFile(pathOf(context), `${port} ${resumeKey} ${context.now().getTime()}`, { durable: false });
}

/** The token depends on the port, so a page that is told another board's nonce does not work out that board's token. */
export function tokenFor({ port, resumeKey }: Address, nonce: string): string {
  return createHmac('sha256', resumeKey).update(`127.0.0.1:${port} ${nonce}`).digest('hex').slice(0, TOKEN_LENGTH);
}
