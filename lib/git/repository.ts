import { statSync } from 'node:fs';
import { invalid } from '../errors.js';
import { asConfined, confinedOwnerOf } from './confined.js';
import { type Environment, Git, type GitFolders } from './git.js';
import { type LocateOptions, type Location, locate, type Setting } from './locate.js';
import { withAnchoredRemotes } from './relative-remotes.js';

export interface Remote {
  /** The first of each, since that is the one whose answer counts. */
  url?: string;
  pushUrl?: string;
  refspecs: string[];
}

export interface Repository {
  /** Runs at the root of the worktree. */
  git: Git;
  /** What all worktrees share. */
  commonDir: string;
  gitDir: string;
  /** The root of the worktree, or null in a bare repository. */
  root: string | null;
  /** Where the caller stands, relative to the root: '.' or 'src/auth'. */
  folder: string;
  /** The `handoff.*` settings, and those of git's own that locate.ts lists, by lower-case key. */
  config: Map<string, string>;
  /** Every value of those settings, in git's order, as they were when the repository was opened. */
  configEntries: [key: string, value: string][];
  /** By name, as they were when the repository was opened. */
  remotes: Map<string, Remote>;
  /** The git folder of the confined worktree that this is, or lies in. Its files are then anyone's. */
  confinedBy?: string;
}

// A hook inherits these from the git that ran it. They describe that one invocation, not our commands.
const LOCATION_VARIABLES = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_COMMON_DIR', 'GIT_INDEX_FILE', 'GIT_PREFIX'];

export async function openRepository(cwd: string, env: Environment, how?: LocateOptions): Promise<Repository> {
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw invalid('not-a-repository', `'${cwd}' is not a folder`);
  }
  const location = await locate(cwd, env, how);
  const { commonDir, gitDir, root, folder, settings } = location;
  const configEntries = settings
    .filter(({ key }) => !key.startsWith('remote.'))
    .map(({ key, value }): [string, string] => [key, value]);
  const config = new Map(configEntries);
  const args = [`--git-dir=${gitDir}`, ...(root ? [`--work-tree=${root}`] : [])];
  const options = { email: emailIn(config), folders: foldersOf(location, config, env) };
  const repository = {
    git: withAnchoredRemotes(new Git(root ?? gitDir, withoutLocation(env), args, options), location),
    commonDir,
    gitDir,
    root,
    folder,
    config,
    configEntries,
    remotes: remotesIn(settings),
  };
  const owner = confinedOwnerOf(gitDir);
  return owner ? asConfined(repository, owner) : repository;
}

/** Undefined where the refs are not kept in the files that we know. */
function foldersOf(
  { gitDir, commonDir }: Location,
  config: Repository['config'],
  env: Environment,
): GitFolders | undefined {
  if (env.GIT_REFERENCE_BACKEND || !/^(files|reftable)$/.test(config.get('extensions.refstorage') ?? 'files'))
    return undefined;
  const isSpecial = ['core.sharedrepository', 'core.createobject', 'extensions.compatobjectformat'].some((key) =>
    config.has(key),
  );
  return { gitDir, commonDir, takesLooseObjects: !isSpecial };
}

/** An environment in which git finds the repository from its working folder. */
export function withoutLocation(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !LOCATION_VARIABLES.includes(name)));
}

export function requireWorktree({ root }: Repository): string {
  if (root !== null) return root;
  throw invalid('no-worktree', 'this needs working files, so it must run inside a worktree');
}

/** Reads a setting as git reads a boolean. */
export function isEnabled(repository: Repository, key: string, fallback: boolean): boolean {
  const value = repository.config.get(key.toLowerCase());
  return value === undefined ? fallback : !/^(false|no|off|0|)$/i.test(value);
}

/** The values of a setting that may be repeated. An empty value drops the earlier ones, as it does in git's own lists. */
export function repeatedSetting({ configEntries }: Repository, key: string): string[] {
  const values = configEntries.filter(([name]) => name === key.toLowerCase()).map(([, value]) => value);
  return values.slice(values.lastIndexOf('') + 1);
}

function emailIn(config: Repository['config']): string | undefined {
  const email = config.get('handoff.email');
  if (email === undefined || /^[^\s<>@]+@[^\s<>@]+$/.test(email)) return email;
  throw invalid('invalid-config', `handoff.email is ${JSON.stringify(email)}, which is not an address`, {
    hint: "run 'git config handoff.email you@example.com'",
  });
}

function remotesIn(settings: Setting[]): Map<string, Remote> {
  const remotes = new Map<string, Remote>();
  for (const { key, value } of settings) {
    const [, name, setting] = /^remote\.(.*)\.(\w+)$/.exec(key) ?? [];
    if (name === undefined) continue;
    const remote = remotes.get(name) ?? { refspecs: [] };
    if (setting === 'fetch') remote.refspecs.push(value);
    else remote[setting === 'url' ? 'url' : 'pushUrl'] ??= value;
    remotes.set(name, remote);
  }
  return remotes;
}
