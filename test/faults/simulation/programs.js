// The builds that a clone can run: the library for its agents, and the folder of the program for its git hooks.
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { buildRelease } from '../../support/released.js';

async function load(folder) {
  return { library: { ...(await import(pathToFileURL(join(folder, 'dist/index.js')))) }, bin: join(folder, 'bin') };
}

export const CURRENT = await load(fileURLToPath(new URL('../../..', import.meta.url)));

export const released = (commit) => load(buildRelease(commit));
