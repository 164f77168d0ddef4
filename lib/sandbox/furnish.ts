// Prepares what a sandbox's empty home folder links to: the project's caches, and settings without their credentials.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ignoring } from '../files.js';
import type { Environment } from '../git/git.js';
import type { Repository } from '../git/repository.js';
import { privatePath } from '../ledger/context.js';
import { CACHE_LOCKS, CACHES, locate, SETTINGS } from './home.js';
import type { Placed } from './rules.js';
import { certificatesNamedIn, withoutCredentials } from './tool-settings.js';

/** All sandboxes of a clone share it, and no unconfined program uses what is in it. */
export function cachesFolder(repository: Pick<Repository, 'commonDir'>): string {
  return privatePath(repository, 'caches');
}

export function linkCaches(folder: string, homes: string[]): Placed[] {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // Each is made right in `folder`, since a confined program may have left a link anywhere below it.
  for (const name of CACHES) ignoring(['EEXIST'], () => mkdirSync(join(folder, flatName(name))));
  return homes.flatMap((home) =>
    [...CACHES, ...CACHE_LOCKS].map((name) => ({ path: join(home, name), source: join(folder, flatName(name)) })),
  );
}

/** `folder` must be new. The copies can be changed, as by `git config --global`, and last as long as the sandbox. */
export function copySettings(
  folder: string,
  homes: string[],
  env: Environment,
  gitConfig: string,
): { links: Placed[]; certificates: string[] } {
  const links: Placed[] = [];
  const certificates: string[] = [];
  const place = (home: string, name: string, text: string): void => {
    const source = join(folder, `${links.length}-${flatName(name)}`);
    writeFileSync(source, text, { mode: 0o600 });
    links.push({ path: join(home, name), source });
  };
  for (const home of homes) {
    place(home, '.gitconfig', gitConfig);
    for (const name of SETTINGS) {
      const text = ignoring([], () => readFileSync(locate(name, home, env), 'utf8'));
      if (text === undefined) continue;
      place(home, name, withoutCredentials(name, text));
      certificates.push(...certificatesNamedIn(text));
    }
  }
  return { links, certificates };
}

function flatName(name: string): string {
  return name.replace(/(?<=^|\/)\./g, '').replaceAll('/', '-');
}
