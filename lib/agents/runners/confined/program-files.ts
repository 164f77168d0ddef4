// Finds the files that a runner's program needs, wherever it is installed. A sandbox hides the home folder, the person's
// checkout and temporary files, so they are shown one by one.
import { closeSync, existsSync, openSync, readSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';
import { ignoring } from '../../../files.js';
import type { Repository } from '../../../git/repository.js';
import { findProgram, followLinks, isWithin } from '../../../launcher/paths.js';
import { isMixed } from '../../../sandbox/home.js';
import { installationOf } from '../../../sandbox/toolchains.js';
import { baseOf } from '../../places.js';
import { AGENTS } from '../../registry.js';
import type { Runner } from '../runner.js';
import { namesIn, userFolder } from './user-settings.js';

const SCRIPT = /\.([cm]?[jt]s|sh|bash|py|rb|pl|php|jar)$/;
const PACKAGE_FILES = ['package.json', 'pyproject.toml', 'pyvenv.cfg'];
/** The interpreter of a script, and the line by which a small wrapper hands over to the real program. */
const STARTING_LINE = /^(?:#!|\s*exec ).*/gm;
const ABSOLUTE_WORD = /(?<=^#!|\s)(?:"(\/[^"]+)"|'(\/[^']+)'|(\/\S+))/g;
const HEAD_BYTES = 4096;

/** `root` is the agent's worktree. Whatever lies there is the agent's own doing, and must not decide what it is shown. */
export function programFiles({ command, args }: Runner, person: Repository, root: string): string[] {
  const { env } = person.git;
  const [program = '', ...words] = [...command, ...args];
  const isTrusted = (path: string): boolean => isAbsolute(path) && !isWithin(path, root) && isRunnable(path);
  const programs = new Set([findProgram(program, sep, env) ?? '', ...words].filter(isTrusted));
  // The loop also visits what it adds.
  for (const path of programs) for (const next of startedBy(path).filter(isTrusted)) programs.add(next);

  const home = followLinks(baseOf({ root: null, env }));
  const agentFolders = AGENTS.flatMap(({ needs }) => needs.folders.map((folder) => userFolder(folder, env)));
  const personal = [home, root, person.commonDir, person.root ?? root, ...agentFolders].map(followLinks);
  const holdsMore = (folder: string): boolean =>
    personal.some((path) => isWithin(path, folder)) || isMixed(folder, home, env);
  return [...programs].flatMap((path) => [path, ...companionsOf(followLinks(path), holdsMore)]);
}

/** Its package if it has one, and otherwise the scripts beside it, which it may load. */
function companionsOf(file: string, holdsMore: (folder: string) => boolean): string[] {
  const folder = dirname(file);
  const installation = installationOf(file);
  const isPackage = (path: string): boolean => PACKAGE_FILES.some((name) => existsSync(join(path, name)));
  const isInstalled =
    basename(installation) === 'node_modules' || isPackage(installation) || existsSync(join(installation, 'lib'));
  if (isInstalled && !holdsMore(installation)) return [installation];
  if (holdsMore(folder) || !SCRIPT.test(file)) return [];
  return namesIn(folder)
    .map((name) => join(folder, name))
    .filter((path) => SCRIPT.test(followLinks(path)));
}

function isRunnable(path: string): boolean {
  const stats = ignoring([], () => statSync(path));
  return stats?.isFile() === true && ((stats.mode & 0o111) !== 0 || SCRIPT.test(followLinks(path)));
}

function startedBy(path: string): string[] {
  const head = headOf(path);
  const lines = head.startsWith('#!') ? (head.match(STARTING_LINE) ?? []) : [];
  return lines.flatMap((line) => [...line.matchAll(ABSOLUTE_WORD)].map((match) => match.slice(1).join('')));
}

function headOf(path: string): string {
  const fd = ignoring([], () => openSync(path, 'r'));
  if (fd === undefined) return '';
  try {
    const bytes = Buffer.alloc(HEAD_BYTES);
    return bytes.toString('utf8', 0, readSync(fd, bytes));
  } finally {
    closeSync(fd);
  }
}
