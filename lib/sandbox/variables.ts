// The variables of a confined program.
import { delimiter, sep } from 'node:path';
import { ignoring, readFileIfPresent } from '../files.js';
import type { Environment } from '../git/git.js';
import { findProgram } from '../launcher/paths.js';
import { looksSecret } from '../workspace/secret-values.js';
import { CREDENTIAL_VARIABLE, SOCKET_VARIABLE } from './credentials.js';
import { locate, movesHomeFiles } from './home.js';
import { withoutUserInfo } from './tool-settings.js';
import { ownPackage } from './toolchains.js';

/** These carry git's settings, or start a program that hands out a password. */
const GIT_LOGIN = /^(GIT_CONFIG(_(COUNT|KEY_\d+|VALUE_\d+|PARAMETERS))?|GIT_SSH(_COMMAND)?|\w+_ASKPASS\w*)$/;
/** The address in one of these is still of use without its password. */
const MIRROR = /proxy$|registry|index(_url)?$|mirror/i;

/** `isKept` names the variables that pass as they are. */
export function confinedVariables(env: Environment, isKept: (name: string) => boolean): Environment {
  const kept: Environment = {};
  for (const [name, given] of Object.entries(env)) {
    if (given === undefined) continue;
    const value = MIRROR.test(name) ? withoutUserInfo(given) : given;
    const leadsOutside = [SOCKET_VARIABLE, CREDENTIAL_VARIABLE, GIT_LOGIN].some((names) => names.test(name));
    if (isKept(name)) kept[name] = given;
    else if (!leadsOutside && !movesHomeFiles(name) && !looksSecret(name, value)) kept[name] = value;
  }
  return kept;
}

/** What makes ordinary tools behave inside as they do outside. */
export function toolVariables(env: Environment, temporary: string, caches: string, isRoot: boolean): Environment {
  const own = findProgram('git-handoff', sep, env) ? undefined : ownPackage();
  return {
    PATH: own ? `${env.PATH}${delimiter}${own}/bin` : env.PATH,
    TMPDIR: temporary,
    TMP: env.TMP && temporary,
    TEMP: env.TEMP && temporary,
    // The system's settings are among those in the copy of `~/.gitconfig`.
    GIT_CONFIG_NOSYSTEM: '1',
    // pnpm would otherwise keep its store in the worktree, the only folder that it can link from.
    PNPM_HOME: `${caches}/pnpm-home`,
    GOFLAGS: goFlags(env),
    // As root, pip refuses a cache that is reached through a link.
    PIP_CACHE_DIR: `${caches}/cache-pip`,
    // Root inside cannot give files to other users, as tar would try to.
    TAR_OPTIONS: env.TAR_OPTIONS ?? (isRoot ? '--no-same-owner' : undefined),
  };
}

/** Go makes its cache read-only, which would keep `rm -r` from removing the clone. The variable overrides Go's own file. */
function goFlags(env: Environment): string {
  const saved = ignoring([], () => readFileIfPresent(locate('.config/go/env', env.HOME ?? '', env)));
  const flags = env.GOFLAGS || /^GOFLAGS=(.*)$/m.exec(saved?.toString() ?? '')?.[1];
  return flags ? `${flags} -modcacherw` : '-modcacherw';
}
