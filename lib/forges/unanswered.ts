// The writes that were sent to a host and may still arrive. They are kept on disk, so that a restart does not send one again.
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent, readFileIfPresent, savePrivateFile } from '../files.js';
import type { Repository } from '../git/repository.js';
import { privatePath } from '../ledger/context.js';
import { sha256 } from '../signing/canonical.js';

/** A host gives up on a request within this time of its sending, so one that has not shown by then never will. */
const SETTLE_MS = 90_000;

export class Unanswered {
  private readonly folder: string;

  constructor(repository: Repository) {
    this.folder = privatePath(repository, 'unanswered');
  }

  mayArrive(subject: string, now: number): boolean {
    return isRecent(this.pathOf(subject), now);
  }

  mayAnyArrive(now: number): boolean {
    return (ifPresent(() => readdirSync(this.folder)) ?? []).some((name) => isRecent(join(this.folder, name), now));
  }

  add(subject: string, now: number): void {
    savePrivateFile(this.pathOf(subject), String(now), { durable: false });
  }

  remove(subject: string): void {
    rmSync(this.pathOf(subject), { force: true });
  }

  private pathOf(subject: string): string {
    return join(this.folder, sha256(subject).slice(-32));
  }
}

function isRecent(path: string, now: number): boolean {
  const sentAt = Number(readFileIfPresent(path)?.toString());
  return Math.abs(now - sentAt) < SETTLE_MS;
}
