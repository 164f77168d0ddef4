// Symbolic links that lead out of the project. In another clone, such a link leads nowhere, or to that machine's own files.
import { posix } from 'node:path';
import type { Git } from '../../git/git.js';
import type { TreeChange } from '../../git/history.js';
import { requireObjects } from '../../git/objects.js';
import { pathLabel } from '../../git/paths.js';

const LINK_MODE = '120000';

export function leadsOut(path: string, destination: string): boolean {
  const steps = destination.split(/[\\/]/).filter((step) => step !== '' && step !== '.');
  // A name may be another link, so nothing is known of where a '..' after it leads.
  const turnsBack = steps.some((step, index) => step === '..' && index > 0 && steps[index - 1] !== '..');
  const [first] = posix.join(posix.dirname(path), ...steps).split('/');
  return /^([\\/]|[A-Za-z]:)/.test(destination) || turnsBack || first === '..' || first === '.git';
}

/** A link that the project already had leading out may be changed. */
export async function outwardLinks(git: Git, changes: TreeChange[]): Promise<string[]> {
  const found: string[] = [];
  for (const { path, before, after } of changes) {
    if (after?.mode !== LINK_MODE) continue;
    const versions = await requireObjects(git, before?.mode === LINK_MODE ? [after.oid, before.oid] : [after.oid]);
    const [isOut, wasOut] = versions.map(({ bytes }) => leadsOut(String(path), String(bytes)));
    if (isOut && !wasOut) found.push(pathLabel(path));
  }
  return found;
}
