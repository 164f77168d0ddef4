// Remembers the reports that the home remote refused, or that took too long to send. Otherwise each claim would upload
// them again. Losing this file costs only that time.
import { rmSync, statSync } from 'node:fs';
import { ignoring, readFileIfPresent, savePrivateFile } from '../../files.js';
import { HOUR } from '../../limits.js';
import { type Context, privatePath } from '../context.js';

export const POSTPONED_FILE = 'reports-postponed';
const RETRY_AFTER_MS = HOUR;

export interface Postponed {
  digests: Set<string>;
  /** Enough time has passed for any command to try them again. `sync` always does. */
  isDue: boolean;
}

export function readPostponed({ repository, now }: Context): Postponed {
  const path = privatePath(repository, POSTPONED_FILE);
  const savedAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return {
    digests: new Set(
      readFileIfPresent(path)
        ?.toString()
        .match(/^[0-9a-f]{64}$/gm),
    ),
    isDue: Math.abs(now().getTime() - savedAt) > RETRY_AFTER_MS,
  };
}

export function savePostponed({ repository }: Context, digests: string[]): void {
  const path = privatePath(repository, POSTPONED_FILE);
  ignoring([], () =>
    digests.length === 0 ? rmSync(path) : savePrivateFile(path, `${digests.join('\n')}\n`, { durable: false }),
  );
}
