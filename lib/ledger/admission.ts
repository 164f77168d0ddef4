// Checks on a request that may tighten from one release to the next, and so are no part of a replay.
import { invalid } from '../errors.js';
import type { Context } from './context.js';

/** What every write takes, besides its own fields. */
export interface WriteOptions {
  /** Makes the command repeatable: the same request again returns the first receipt, and writes nothing. */
  operation?: string;
  /** Change ownership without asking the home remote. The change is provisional. */
  offline?: boolean;
}

const OPTION_NAMES = new Set<string>(['operation', 'offline'] satisfies (keyof WriteOptions)[]);
const LABEL_LENGTH = 200;

/** The request as it was given, less the options that say how to carry it out. */
export function substanceOf(request: WriteOptions): Record<string, unknown> {
  const fields = Object.entries(request).filter(([name]) => !OPTION_NAMES.has(name));
  return JSON.parse(JSON.stringify(Object.fromEntries(fields)));
}

/** Runs before anything is written or run. */
export async function admit(context: Context, request: WriteOptions): Promise<void> {
  assertLabel('the agent name', context.agent);
  if (request.operation !== undefined) assertLabel('the operation id', request.operation);
}

export function assertLabel(field: string, value: string): void {
  if (value.trim() !== '' && value.length <= LABEL_LENGTH && !/\p{Cc}/u.test(value)) return;
  throw invalid('invalid-field', `${field} must be one line of 1 to ${LABEL_LENGTH} characters`, { data: { field } });
}
