import { refused } from '../errors.js';
import type { PreReceiveReply } from '../generated/types.js';
import type { Context } from '../ledger/context.js';
import { BRANCH_PREFIX, DEFAULT_PREFIX, Home } from '../ledger/sync/home.js';
import { assertSoundUpdate } from '../ledger/sync/judge-update.js';

export interface RemoteUpdate {
  ref: string;
  from: string | null;
  to: string | null;
}

/** For a server of one's own. `updates` is what git gives the hook: a line of `OLD NEW REF` for each ref. */
export async function preReceive(context: Context, request: { updates: string }): Promise<PreReceiveReply> {
  const updates = fieldsOf(request.updates, 3).map(([from, to, ref = '']) => ({
    ref,
    from: objectId(from),
    to: objectId(to),
  }));
  return { checked: await checkStoreUpdates(context, updates) };
}

/** Refuses any of these updates that would harm a store, and returns the refs that belong to one. */
export async function checkStoreUpdates(context: Context, updates: RemoteUpdate[]): Promise<string[]> {
  const prefixes = [DEFAULT_PREFIX, BRANCH_PREFIX, new Home(context.repository, '').prefix];
  const named = (name: string): RemoteUpdate[] =>
    updates.filter(({ ref }) => prefixes.some((prefix) => ref === `${prefix}${name}`));
  for (const { from, to } of named('ledger')) await assertSoundUpdate(context, from, to);
  if (named('reports').some(({ to }) => to === null))
    throw refused('reports-deleted', 'this push would delete the reports');
  return [...named('ledger'), ...named('reports')].map(({ ref }) => ref);
}

/** The last `count` fields of each line. The first field of a pre-push line is whatever the user typed, spaces and all. */
export function fieldsOf(input: string, count: number): string[][] {
  return input
    .split(/\r?\n/)
    .map((line) => line.split(' ').slice(-count))
    .filter(({ length }) => length === count);
}

export function objectId(field: string | undefined): string | null {
  return field && /^[0-9a-f]{40}$/.test(field) && /[^0]/.test(field) ? field : null;
}
