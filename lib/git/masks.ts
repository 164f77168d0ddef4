import { lstatSync } from 'node:fs';
import { ignoring } from '../files.js';

/**
 * Whether a sandbox has mounted /dev/null over this path, to keep a program from reading or making a file there. git takes
 * it for a new or changed file, which it then cannot add. It is nobody's work, so the path counts as the index has it.
 */
export function isMasked(root: string, path: Buffer): boolean {
  const onDisk = Buffer.concat([Buffer.from(`${root}/`), path]);
  return ignoring([], () => lstatSync(onDisk))?.isCharacterDevice() === true;
}
