// Stores working files while a confined program may be changing them. Git would look at a path and then open it, and a link
// put there in between would bring a file that the sandbox may not read into the objects, which it may.
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { savePrivateFile } from '../files.js';
import type { Git } from './git.js';
import { withScratchFolder } from './scratch.js';
import { UntrustedFolder } from './untrusted-folder.js';

export interface WorkingFile {
  path: Buffer;
  /** The id that git would store it under. */
  oid: string;
}

/**
 * Stores each file as git would, and the `unfiltered` among them also as they are on disk. Returns the ids of those, or
 * undefined if one of the files is no longer a plain file.
 */
export function storeUntrusted(
  git: Git,
  files: WorkingFile[],
  unfiltered: WorkingFile[],
): Promise<string[] | undefined> {
  const worktree = new UntrustedFolder(git.cwd, 'the working files', Number.POSITIVE_INFINITY);
  return withScratchFolder(async (scratch) => {
    for (const [index, { path }] of unfiltered.entries()) {
      const chunks = worktree.chunksOf(path.toString());
      if (!chunks) return undefined;
      savePrivateFile(join(scratch, String(index)), chunks, { durable: false });
    }
    const input = unfiltered.map((_, index) => `${join(scratch, String(index))}\n`).join('');
    const oids = await git.lines(['hash-object', '--no-filters', '-w', '--stdin-paths'], { input });
    const stored = new Set(oids);
    for (const { path } of files.filter(({ oid }) => !stored.has(oid))) {
      const chunks = worktree.chunksOf(path.toString());
      if (!chunks) return undefined;
      const content = Readable.from(chunks);
      const args = ['-c', 'core.safecrlf=false', 'hash-object', '-w', '--stdin', `--path=${path}`];
      await git.bytes(args, { input: content }).finally(() => content.destroy());
    }
    return oids;
  });
}
