// Finds the value of a secret variable in work that is about to be carried or landed.
import { readFileSync, statSync } from 'node:fs';
import type { Git } from '../git/git.js';
import { largeFilePath, parsePointer } from '../git/large-files.js';
import type { ListedObject } from '../git/listing.js';
import { requireObjects } from '../git/objects.js';
import type { Repository } from '../git/repository.js';
import { LIMITS } from '../limits.js';
import { oneLine, shortId } from '../views/text.js';
import type { SecretVariables } from '../workspace/secret-variables.js';
import { kindOfVariable } from '../workspace/secrets.js';
import type { Context } from './context.js';

export interface SecretInWork {
  where: string;
  /** Empty unless it is in a file. */
  path: string;
  kind: string;
}

/** Searches objects of every type, and so the names of files too, and the large file behind each Git LFS pointer. */
export async function findVariableIn(
  { repository }: Context,
  git: Git,
  secrets: SecretVariables,
  candidates: ListedObject[],
): Promise<SecretInWork | undefined> {
  // An object over the limit cannot be carried to a remote at all.
  const listed = candidates.filter(({ size }) => size <= LIMITS.report);
  const objects = await requireObjects(
    git,
    listed.map(({ oid }) => oid),
  );
  for (const [index, { oid, type, path }] of listed.entries()) {
    const bytes = objects[index]?.bytes ?? Buffer.alloc(0);
    const name = secrets.foundIn(bytes) ?? secrets.foundIn(largeFileBehind(bytes, repository));
    if (!name) continue;
    const shown = secrets.mask(path);
    const places: Record<string, string> = {
      blob: `'${oneLine(shown)}'`,
      tree: `the name of a file in '${oneLine(shown) || '.'}'`,
    };
    return { where: places[type] ?? `the message of commit ${shortId(oid)}`, path: shown, kind: kindOfVariable(name) };
  }
  return undefined;
}

function largeFileBehind(bytes: Buffer, repository: Repository): Buffer | string {
  const pointer = parsePointer(bytes);
  if (!pointer) return '';
  const path = largeFilePath(repository, pointer);
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  return size !== undefined && size <= LIMITS.report ? readFileSync(path) : '';
}
