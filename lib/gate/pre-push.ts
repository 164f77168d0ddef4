// Runs the project's pre-push hook for a push of code. Our own pushes skip hooks, as they also move the ledger, and need
// the host's login, which the project's code should not get.
import { accessSync, constants, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { type Failure, type RunningOptions, runChecks } from '../checkouts/check-run.js';
import { Checkout } from '../checkouts/checkout.js';
import { refused } from '../errors.js';
import { ignoring, readFileIfPresent } from '../files.js';
import { type Repository, requireWorktree } from '../git/repository.js';
import { withScratchFolder } from '../git/scratch.js';
import { locateWorktrees } from '../git/worktrees.js';
import type { Context } from '../ledger/context.js';
import { HOUR } from '../limits.js';
import { CONFIG_HOOK_NAME, NEW_HOOK, OWN_PUSH } from '../project/hook-script.js';
import { policyAt } from '../project/policy.js';
import type { Target } from '../project/target.js';
import { termsFor } from '../sandbox/confine.js';
import { withoutUserInfo } from '../sandbox/tool-settings.js';
import { endOfOutput } from '../views/output-text.js';
import { lines } from '../views/text.js';
import { termsForHook } from './hook-terms.js';

export interface PrePushHook {
  /** The person's own copy, so that a change cannot edit the hook that judges it. */
  file: string;
  /** Whether git's config names hooks too, which only `git hook run` can start. */
  hasConfigured: boolean;
}

export interface CodePush {
  remote: string;
  branch: string;
  /** Null for a new branch. */
  from: string | null;
  to: string;
}

/** Undefined where there is no hook but ours. */
export async function findPrePushHook(repository: Repository): Promise<PrePushHook | undefined> {
  const { git, config, commonDir } = repository;
  const configured = config.has('core.hookspath') && (await git.textIfAny(['config', '--type=path', 'core.hooksPath']));
  const main = configured && (await locateWorktrees(repository)).find((each) => each.main)?.path;
  const file = join(configured ? resolve(main || git.cwd, configured) : join(commonDir, 'hooks'), 'pre-push');
  const hasFile = ignoring(
    [],
    () => accessSync(file, constants.X_OK) ?? readFileIfPresent(file)?.toString() !== NEW_HOOK,
  );
  const hasConfigured = [...config.keys()].some(
    (key) => /^hook\..*\.event$/.test(key) && key !== `hook.${CONFIG_HOOK_NAME}.event`,
  );
  if (hasConfigured && (await git.run(['hook', 'list', 'pre-push'])).status === 0) return { file, hasConfigured };
  return hasFile ? { file, hasConfigured: false } : undefined;
}

/** The checkout must have `push.to` checked out. Returns the hook's refusal. */
export function runPrePushHook(
  context: Context,
  checkout: Checkout,
  { file, hasConfigured }: PrePushHook,
  { remote, branch, from, to }: CodePush,
  options: RunningOptions,
): Promise<Failure | undefined> {
  const { pushUrl, url } = checkout.main.remotes.get(remote) ?? {};
  const ref = `refs/heads/${branch}`;
  return withScratchFolder(async (folder) => {
    const input = join(folder, 'input');
    writeFileSync(input, `${ref} ${to} ${ref} ${from ?? '0'.repeat(40)}\n`);
    // Paths and addresses travel in variables, so that the command which the ledger records names none.
    const script = hasConfigured
      ? 'git -c core.hooksPath="$HOOKS" hook run --to-stdin="$INPUT" pre-push -- "$REMOTE" "$URL"'
      : '"$HOOKS/pre-push" "$REMOTE" "$URL" <"$INPUT"';
    const address = pushUrl ?? url ?? remote;
    const values = {
      HOOKS: dirname(file),
      INPUT: input,
      REMOTE: remote,
      URL: options.sandbox ? withoutUserInfo(address) : address,
    };
    const env = {
      ...Object.fromEntries(Object.entries(values).map(([name, value]) => [`GIT_HANDOFF_${name}`, value])),
      [OWN_PUSH]: '1',
      // `submit` has uploaded the large files, with the host's login.
      GIT_LFS_SKIP_PUSH: '1',
    };
    // An alias runs in git's own shell, which Windows has too.
    const alias = `alias.pre-push=!${script.replaceAll('$', '$GIT_HANDOFF_')}`;
    const command = { words: ['git', '-c', alias, 'pre-push'], folder: '.' };
    const terms =
      options.sandbox && (await termsForHook(options.sandbox, checkout.repository, dirname(file), 'pre-push'));
    const sandbox = terms && { ...terms, readable: [...(terms.readable ?? []), folder] };
    const failure = await runChecks(context, checkout, [command], { ...options, env, sandbox, onStart: () => {} });
    // As for a person's push, only the exit status counts, and not the files that the hook leaves.
    return failure?.check.exitStatus === 0 ? undefined : failure;
  });
}

/** For a push of the caller's HEAD. The hook runs in the caller's worktree, as it would for `git push`. */
export async function assertHookAllows(context: Context, push: CodePush, target: Target): Promise<void> {
  const { repository } = context;
  const hook = await findPrePushHook(repository);
  if (!hook) return;
  const checkout = await Checkout.open(repository, requireWorktree(repository));
  const sandbox = context.isRun ? termsFor(context, await policyAt(repository.git, target)) : undefined;
  const failure = await runPrePushHook(context, checkout, hook, push, { timeoutMs: HOUR, sandbox, onStart: () => {} });
  if (!failure) return;
  const output = endOfOutput(failure.check.output);
  throw refused('hook-refused', lines(`the project's pre-push hook refuses the push of '${push.branch}'`, output), {
    data: { hook: 'pre-push' },
    hint: 'mend what it names, commit, and submit again',
  });
}
