// Tests candidate commits in the scratch worktree, and remembers what has passed.

import { type Check, type Failure, type RunningOptions, runChecks } from '../checkouts/check-run.js';
import { type Scratch, UPDATE_SUBMODULES } from '../checkouts/scratch.js';
import { setUp } from '../checkouts/set-up.js';
import type { CommandLine } from '../generated/types.js';
import type { CodeCommit } from '../git/revisions.js';
import type { Context } from '../ledger/context.js';
import { commandText } from '../model/command-line.js';
import { sameCommand } from '../model/rules/evidence.js';

export interface CheckOptions extends Pick<RunningOptions, 'signal' | 'timeoutMs'> {
  onProgress(line: string): void;
}

/** The rules finish a resumed task only on an observation of its new holder's, so this stands in where nothing is required. */
export const LOOK_AT_COMMIT: CommandLine = { words: ['git', 'rev-parse', 'HEAD^{tree}'], folder: '.' };

export class Checker {
  /** How many times any command had to be run on a candidate. */
  rounds = 0;
  /** Commands that failed and then passed on the same content. The caller takes them out to record them. */
  readonly flaky: { failed: Check; passed: Check }[] = [];
  private readonly context: Context;
  private readonly scratch: Scratch;
  private readonly options: CheckOptions;
  /** The latest run of each command on each tree. A pass is reused only for the identical tree. */
  private readonly latest = new Map<string, { check: Check; passed: boolean }>();

  constructor(context: Context, scratch: Scratch, options: CheckOptions) {
    this.context = { ...context, repository: scratch.repository };
    this.scratch = scratch;
    this.options = options;
  }

  passOf({ tree }: CodeCommit, command: CommandLine): Check | undefined {
    const run = this.latest.get(keyOf(tree, command));
    return run?.passed ? run.check : undefined;
  }

  /** Stops at the first command that fails. Undefined means that all have passed on this very tree. */
  async test(
    candidate: CodeCommit,
    commands: CommandLine[],
    setup: CommandLine[],
    what: string,
  ): Promise<Failure | undefined> {
    const lacking = commands.filter((command) => !this.passOf(candidate, command));
    if (lacking.length === 0) return undefined;
    this.rounds++;
    const isWhole = await this.scratch.checkOut(candidate.commit);
    this.scratch.markUsed();
    const options: RunningOptions = {
      ...this.options,
      onStart: (command) => {
        if (!sameCommand(command, LOOK_AT_COMMIT)) this.options.onProgress(`${what}: ${commandText(command)}`);
      },
      onEnd: (check, passed) => this.remember(candidate, check, passed),
    };
    // The update runs once more as a check, so that its failure is recorded, and blamed like any other.
    const update = { words: ['git', ...UPDATE_SUBMODULES], folder: '.' };
    const failure = !isWhole && (await runChecks(this.context, [update], options));
    if (failure) return { ...failure, isSetup: true };
    // A stale set-up can look like a bad change, so a failure is confirmed only after a fresh one.
    const again = lacking.some((command) => this.latest.has(keyOf(candidate.tree, command)));
    return (
      (await setUp(this.context, candidate.commit, setup, { ...options, again })) ??
      runChecks(this.context, lacking, options, candidate.tree)
    );
  }

  private remember({ tree }: CodeCommit, check: Check, passed: boolean): void {
    const key = keyOf(tree, check.command);
    const earlier = this.latest.get(key);
    if (passed && earlier && !earlier.passed) this.flaky.push({ failed: earlier.check, passed: check });
    this.latest.set(key, { check, passed });
  }
}

function keyOf(tree: string, { folder, words }: CommandLine): string {
  return JSON.stringify([tree, folder, words]);
}
