import type { HandoffError } from '../errors.js';
import { type GitResult, gitFailure } from './git.js';

// Not a bare "Permission denied": ssh says that of a key.
const DISK_TROUBLE =
  /read-only file system|no space left|quota exceeded|out of diskspace|couldn't write '.*\.lock'|insufficient permission for adding|unable to create .*permission denied/i;

/** The error for a git that failed because this machine's disk is full or read-only, if that is why. */
export function diskFailure(args: string[], result: GitResult): HandoffError | undefined {
  const line = result.stderr.split('\n').find((each) => !each.startsWith('remote:') && DISK_TROUBLE.test(each));
  return line === undefined ? undefined : gitFailure(args, { ...result, stderr: line });
}
