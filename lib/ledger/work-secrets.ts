// Where carried work can hold the value of a secret variable, besides the files and messages that git stores.
import { join } from 'node:path';
import { readFileIfPresent } from '../files.js';
import type { Git } from '../git/git.js';
import type { ListedObject } from '../git/listing.js';
import { requireObjects } from '../git/objects.js';
import { oneLine, shortId } from '../views/text.js';
import { SecretVariables } from '../workspace/secret-variables.js';
import { kindOfVariable } from '../workspace/secrets.js';
import type { Context } from './context.js';

export interface SecretInWork {
  where: string;
  /** Empty unless it is in a file. */
  path: string;
  kind: string;
}

const LFS_POINTER = /^version https:\/\/git-lfs\S+\n(?:ext-.*\n)*oid sha256:(\w\w)(\w\w)(\w{60})\n/;
const LONGEST_POINTER = 1024;

/**
 * Searches objects of every type, and so the names of files too, and the large file behind each Git LFS pointer. It starts no
 * process unless there is a secret variable.
 */
export async function findVariableIn(
  { repository }: Context,
  git: Git,
  list: () => Promise<ListedObject[]>,
): Promise<SecretInWork | undefined> {
  const secrets = new SecretVariables(repository.git.env);
  if (secrets.isEmpty) return undefined;
  const listed = await list();
  const objects = await requireObjects(
    git,
    listed.map(({ oid }) => oid),
  );
  for (const [index, { oid, type, path }] of listed.entries()) {
    const bytes = objects[index]?.bytes ?? Buffer.alloc(0);
    const name = secrets.foundIn(bytes) ?? secrets.foundIn(largeFileBehind(bytes, repository.commonDir));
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

function largeFileBehind(bytes: Buffer, commonDir: string): Buffer | string {
  const [, first, second, rest] = LFS_POINTER.exec(bytes.toString('latin1', 0, LONGEST_POINTER)) ?? [];
  if (!first || !second) return '';
  return readFileIfPresent(join(commonDir, 'lfs', 'objects', first, second, first + second + rest)) ?? '';
}
