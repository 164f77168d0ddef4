// Prepares what a sandbox's empty home folder links to: the project's caches, and settings without their credentials.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import { ignoring } from '../files.js';
import type { Environment } from '../git/git.js';
import type { Repository } from '../git/repository.js';
import { followLinks, searchPath } from '../launcher/paths.js';
import { privatePath } from '../ledger/context.js';
import { CACHE_LOCKS, CACHES, locate, SETTINGS } from './home.js';
import type { Placed } from './rules.js';
import { certificatesNamedIn, withoutCredentials } from './tool-settings.js';

const SHIM_MANAGERS = ['pyenv', 'rbenv', 'nodenv', 'goenv'];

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

/**
 * pyenv and its kin rewrite their shims after each installation, and fail the command if they cannot. Nothing is installed
 * among their versions from inside, so a script in `folder` that does nothing takes that step's place.
 */
export function skipRehashing(folder: string, env: Environment): Placed[] {
  const source = join(folder, 'rehash');
  const managers = searchPath(env).filter((path) => isAbsolute(path) && basename(path) === 'shims');
  const steps = managers
    .flatMap((shims) => SHIM_MANAGERS.map((name) => followLinks(join(shims, '..', 'libexec', `${name}-rehash`))))
    .filter((path) => existsSync(path));
  if (steps.length > 0) writeFileSync(source, '#!/bin/sh\n', { mode: 0o700 });
  return steps.map((path) => ({ path, source }));
}

function flatName(name: string): string {
  return name.replace(/(?<=^|\/)\./g, '').replaceAll('/', '-');
}
