// The files in the home folder that a runner's `loginFiles` names. The agent gets copies at the usual paths, so nothing that
// it writes there reaches the user's own, where a program outside the sandbox would obey it.
import { lstatSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { invalid } from '../../../errors.js';
import { ignoring, removeTree } from '../../../files.js';
import type { Environment } from '../../../git/git.js';
import { isWithin } from '../../../launcher/paths.js';
import { formatBytes } from '../../../limits.js';
import type { Placed } from '../../../sandbox/rules.js';
import { sha256 } from '../../../signing/canonical.js';
import { looksSecret } from '../../../workspace/secret-values.js';
import { baseOf } from '../../places.js';
import type { Runner } from '../runner.js';
import { namesIn } from './user-settings.js';

export interface LoginFiles {
  /** From each usual path to its copy. */
  links: Placed[];
  writable: string[];
  /** The secrets in the files, as variables, so that a text can be checked for them. */
  secrets: Environment;
}

const MOST = { files: 2000, bytes: 32 * 1024 * 1024 };
const LONGEST_SETTINGS = 64 * 1024;
/** In JSON, TOML, YAML or a file of variables. */
const SETTING = /([\w-]{3,64})["']?\s{0,8}[:=]\s{0,8}["']?([^\s"',]{8,4096})/g;

/** Every file that is named, or lies in a named folder. Throws `invalid-config` for what must not or cannot be copied. */
export function listLoginFiles({ name, loginFiles }: Runner, env: Environment): string[] {
  const field = `handoff.runner.${name}.loginFiles`;
  const refuse = (problem: string): never => {
    throw invalid('invalid-config', `${field} ${problem}`, { data: { field } });
  };
  const home = baseOf({ root: null, env });
  const key = env.GIT_HANDOFF_KEY || join(env.XDG_CONFIG_HOME || join(home, '.config'), 'git-handoff', 'key');
  for (const path of loginFiles) {
    if (!isAbsolute(path) || !isWithin(path, home) || isWithin(home, path))
      refuse(`must name paths inside your home folder, such as ~/.agent, and names '${path}'`);
    if (isWithin(key, path)) refuse(`names '${path}', which holds your signing key`);
    if (!statSync(path, { throwIfNoEntry: false })) refuse(`names '${path}', which does not exist`);
  }
  const files: string[] = [];
  const pending = loginFiles.map((path) => resolve(path));
  let bytes = 0;
  // The loop also visits what it adds. Only a path that is itself named may be a link.
  for (const [index, path] of pending.entries()) {
    const stats = ignoring([], () => (index < loginFiles.length ? statSync : lstatSync)(path));
    if (stats?.isDirectory()) for (const each of namesIn(path)) pending.push(join(path, each));
    if (stats?.isFile()) files.push(path);
    bytes += stats?.isFile() ? stats.size : 0;
    if (pending.length > MOST.files || bytes > MOST.bytes)
      refuse(`holds more than ${MOST.files} files or ${formatBytes(MOST.bytes)}; name only the login and the settings`);
  }
  return files;
}

/** `root` is the agent's state folder for one task. A copy that is newer than the user's file stays, as a refreshed login must. */
export function copyLoginFiles(runner: Runner, root: string, env: Environment): LoginFiles {
  if (runner.loginFiles.length === 0) return { links: [], writable: [], secrets: {} };
  const home = baseOf({ root: null, env });
  const copies = join(root, 'home');
  const copyOf = (path: string): string => join(copies, relative(home, path));
  const secrets: Environment = {};
  mkdirSync(copies, { recursive: true, mode: 0o700 });
  for (const path of runner.loginFiles)
    makeFolder(copies, statSync(path).isDirectory() ? copyOf(path) : dirname(copyOf(path)));
  for (const path of listLoginFiles(runner, env)) {
    const content = readFileSync(path);
    const copy = copyOf(path);
    Object.assign(secrets, secretsIn(content));
    makeFolder(copies, dirname(copy));
    const stats = lstatSync(copy, { throwIfNoEntry: false });
    if (stats?.isFile() && stats.mtimeMs >= statSync(path).mtimeMs) continue;
    removeTree(copy);
    writeFileSync(copy, content, { flag: 'wx', mode: 0o600 });
  }
  const links = runner.loginFiles.map((path) => ({ path: resolve(path), source: copyOf(path) }));
  return { links, writable: [copies], secrets };
}

/** An earlier attempt may have left a link on the way, which must not be followed. */
function makeFolder(top: string, folder: string): void {
  if (folder === top) return;
  makeFolder(top, dirname(folder));
  if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return;
  removeTree(folder);
  mkdirSync(folder, { mode: 0o700 });
}

function secretsIn(content: Buffer): Environment {
  if (content.length > LONGEST_SETTINGS) return {};
  const text = content.toString().trim();
  // A file may hold a token and nothing else.
  const bare = /^\S{16,}$/.test(text) && !/[{:=]/.test(text.replace(/=+$/, '')) ? [text] : [];
  const named = [...text.matchAll(SETTING)].flatMap(([, name = '', value = '']) =>
    looksSecret(name, value) || /^(key|access|refresh)$/i.test(name) ? value : [],
  );
  return Object.fromEntries(
    [...bare, ...named].map((value) => [`LOGIN_${sha256(value).slice(0, 4).toUpperCase()}_TOKEN`, value]),
  );
}
