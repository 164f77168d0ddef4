import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { invalid } from '../errors.js';
import { complaintOf, type Environment, Git } from './git.js';
import { realPath } from './paths.js';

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
  /** The `handoff.*` settings, `hook.*.event` and `user.name`, by lower-case key. */
  config: Map<string, string>;
  /** Every value of those settings, in git's order, as they were when the repository was opened. */
  configEntries: [key: string, value: string][];
  /** By name, as they were when the repository was opened. */
  remotes: Map<string, Remote>;
}

// A hook inherits these from the git that ran it. They describe that one invocation, not our commands.
const LOCATION_VARIABLES = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_COMMON_DIR', 'GIT_INDEX_FILE', 'GIT_PREFIX'];

export async function openRepository(cwd: string, env: Environment): Promise<Repository> {
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw invalid('not-a-repository', `'${cwd}' is not a folder`);
  }
  const here = new Git(cwd, env);
  const [found, settings] = await Promise.all([
    here.run([
      'rev-parse',
      '--show-object-format',
      '--git-common-dir',
      '--git-dir',
      '--is-inside-work-tree',
      '--show-cdup',
      '--show-prefix',
    ]),
    here.run([
      'config',
      '-z',
      '--get-regexp',
      '^(handoff\\.|hook\\..*\\.event$|user\\.name$|remote\\..*\\.(url|pushurl|fetch)$)',
    ]),
  ]);
  if (found.status !== 0) throw invalid('not-a-repository', complaintOf(found), { hint: hintFor(found.stderr) });
  const [format, commonDir = '', gitDir = '', inside, up = '', prefix = ''] = found.stdout.toString().split('\n');
  if (format !== 'sha1') {
    throw invalid('unsupported-repository', `repositories in the ${format} object format are not supported`);
  }
  const base = realPath(cwd);
  const root = inside === 'true' ? resolve(base, up) : null;
  const [common, own] = [realPath(resolve(base, commonDir)), realPath(resolve(base, gitDir))];
  const location = [`--git-dir=${own}`, ...(root ? [`--work-tree=${root}`] : [])];
  const entries = parseConfig(settings.stdout.toString());
  const configEntries = entries.filter(([key]) => !key.startsWith('remote.'));
  const config = new Map(configEntries);
  return {
    git: new Git(root ?? own, withoutLocation(env), location, { email: emailIn(config) }),
    commonDir: common,
    gitDir: own,
    root,
    folder: prefix.replace(/\/$/, '') || '.',
    config,
    configEntries,
    remotes: remotesIn(entries),
  };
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

/** `git init` is the way out only where git found no repository. Where it refused one, that would make matters worse. */
function hintFor(stderr: string): string | undefined {
  const trust = /git config --global --add safe\.directory .*/.exec(stderr)?.[0];
  if (trust) return `another user owns this repository; if you trust it, run: ${trust}`;
  if (stderr.includes('not a git repository (or any')) return "run this inside a git repository, or 'git init' first";
  if (/not a git repository: .*[\\/]worktrees[\\/]/.test(stderr))
    return "if the repository was moved, run 'git worktree repair' in its main worktree";
  return undefined;
}

function emailIn(config: Repository['config']): string | undefined {
  const email = config.get('handoff.email');
  if (email === undefined || /^[^\s<>@]+@[^\s<>@]+$/.test(email)) return email;
  throw invalid('invalid-config', `handoff.email is ${JSON.stringify(email)}, which is not an address`, {
    hint: "run 'git config handoff.email you@example.com'",
  });
}

function parseConfig(output: string): [key: string, value: string][] {
  return output
    .split('\0')
    .slice(0, -1)
    .map((entry) => {
      const newline = entry.indexOf('\n');
      return newline < 0 ? [entry, 'true'] : [entry.slice(0, newline), entry.slice(newline + 1)];
    });
}

function remotesIn(entries: [key: string, value: string][]): Map<string, Remote> {
  const remotes = new Map<string, Remote>();
  for (const [key, value] of entries) {
    const [, name, setting] = /^remote\.(.*)\.(\w+)$/.exec(key) ?? [];
    if (name === undefined) continue;
    const remote = remotes.get(name) ?? { refspecs: [] };
    if (setting === 'fetch') remote.refspecs.push(value);
    else remote[setting === 'url' ? 'url' : 'pushUrl'] ??= value;
    remotes.set(name, remote);
  }
  return remotes;
}
