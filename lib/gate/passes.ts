// This clone's clean passes, by tree and command, so that a tree which has had its check needs no second one to land.
// Only the Checker writes here: a worker's own runs are advice. No ref holds them, and losing one costs only a run.
import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Check } from '../checkouts/check-run.js';
import { ifPresent, ignoring, readFileIfPresent, savePrivateFile } from '../files.js';
import type { Repository } from '../git/repository.js';
import { privatePath } from '../ledger/context.js';
import { DAY } from '../limits.js';
import { sha256 } from '../signing/canonical.js';

/** What lies outside the tree, such as a toolchain or an unpinned package, changes in time. */
const LIFETIME_MS = DAY;
const DIGEST_LENGTH = 64;

export class Passes {
  private readonly folder: string;

  constructor(repository: Repository) {
    this.folder = privatePath(repository, 'passes');
  }

  /** A file is a digest of the rest, a line of JSON, and the output. A damaged one counts as none. */
  find(key: string): Check | undefined {
    const path = join(this.folder, key);
    const bytes = isCurrent(path) ? readFileIfPresent(path) : undefined;
    const rest = bytes?.subarray(DIGEST_LENGTH);
    if (!bytes || !rest || bytes.toString('latin1', 0, DIGEST_LENGTH) !== sha256(rest)) return undefined;
    const newline = rest.indexOf('\n');
    return { ...JSON.parse(rest.toString('utf8', 0, newline)), output: rest.subarray(newline + 1) };
  }

  save(key: string, { output, ...run }: Check): void {
    const rest = Buffer.concat([Buffer.from(`${JSON.stringify(run)}\n`), output]);
    ignoring([], () => savePrivateFile(join(this.folder, key), [sha256(rest), rest], { durable: false }));
    for (const name of ifPresent(() => readdirSync(this.folder)) ?? [])
      if (!isCurrent(join(this.folder, name))) this.forget(name);
  }

  forget(key: string): void {
    rmSync(join(this.folder, key), { force: true });
  }
}

function isCurrent(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats !== undefined && Math.abs(Date.now() - stats.mtimeMs) < LIFETIME_MS;
}
