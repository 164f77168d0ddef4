// Objects that are written aside, and join the repository only once they are accepted, as git does with a push.
import { join } from 'node:path';
import type { Environment, Git } from './git.js';
import type { Repository } from './repository.js';

/** Makes git write its objects to `folder`, while it still reads the repository's. */
export function objectsIn(folder: string, { commonDir }: Repository): Environment {
  return {
    GIT_OBJECT_DIRECTORY: folder,
    // Quoted, as the path may hold the character that separates alternates.
    GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${join(commonDir, 'objects').replace(/["\\]/g, '\\$&')}"`,
  };
}

/** Copies into the repository what `tip` adds to `base` and only `quarantined` has. It must fit in memory. */
export async function acceptObjects(git: Git, quarantined: Git, tip: string, base: string | null): Promise<void> {
  const flags = ['--revs', '--local', '--missing=allow-any', '--window=0', '--stdout', '-q'];
  const pack = await quarantined.bytes(['pack-objects', ...flags], { input: `${tip}\n${base ? `^${base}\n` : ''}` });
  await git.bytes(['unpack-objects', '-q'], { input: pack });
}
