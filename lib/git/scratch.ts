import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { ignoring } from '../files.js';

/**
 * Lends `work` an empty folder that only its owner can read. Some sandboxes put the temporary folder inside the worktree,
 * so the lent folder sits beside a `.gitignore` that hides both from git, also if a kill leaves them behind.
 */
export async function withScratchFolder<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const outer = mkdtempSync(resolve(tmpdir(), 'git-handoff-'));
  const folder = join(outer, 'scratch');
  try {
    writeFileSync(join(outer, '.gitignore'), '*\n');
    mkdirSync(folder, { mode: 0o700 });
    return await work(folder);
  } finally {
    // The `.gitignore` goes last, as another process may be looking at the worktree.
    for (const path of [folder, outer]) ignoring([], () => rmSync(path, { recursive: true, force: true }));
  }
}
