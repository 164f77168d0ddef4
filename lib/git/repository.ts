import { realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { invalid } from '../errors.js';
import { complaintOf, type Environment, Git } from './git.js';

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
  /** The `handoff.*` settings and `user.name`, by lower-case key. */
  config: Map<string, string>;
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
    here.run(['config', '-z', '--get-regexp', '^(handoff\\.|user\\.name$)']),
  ]);
  if (found.status !== 0) {
    throw invalid('not-a-repository', complaintOf(found), {
      hint: "run this inside a git repository, or 'git init' first",
    });
  }
  const [format, commonDir = '', gitDir = '', inside, up = '', prefix = ''] = found.stdout.toString().split('\n');
  if (format !== 'sha1') {
    throw invalid('unsupported-repository', `repositories in the ${format} object format are not supported`);
  }
  const base = realpathSync(cwd);
  const root = inside === 'true' ? resolve(base, up) : null;
  const [common, own] = [realpathSync(resolve(base, commonDir)), realpathSync(resolve(base, gitDir))];
  const location = [`--git-dir=${own}`, ...(root ? [`--work-tree=${root}`] : [])];
  return {
    git: new Git(root ?? own, withoutLocation(env), location),
    commonDir: common,
    gitDir: own,
    root,
    folder: prefix.replace(/\/$/, '') || '.',
    config: parseConfig(settings.stdout.toString()),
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

function parseConfig(output: string): Map<string, string> {
  const entries = output.split('\0').slice(0, -1);
  return new Map(
    entries.map((entry) => {
      const newline = entry.indexOf('\n');
      return newline < 0 ? [entry, 'true'] : [entry.slice(0, newline), entry.slice(newline + 1)];
    }),
  );
}
