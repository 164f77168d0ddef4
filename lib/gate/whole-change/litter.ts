// Installed packages and generated files that a project has forgotten to ignore.
import { closeSync, openSync, readSync } from 'node:fs';
import { join, posix } from 'node:path';
import { ignoring } from '../../files.js';
import { type Git, splitNul } from '../../git/git.js';

/** Tests keep specimens of anything here. */
export const FIXTURE_PATH =
  /(^|[/._-])(fixtures?|test[-_]?data|snapshots?|golden|samples?|corpus)([/._-]|$)|(^|\/)test\/resources\//i;

/** Each matches a path up to the end of its litter. No project wants these. */
const CACHES =
  /(^|\/)(__pycache__|\.(pytest|mypy|ruff)_cache|\.tox|\.nox|\.hypothesis|\.nyc_output|\.gradle|CMakeFiles|\.turbo|\.parcel-cache|\.pnpm-store|\.ipynb_checkpoints|\.DS_Store|Thumbs\.db|\.eslintcache|\.coverage|nohup\.out|\.[^/]+\.sw[op])(?=\/|$)/;
/** These are litter except as fixtures. */
const PACKAGES =
  /(^|\/)((node_modules|bower_components|\.venv|[^/]+\.egg-info)(?=\/|$)|venv(?=$|\/(bin|lib|lib64|Lib|Scripts)\/))/;
const LEFTOVERS =
  /(\.(orig|rej|bak|log|log\.\d+|pid|py[co]|o|class|tsbuildinfo|stackdump)|~|(^|\/)(core\.\d+|lcov\.info|CMakeCache\.txt))$/;
/** A file that shows its whole folder to be generated. A report of coverage may also lie among the source. */
const FOLDER_SIGN = /\/(pyvenv\.cfg|CACHEDIR\.TAG|CMakeCache\.txt)$|(^|[/._-])l?cov(erage)?\/lcov\.info$/;

export function isPackageOrCache(path: string): boolean {
  return CACHES.test(path) || PACKAGES.test(path);
}

/** The files and folders among some new paths that look like litter, by their names alone. */
export function suspectsAmong(added: string[], tracked: string[] = []): string[] {
  // A build may write its files into a folder of source, which must neither go with them nor hide them.
  const holdsSource = (folder: string): boolean =>
    added.includes(`${folder}/CMakeLists.txt`) || tracked.some((path) => path.startsWith(`${folder}/`));
  const generated = added
    .filter((path) => FOLDER_SIGN.test(path))
    .map((path) => posix.dirname(path))
    .filter((folder) => !holdsSource(folder));
  const upTo = (pattern: RegExp, path: string): string | undefined => {
    const match = pattern.exec(path);
    return match ? path.slice(0, match.index + match[0].length) : undefined;
  };
  const suspects = added.flatMap((path) => {
    const folder = generated.find((each) => path.startsWith(`${each}/`));
    const suspect = folder ?? upTo(PACKAGES, path) ?? upTo(CACHES, path) ?? upTo(LEFTOVERS, path);
    if (suspect === undefined) return [];
    return FIXTURE_PATH.test(posix.dirname(suspect)) ? (upTo(CACHES, path) ?? []) : suspect;
  });
  return [...new Set(suspects)];
}

/** Whether the project already keeps that folder, or another such file beside it. */
export function hasPrecedent(suspect: string, tracked: string[]): boolean {
  const extension = posix.extname(suspect);
  const isAlike = (path: string): boolean =>
    extension !== '' && path.endsWith(extension) && posix.dirname(path) === posix.dirname(suspect);
  return tracked.some((path) => path === suspect || path.startsWith(`${suspect}/`) || isAlike(path));
}

/** The litter among paths that a worktree adds. A file that `taskText` names, or that .gitignore excepts with `!`, is wanted. */
export async function litterAmong(git: Git, added: string[], target: string, taskText: string): Promise<string[]> {
  const cores = added.filter((path) => posix.basename(path) === 'core' && isProgramImage(join(git.cwd, path)));
  if (cores.length === 0 && suspectsAmong(added).length === 0) return [];
  const tracked = splitNul(await git.bytes(['ls-tree', '-r', '-z', '--name-only', target])).map(String);
  const suspects = [...suspectsAmong(added, tracked), ...cores];
  const input = suspects.map((path) => `./${path}\0`).join('');
  const rules = await git.run(['check-ignore', '-z', '--verbose', '--no-index', '--stdin'], { input });
  // Each answer is a source, a line number, a pattern and the path.
  const fields = splitNul(rules.stdout).map(String);
  const excepted = fields.filter((_, index) => index % 4 === 3 && fields[index - 1]?.startsWith('!'));
  const words = new Set(taskText.split(/[\s`'"(),;:]+|\.(?:\s|$)/));
  const isAskedFor = (path: string): boolean =>
    LEFTOVERS.test(path) && (words.has(path) || words.has(posix.basename(path)));
  return suspects.filter(
    (path) => !hasPrecedent(path, tracked) && !excepted.includes(`./${path}`) && !isAskedFor(path),
  );
}

/** A core dump starts as a program does: ELF, or Mach-O. */
function isProgramImage(path: string): boolean {
  const start = Buffer.alloc(4);
  ignoring([], () => {
    const file = openSync(path, 'r');
    try {
      readSync(file, start);
    } finally {
      closeSync(file);
    }
  });
  return ['7f454c46', 'cffaedfe'].includes(start.toString('hex'));
}
