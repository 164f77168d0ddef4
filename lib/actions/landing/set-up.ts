// Prepares a worktree with the policy's `setup` commands, and again only when what they would install has changed.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readFileIfPresent, savePrivateFile } from '../../files.js';
import type { CommandLine } from '../../generated/types.js';
import type { Git } from '../../git/git.js';
import { listFiles } from '../../git/revisions.js';
import type { Context } from '../../ledger/context.js';
import { digestOf } from '../../signing/canonical.js';
import { type Failure, type RunningOptions, runChecks } from './check-run.js';

/** The files by which package managers decide what to install. When one changes, the set-up is out of date. */
const MANIFESTS =
  /(^|\/)([^/]*[.-]lock(b|file|\.json|\.ya?ml)?|package\.json|npm-shrinkwrap\.json|go\.(mod|sum)|requirements[^/]*\.txt|pyproject\.toml|setup\.(py|cfg)|environment\.ya?ml|Gemfile|Cargo\.toml|composer\.json|mix\.exs|pom\.xml|[^/]*\.(gradle(\.kts)?|csproj))$/;

/** The context's worktree must have `commit` checked out. */
export async function setUp(
  context: Context,
  commit: string,
  commands: CommandLine[],
  options: RunningOptions,
): Promise<Failure | undefined> {
  if (commands.length === 0) return undefined;
  const { git, gitDir } = context.repository;
  const mark = join(gitDir, 'handoff-setup');
  const stamp = digestOf({ commands, manifests: await manifestsOf(git, commit) });
  if (readFileIfPresent(mark)?.toString() === stamp) return undefined;
  rmSync(mark, { force: true });
  const failure = await runChecks(context, commands, options);
  if (failure) return { ...failure, isSetup: true };
  savePrivateFile(mark, stamp, { durable: false });
  return undefined;
}

/** A digest of a commit's manifests. */
export async function manifestsOf(git: Git, commit: string): Promise<string> {
  return digestOf([...(await listFiles(git, commit))].filter(([path]) => MANIFESTS.test(path)));
}
