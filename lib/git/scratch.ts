import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ignoring } from '../files.js';

/** Lends `work` a folder that only its owner can read. */
export async function withScratchFolder<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'git-handoff-'));
  try {
    return await work(folder);
  } finally {
    ignoring([], () => rmSync(folder, { recursive: true, force: true }));
  }
}
