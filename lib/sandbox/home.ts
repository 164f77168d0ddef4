// What ordinary toolchains keep in the home folder. A confined program gets an empty home with only these in it.
import { join } from 'node:path';
import type { Environment } from '../git/git.js';

/** Installed programs, which are shown as they are. Whatever is on PATH is found without being listed here. */
export const INSTALLED = [
  ...['.nvm', '.fnm', '.volta', '.nodenv', '.pyenv', '.rbenv', '.rvm', '.rubies', '.goenv', '.jenv', '.jdks', '.asdf'],
  ...['.sdkman', '.rustup', '.cargo/bin', '.cargo/env', '.ghcup', '.opam', '.nix-profile', '.conda/envs', 'sdk'],
  ...['.local/bin', '.local/lib', '.local/libexec', '.local/include', '.local/pipx', '.gem/ruby', '.gradle/jdks'],
  ...['mise', 'fnm', 'pipx', 'uv/python', 'uv/tools', 'gem/ruby', 'pypoetry/venv'].map(
    (name) => `.local/share/${name}`,
  ),
  ...['.tool-versions', '.python-version', '.ruby-version', '.node-version', '.nvmrc', '.java-version'],
  ...['.config/git/ignore', '.config/git/attributes', 'Library/Java', 'Library/Python', 'Library/Android/sdk'],
];

/** Settings such as mirrors, of which a copy without credentials is shown. */
export const SETTINGS = [
  ...['.npmrc', '.yarnrc', '.yarnrc.yml', '.bunfig.toml', '.config/pnpm/rc', '.gemrc', '.condarc'],
  ...['.config/pip/pip.conf', '.pip/pip.conf', 'Library/Application Support/pip/pip.conf', '.config/uv/uv.toml'],
  ...['.cargo/config.toml', '.cargo/config', '.config/go/env', 'Library/Application Support/go/env'],
  ...['.m2/settings.xml', '.m2/toolchains.xml', '.gradle/gradle.properties', '.config/mise/config.toml'],
];

/**
 * These lead to the project's own caches. The person's are never shown, since unconfined programs trust what is in them.
 * A folder inside an earlier one serves only where a toolchain that lies in the earlier one must be shown.
 */
export const CACHES = [
  '.cache',
  ...['pip', 'uv', 'go-build', 'yarn', 'pnpm', 'node', 'pre-commit'].map((name) => `.cache/${name}`),
  ...[
    '.npm/_cacache',
    '.yarn/berry',
    '.bun/install/cache',
    '.cargo/registry',
    '.cargo/git',
    'go/pkg',
    '.nuget/packages',
  ],
  ...['.m2/repository', '.m2/wrapper', '.gradle/caches', '.gradle/wrapper', '.ivy2/cache', '.pub-cache/hosted'],
  ...[
    '.local/share/virtualenvs',
    '.local/share/uv/python',
    '.local/share/gem',
    '.gem/ruby',
    'go/bin',
    'Library/Caches',
  ],
];

/** Files by which the users of one cache take turns. */
export const CACHE_LOCKS = ['.cargo/.package-cache', '.cargo/.package-cache-mutate'];

/** Variables that move one of those places. Inside they are unset, and each tool finds its files at the usual place. */
const MOVED: Record<string, string> = {
  NPM_CONFIG_USERCONFIG: '.npmrc',
  npm_config_userconfig: '.npmrc',
  PIP_CONFIG_FILE: '.config/pip/pip.conf',
  GOENV: '.config/go/env',
  CARGO_HOME: '.cargo',
  GRADLE_USER_HOME: '.gradle',
  GIT_CONFIG_GLOBAL: '.gitconfig',
  XDG_CONFIG_HOME: '.config',
};
const CACHE_VARIABLE =
  /^(npm_config_(cache|store_dir)|GO(PATH|BIN|(MOD)?CACHE)|CARGO_TARGET_DIR|NUGET_PACKAGES|COREPACK_HOME|YARN_CACHE_FOLDER|\w+_CACHE_DIR|XDG_(CACHE|STATE)_HOME)$/i;

export function movesHomeFiles(variable: string): boolean {
  return variable in MOVED || CACHE_VARIABLE.test(variable);
}

/** Where the person really has what is usually at `name` in the home folder. */
export function locate(name: string, home: string, env: Environment): string {
  for (const [variable, usual] of Object.entries({ ...MOVED, XDG_DATA_HOME: '.local/share' })) {
    const moved = env[variable];
    if (moved && `${name}/`.startsWith(`${usual}/`)) return join(moved, name.slice(usual.length));
  }
  return join(home, name);
}

/** Whether a folder such as `~/.cargo` or `~/.local` holds more than programs, so that only parts of it may be shown. */
export function isMixed(folder: string, home: string, env: Environment): boolean {
  const names = [...INSTALLED, ...SETTINGS, ...CACHES];
  return names.some((name) => locate(name, home, env).startsWith(`${folder}/`));
}
