// Prepares a worktree with the policy's `setup` commands, and again only when what they would install has changed.
import { rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import { readFileIfPresent, savePrivateFile } from '../files.js';
import type { CommandLine } from '../generated/types.js';
import type { Git } from '../git/git.js';
import { listFiles } from '../git/revisions.js';
import type { Context } from '../ledger/context.js';
import { digestOf } from '../signing/canonical.js';
import { type Failure, type RunningOptions, runChecks } from './check-run.js';

/** The files by which package managers decide what to install. When one changes, the set-up is out of date. */
const MANIFESTS =
  /(^|\/)([^/]*[.-]lock(b|file|\.json|\.ya?ml)?|package\.json|npm-shrinkwrap\.json|go\.(mod|sum)|requirements[^/]*\.txt|pyproject\.toml|setup\.(py|cfg)|environment\.ya?ml|Gemfile|Makefile|justfile|Cargo\.toml|composer\.json|mix\.exs|pom\.xml|[^/]*\.(gradle(\.kts)?|csproj))$/;

/** The context's worktree must have `commit` checked out. */
export async function setUp(
  context: Context,
  commit: string,
  commands: CommandLine[],
  options: RunningOptions & { again?: boolean },
): Promise<Failure | undefined> {
  if (commands.length === 0) return undefined;
  const { git, gitDir } = context.repository;
  const mark = join(gitDir, 'handoff-setup');
  const stamp = digestOf({ commands, manifests: await manifestsOf(git, commit, commands) });
  if (!options.again && readFileIfPresent(mark)?.toString() === stamp) return undefined;
  rmSync(mark, { force: true });
  const failure = await runChecks(context, commands, options);
  if (failure) return { ...failure, isSetup: true };
  savePrivateFile(mark, stamp, { durable: false });
  return undefined;
}

/** A digest of a commit's manifests, and of the files that the set-up commands name, such as a script. */
export async function manifestsOf(git: Git, commit: string, commands: CommandLine[]): Promise<string> {
  const named = commands.flatMap(({ words }) => [...words, ...words.flatMap((word) => word.split(/[\s;&|=]+/))]);
  const paths = new Set(named.map((word) => posix.normalize(word)));
  return digestOf([...(await listFiles(git, commit))].filter(([path]) => MANIFESTS.test(path) || paths.has(path)));
}
