// Runs required commands on candidate commits, in the scratch worktree.
import { join } from 'node:path';
import { HandoffError, refused } from '../../errors.js';
import type { CommandLine, CommandRun, Fingerprint } from '../../generated/types.js';
import type { CodeCommit } from '../../git/revisions.js';
import type { Context } from '../../ledger/context.js';
import { commandText } from '../../model/command-line.js';
import { sameCommand, shortfall } from '../../model/rules/evidence.js';
import { listOf } from '../../views/text.js';
import type { Workspace } from '../../workspace/fingerprint.js';
import { localWords } from '../../workspace/portable.js';
import { type RunRequest, type RunResult, runCommand } from '../../workspace/run-command.js';
import { observe } from '../evidence/observe.js';
import type { Scratch } from './scratch.js';

/** A run whose output is not stored yet. Most runs of a bisection are never recorded. */
export interface Check extends Omit<CommandRun, 'report'> {
  output: Buffer;
}

export interface Failure {
  check: Check;
  /** Completes a sentence that starts with the command. */
  how: string;
  isSetup: boolean;
}

export interface CheckOptions extends Pick<RunRequest, 'signal' | 'timeoutMs'> {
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
    await this.scratch.checkOut(candidate.commit);
    this.scratch.markUsed();
    let workspace = await observe(this.context);
    let failure: Failure | undefined;
    const runAll = async (list: CommandLine[], isSetup: boolean): Promise<boolean> => {
      for (const command of list) {
        if (!sameCommand(command, LOOK_AT_COMMIT)) this.options.onProgress(`${what}: ${commandText(command)}`);
        const before = workspace.fingerprint;
        const result = await this.run(command);
        workspace = await observe(this.context);
        const how = this.judge(candidate, command, result, before, workspace);
        if (!how) continue;
        failure = { check: (this.latest.get(keyOf(candidate.tree, command)) as { check: Check }).check, how, isSetup };
        return false;
      }
      return true;
    };
    await this.scratch.setUp(candidate.commit, setup, () => runAll(setup, true));
    if (!failure) await runAll(lacking, false);
    return failure;
  }

  private async run(command: CommandLine): Promise<RunResult> {
    const { repository, home } = this.context;
    const { signal, timeoutMs } = this.options;
    const cwd = join(repository.root as string, command.folder);
    const result = await runCommand({
      words: localWords(home, command),
      cwd,
      env: repository.git.env,
      signal,
      timeoutMs,
    }).catch((error: unknown): RunResult => {
      // A change can delete the program or its folder. A shell would say so and exit 127.
      if (!(error instanceof HandoffError && error.code === 'cannot-run')) throw error;
      return {
        exitStatus: 127,
        signal: null,
        interruption: null,
        durationMs: 0,
        output: Buffer.from(`${error.message}\n`),
      };
    });
    assertNotStopped(signal);
    return result;
  }

  /** Remembers the run, and says how it failed, if it did. */
  private judge(
    { tree }: CodeCommit,
    command: CommandLine,
    result: RunResult,
    before: Fingerprint,
    after: Workspace,
  ): string | undefined {
    const check: Check = { kind: 'command', command, ...result, before, after: after.fingerprint };
    const why = shortfall(check, tree);
    const key = keyOf(tree, command);
    const earlier = this.latest.get(key);
    if (!why && earlier && !earlier.passed) this.flaky.push({ failed: earlier.check, passed: check });
    this.latest.set(key, { check, passed: !why });
    if (why === 'failed') return result.interruption === 'timeout' ? 'ran out of time' : 'failed';
    const paths = listOf(after.changes.map(({ path }) => path));
    return why && `left other files than the commit's${paths && ` (${paths}), which git must ignore`}`;
  }
}

export function assertNotStopped(signal: AbortSignal | undefined): void {
  if (signal?.aborted)
    throw refused('interrupted', 'the landing was interrupted', { hint: "run 'git handoff land' again" });
}

function keyOf(tree: string, { folder, words }: CommandLine): string {
  return JSON.stringify([tree, folder, words]);
}
