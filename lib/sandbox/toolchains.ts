// Finds the installed programs, so that they work in a sandbox wherever they lie, the home folder included.
import { existsSync, readdirSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ignoring } from '../files.js';
import type { Environment } from '../git/git.js';
import { findProgram, followLinks, searchPath } from '../launcher/paths.js';
import { INSTALLED, isMixed, locate } from './home.js';

export interface Toolchains {
  shown: string[];
  /** Files beside a program that look like its login, as `config.yml` is for many a cloud's command line. */
  logins: string[];
}

/** Variables that name a toolchain, its libraries or its certificates. */
const TOOL_VARIABLE =
  /^((PYENV|RBENV|NODENV|GOENV|DOTNET|ANDROID_SDK|FLUTTER)_ROOT|(NVM|FNM|ASDF|ASDF_DATA|MISE_DATA|SDKMAN)_DIR|(JAVA|JDK|MAVEN|M2|GRADLE|RUSTUP|VOLTA|ANDROID|CUDA)_HOME|GOROOT|VIRTUAL_ENV|CONDA_PREFIX|(LD_LIBRARY|LIBRARY|PKG_CONFIG|NODE|GEM|PLAYWRIGHT_BROWSERS)_PATH|(PYTHON|CLASS|C)PATH|PIP_(CERT|FIND_LINKS)|\w*(SSL_CERT_(FILE|DIR)|CA_BUNDLE|CA_CERTS|CAINFO|CAFILE))$/i;
const PROGRAM_FOLDER = /^(bin|sbin|shims|condabin)$/;
const SYSTEM_FOLDER = /^(\/usr)?\/s?bin$/;
const LOGIN_FILE = /credential|token|auth|secret|passw|^\.env|^config(\.(json|ya?ml|toml))?$|\.key$/i;

/** `isTrusted` is false where a confined program could have put a link, which must not decide what the next one sees. */
export function findToolchains(env: Environment, homes: string[], isTrusted: (path: string) => boolean): Toolchains {
  const isUsable = (path: string): boolean => isAbsolute(path) && isTrusted(path);
  const folders = [...new Set(searchPath(env))].filter(isUsable);
  const linked = folders.filter((folder) => !SYSTEM_FOLDER.test(folder)).flatMap(linksIn);
  // A tool in a virtualenv of its own, as pipx makes, starts a Python that lies in yet another place.
  const interpreters = linked.map((link) => join(dirname(followLinks(link)), 'python'));
  const programs = [...linked, ...interpreters].filter((path) => isUsable(path) && existsSync(path));
  const ours = ['git-handoff', 'git', 'node'].flatMap((name) => findProgram(name, sep, env) ?? []);
  const around = [...folders.map(prefixOf), ...[...programs, ...ours, process.execPath].map(installationOf)];
  const prefixes = [...new Set(around)].filter(
    (prefix) =>
      (isTrusted(prefix) || basename(prefix) === 'node_modules') && !homes.some((home) => isMixed(prefix, home, env)),
  );
  const named = Object.entries(env).flatMap(
    ([name, value]) => (TOOL_VARIABLE.test(name) && value?.split(delimiter)) || [],
  );
  return {
    shown: [
      ...folders,
      ...programs,
      ...ours,
      ...prefixes,
      ...named.filter(isUsable),
      ...homes.flatMap((home) => INSTALLED.map((name) => locate(name, home, env))),
      ...ownFiles(),
      // The system's list of name servers often lies in /run.
      '/etc/resolv.conf',
    ],
    logins: prefixes.flatMap(loginsIn),
  };
}

/** The folder that an installed program needs in order to run. */
export function installationOf(program: string): string {
  const file = followLinks(program);
  const [packages] = /^.*?[\\/]node_modules(?=[\\/])/.exec(file) ?? [];
  return packages ?? prefixOf(dirname(file));
}

function prefixOf(folder: string): string {
  if (basename(folder) === '.bin' || PROGRAM_FOLDER.test(basename(folder))) return dirname(folder);
  return folder;
}

function linksIn(folder: string): string[] {
  const entries = ignoring([], () => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => join(folder, name));
}

export function loginsIn(prefix: string): string[] {
  if (basename(prefix) === 'node_modules') return [];
  const entries = ignoring([], () => readdirSync(prefix, { withFileTypes: true })) ?? [];
  return entries.filter((entry) => entry.isFile() && LOGIN_FILE.test(entry.name)).map(({ name }) => join(prefix, name));
}

/** The folder of this package, whose program a worker runs inside. Undefined where another program has bundled it. */
export function ownPackage(): string | undefined {
  let root = fileURLToPath(import.meta.url);
  while (dirname(root) !== root && !existsSync(join(root, 'bin', 'git-handoff'))) root = dirname(root);
  return dirname(root) === root ? undefined : root;
}

function ownFiles(): string[] {
  const root = ownPackage();
  return root ? ['bin', 'dist', 'schemas', 'package.json'].map((name) => join(root, name)) : [];
}
