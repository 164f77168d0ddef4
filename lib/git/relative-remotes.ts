// git resolves a remote's relative path from the worktree that it runs in, so a path such as ../hub.git works only in the
// main worktree and beside it. Our git commands resolve it from the main worktree, wherever they run.
import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, resolve } from 'node:path';
import type { Git } from './git.js';
import type { Location } from './locate.js';

/** The same git, with each relative path of a remote rewritten to the repository that the main worktree finds there. */
export function withAnchoredRemotes(git: Git, location: Location): Git {
  const urls = location.settings.filter(({ key }) => /^remote\..*\.(push)?url$/.test(key)).map(({ value }) => value);
  let anchored = git;
  for (const [index, url] of [...new Set(urls)].entries()) {
    const path = anchoredPath(location, url);
    if (!path || path === resolve(git.cwd, url)) continue;
    // Unlike `-c`, this form allows an equals sign in the path.
    const variable = `GIT_HANDOFF_RELATIVE_URL_${index}`;
    anchored = anchored.with([`--config-env=url.${path}.insteadOf=${variable}`], { [variable]: url });
  }
  return anchored;
}

/** Undefined unless the URL is a relative path at which the main worktree finds something. */
export function anchoredPath({ commonDir }: Pick<Location, 'commonDir'>, url: string): string | undefined {
  // The URL '.' means the repository itself, in any worktree. A colon before the first slash names a host.
  if (/^(\.\/?)?$|^~|^[^/]*:/.test(url) || isAbsolute(url)) return undefined;
  const path = resolve(basename(commonDir) === '.git' ? dirname(commonDir) : commonDir, url);
  return existsSync(path) || existsSync(`${path}.git`) ? path : undefined;
}
