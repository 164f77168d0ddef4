import { basename, dirname } from 'node:path';
import type { Repository } from '../../git/repository.js';

/** The name of the clone's folder, which tells one project's tabs from another's. */
export function projectNameOf({ commonDir }: Repository): string {
  const name = basename(commonDir);
  return name === '.git' ? basename(dirname(commonDir)) : name.replace(/\.git$/, '');
}
