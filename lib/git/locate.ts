// Finds the repository around a folder, and reads its settings. Where git's files have their usual layout, that takes one
// process: the files say where the repository is, and the origin of the settings shows that git agrees.
import { delimiter, dirname, join, relative, resolve, sep } from 'node:path';
import { invalid } from '../errors.js';
import { confinedOwnerOf } from './confined.js';
import { complaintOf, type Environment, Git } from './git.js';
import { type WorktreeLocation, worktreesAround, worktreeWith } from './on-disk.js';
import { realPath } from './paths.js';

export interface Setting {
  key: string;
  value: string;
  /** Such as 'global' or 'local'. */
  scope: string;
  /** Such as 'file:.git/config'. */
  origin: string;
}

export interface Location {
  commonDir: string;
  gitDir: string;
  /** Null outside a worktree. */
  root: string | null;
  /** Where the caller stands, relative to the root: '.' or 'src/auth'. */
  folder: string;
  settings: Setting[];
}

const WANTED_KEYS = [
  'handoff\\..*',
  'core\\..*',
  'extensions\\..*',
  'hook\\..*\\.event',
  'filter\\..*\\.(clean|smudge|process)',
  'merge\\..*\\.driver',
  'diff\\..*\\.(textconv|command)',
  'credential\\.(.*\\.)?helper',
  'gpg\\.(.*\\.)?program',
  'lfs\\.storage',
  'gc\\.auto',
  'maintenance\\.auto',
  'user\\.name',
  'remote\\..*\\.(url|pushurl|fetch)',
];
const LIST_SETTINGS = ['config', '-z', '--show-scope', '--show-origin', '--get-regexp', `^(${WANTED_KEYS.join('|')})$`];

export interface LocateOptions {
  /** With this, `cwd` is taken for the root of that git folder's worktree, and its `.git` is not read. */
  gitDir?: string;
  /** The process has nothing else to do until the repository is open. */
  mayBlock?: boolean;
}

export async function locate(cwd: string, env: Environment, options: LocateOptions = {}): Promise<Location> {
  const { gitDir, mayBlock = false } = options;
  const here = new Git(cwd, env);
  if (gitDir) return locateKnown(here, worktreeWith(realPath(cwd), gitDir));
  return (await locateOnDisk(here, mayBlock)) ?? (await askGit(here));
}

async function locateKnown(here: Git, found: WorktreeLocation): Promise<Location> {
  const { root, gitDir } = found;
  const settings = await readSettings(here.with([`--git-dir=${gitDir}`, `--work-tree=${root}`]));
  return { ...found, folder: relative(root, realPath(here.cwd)).replaceAll(sep, '/') || '.', settings };
}

async function locateOnDisk(here: Git, mayBlock: boolean): Promise<Location | undefined> {
  const { env } = here;
  if (env.GIT_DIR || env.GIT_WORK_TREE || env.GIT_COMMON_DIR || env.GIT_CONFIG) return undefined;
  const cwd = realPath(here.cwd);
  const [found] = worktreesAround(cwd);
  if (!found || found.root.includes(delimiter) || dirname(found.root) === found.root) return undefined;
  const { root, gitDir, commonDir } = found;
  if (`${cwd}${sep}`.startsWith(`${commonDir}${sep}`)) return undefined;
  if (confinedOwnerOf(gitDir)) return locateKnown(here, found);
  // With this ceiling, git cannot pass over a .git that it rejects and answer for a repository further out.
  const ceilings = [dirname(root), env.GIT_CEILING_DIRECTORIES ?? []].flat().join(delimiter);
  const settings = await readSettings(here.with([], { GIT_CEILING_DIRECTORIES: ceilings }), mayBlock);
  const own = settings.filter(({ scope }) => scope === 'local' || scope === 'worktree');
  // git reads no local settings from a repository that it does not trust or understand.
  const origin = own.find(({ key }) => key === 'core.repositoryformatversion')?.origin;
  if (!origin || resolve(root, origin.replace(/^file:/, '')) !== join(commonDir, 'config')) return undefined;
  const isUnusual = ({ key, value }: Setting): boolean =>
    key === 'extensions.objectformat' ||
    (key === 'core.bare' && value !== 'false') ||
    (key === 'core.worktree' && resolve(gitDir, value) !== root);
  if (own.some(isUnusual)) return undefined;
  return { root, gitDir, commonDir, folder: relative(root, cwd).replaceAll(sep, '/') || '.', settings };
}

async function askGit(here: Git): Promise<Location> {
  const questions = [
    '--show-object-format',
    '--git-common-dir',
    '--git-dir',
    '--is-inside-work-tree',
    '--show-cdup',
    '--show-prefix',
  ];
  const [found, settings] = await Promise.all([here.run(['rev-parse', ...questions]), readSettings(here)]);
  if (found.status !== 0) throw invalid('not-a-repository', complaintOf(found), { hint: hintFor(found.stderr) });
  const [format, commonDir = '', gitDir = '', inside, up = '', prefix = ''] = found.stdout.toString().split('\n');
  if (format !== 'sha1') {
    throw invalid('unsupported-repository', `repositories in the ${format} object format are not supported`);
  }
  const base = realPath(here.cwd);
  return {
    commonDir: realPath(resolve(base, commonDir)),
    gitDir: realPath(resolve(base, gitDir)),
    root: inside === 'true' ? resolve(base, up) : null,
    folder: prefix.replace(/\/$/, '') || '.',
    settings,
  };
}

async function readSettings(git: Git, mayBlock = false): Promise<Setting[]> {
  const { stdout } = mayBlock ? git.runBlocking(LIST_SETTINGS) : await git.run(LIST_SETTINGS);
  const fields = stdout.toString().split('\0');
  const settings: Setting[] = [];
  while (fields.length > 3) {
    const [scope = '', origin = '', entry = ''] = fields.splice(0, 3);
    // A key with no value at all means true.
    const [, key = '', value = 'true'] = /^([^\n]*)(?:\n(.*))?$/s.exec(entry) ?? [];
    settings.push({ key, value, scope, origin });
  }
  return settings;
}

/** `git init` is the way out only where git found no repository. Where it refused one, that would make matters worse. */
function hintFor(stderr: string): string | undefined {
  const trust = /git config --global --add safe\.directory .*/.exec(stderr)?.[0];
  if (trust) return `another user owns this repository; if you trust it, run: ${trust}`;
  if (stderr.includes('not a git repository (or any')) return "run this inside a git repository, or 'git init' first";
  if (/not a git repository: .*[\\/]worktrees[\\/]/.test(stderr))
    return "if the repository was moved, run 'git worktree repair' in its main worktree";
  return undefined;
}
