// Remembers which hold a reviewer was last shown in this clone. A hold leaves the submitted commit as it is, so nothing that
// an approval names would show that the reviewer read the work before it was held.
import { rmSync } from 'node:fs';
import { ignoring, readFileIfPresent, savePrivateFile } from '../files.js';
import type { ReviewReply } from '../generated/types.js';
import { type Context, privatePath } from '../ledger/context.js';
import { sha256 } from '../signing/canonical.js';

/** A clone that cannot be written to can still be read. */
export function rememberRead(context: Context, { task, hold }: ReviewReply): void {
  if (!task.submission || !['review', 'queued', 'pull-request'].includes(task.stage ?? '')) return;
  const path = pathOf(context, task.submission.id);
  ignoring([], () => savePrivateFile(path, hold ?? '', { durable: false }));
}

/** Null if the submission had no hold when the caller read it, and undefined if the caller has not read it here. */
export function holdLastRead(context: Context, submission: string): string | null | undefined {
  const hold = readFileIfPresent(pathOf(context, submission))?.toString();
  return hold === '' ? null : hold;
}

export function forgetRead(context: Context, submission: string): void {
  ignoring([], () => rmSync(pathOf(context, submission)));
}

function pathOf({ repository, agent }: Context, submission: string): string {
  return privatePath(repository, 'last-read', sha256(`${submission} ${agent}`));
}
