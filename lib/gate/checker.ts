// The clean check. Its verdict is what a fresh clone of the commit would say after the policy's set-up: the checkout has
// the commit's files, the dependencies and the policy's `keep`, and nothing else.
import { type Lease, leaseCheckout } from '../checkouts/check-checkout.js';
import { assertNotStopped, type Check, type Failure, type RunningOptions, runChecks } from '../checkouts/check-run.js';
import { inCheckTurn } from '../checkouts/check-turn.js';
import type { Checkout } from '../checkouts/checkout.js';
import type { CommandLogging } from '../checkouts/command-log.js';
import { type SetUpPolicy, setUp } from '../checkouts/set-up.js';
import type { CommandLine } from '../generated/types.js';
import type { CodeCommit } from '../git/revisions.js';
import type { Context } from '../ledger/context.js';
import { touchLock, withLock } from '../ledger/lock.js';
import { MINUTE } from '../limits.js';
import type { Maker } from '../model/authorship.js';
import { commandText } from '../model/command-line.js';
import { sameCommand } from '../model/rules/evidence.js';
import { assertSandboxStarts } from '../sandbox/availability.js';
import { termsFor } from '../sandbox/confine.js';
import { digestOf } from '../signing/canonical.js';
import { Passes } from './passes.js';

export interface CheckOptions extends Pick<RunningOptions, 'signal' | 'timeoutMs'> {
  onProgress(line: string): void;
  /** Called once, if another landing or check in this clone must end first. */
  onWait?(): void;
}

interface Run {
  check: Check;
  passed: boolean;
  /** An earlier checker ran it. */
  isRemembered?: boolean;
}

/** The rules finish a resumed task only on an observation of its new holder's, so this stands in where nothing is required. */
export const LOOK_AT_COMMIT: CommandLine = { words: ['git', 'rev-parse', 'HEAD^{tree}'], folder: '.' };

const UPDATE_SUBMODULES: CommandLine = {
  words: ['git', 'submodule', '--quiet', 'update', '--init', '--recursive', '--force'],
  folder: '.',
};

/** Lends `work` a checker. A clone has one at work at a time, so that they share one checkout and its dependencies. */
export function withChecker<Result>(
  context: Context,
  options: CheckOptions,
  work: (checker: Checker) => Promise<Result>,
): Promise<Result> {
  const { repository } = context;
  let hasWaited = false;
  const waitInLine = (): void => {
    assertNotStopped(options.signal);
    if (!hasWaited) options.onWait?.();
    hasWaited = true;
  };
  const lend = async (): Promise<Result> => {
    const checker = new Checker(context, options);
    const heartbeat = setInterval(() => touchLock(repository, 'land'), MINUTE);
    try {
      return await work(checker);
    } finally {
      clearInterval(heartbeat);
      checker.release();
    }
  };
  return withLock(repository, 'land', lend, waitInLine);
}

export class Checker {
  /** How many times any command had to be run on a candidate. */
  rounds = 0;
  /** Commands that failed and then passed on the same content. The caller takes them out to record them. */
  readonly flaky: { failed: Check; passed: Check }[] = [];
  /** The names of the tasks that the next checks are about. Their logs get the output. */
  tasks: string[] = [];
  private readonly context: Context;
  private readonly options: CheckOptions;
  private readonly passes: Passes;
  /** The latest run of each command on each tree, as far as this checker has run or relied on one. */
  private readonly latest = new Map<string, Run>();
  /** Its checkouts, by whether confined commands run there. */
  private readonly leases = new Map<boolean, Lease>();
  /** For each of those, the commit whose files it has, untouched by any command. */
  private readonly untouchedAt = new Map<boolean, string>();
  private checksRunsWork = false;

  constructor(context: Context, options: CheckOptions) {
    this.context = context;
    this.options = options;
    this.passes = new Passes(context.repository);
  }

  /** Says whose work the next checks are about. Throws `no-sandbox` if that must be confined, and cannot be. */
  async turnTo(makers: Maker[], policy: SetUpPolicy | null): Promise<void> {
    this.checksRunsWork = makers.includes('run');
    if (this.isConfined) await assertSandboxStarts(this.context, policy?.network ?? []);
  }

  /** The pass on which `test` has let this tree through. It names the given commit, which may be another with that tree. */
  passOf({ commit, tree }: CodeCommit, command: CommandLine): Check | undefined {
    const run = this.latest.get(this.runKey(tree, command));
    if (!run?.passed) return undefined;
    const { check } = run;
    if (check.after.head !== commit)
      run.check = { ...check, before: { ...check.before, head: commit }, after: { ...check.after, head: commit } };
    return run.check;
  }

  /**
   * Stops at the first command that fails. Undefined means that all have passed on this very tree, now or in an earlier
   * clean check. With `now`, an earlier one does not count, as for a target that is suspected of having turned red.
   */
  async test(
    candidate: CodeCommit,
    commands: CommandLine[],
    policy: SetUpPolicy | null,
    what: string,
    { now = false } = {},
  ): Promise<Failure | undefined> {
    const runs = commands.map((command) => this.latestRun(candidate, command, policy));
    if (runs.every((run) => run?.passed && !(now && run.isRemembered))) return undefined;
    this.rounds++;
    // Stale dependencies or a neighbour can look like a bad change, so a failure is confirmed without either.
    const confirms = runs.some((run) => run && !run.passed);
    const onEnd = (check: Check, passed: boolean): void => this.record(candidate, policy, check, passed);
    // Every command runs, even one that has passed before, since a later one may need what it builds.
    return this.inCleanCheckout(candidate, policy, { what, confirms }, (checkout, options) =>
      runChecks(this.context, checkout, commands, { ...options, onEnd }, candidate.tree),
    );
  }

  /** Runs `work` on the candidate's files and dependencies, unless the set-up fails. */
  inCleanCheckout(
    { commit }: CodeCommit,
    policy: SetUpPolicy | null,
    { what, confirms = false }: { what: string; confirms?: boolean },
    work: (checkout: Checkout, options: RunningOptions) => Promise<Failure | undefined>,
  ): Promise<Failure | undefined> {
    const { context } = this;
    const { signal, timeoutMs, onProgress } = this.options;
    const onStart = (command: CommandLine): void => {
      if (!sameCommand(command, LOOK_AT_COMMIT)) onProgress(`${what}: ${commandText(command)}`);
    };
    const loggingOf = (command: CommandLine): CommandLogging | undefined => {
      const isSetUp = policy?.setup.some((each) => sameCommand(each, command));
      const logging = { tasks: this.tasks, kind: isSetUp ? ('set-up' as const) : ('check' as const), on: what };
      return sameCommand(command, LOOK_AT_COMMIT) ? undefined : logging;
    };
    const options = { signal, timeoutMs, onStart, loggingOf, sandbox: termsFor(context, policy, this.checksRunsWork) };
    let hasWaited = false;
    const whileWaiting = (): void => {
      assertNotStopped(signal);
      if (!hasWaited) onProgress(`${what}: waiting for another check on this machine`);
      hasWaited = true;
    };
    return inCheckTurn(context.repository, { alone: confirms, whileWaiting }, async () => {
      const checkout = await this.checkoutAt(commit);
      this.untouchedAt.delete(this.isConfined);
      return (
        (await this.fetchSubmodules(checkout, options)) ??
        (await setUp(context, checkout, commit, policy, { ...options, clean: true, afresh: confirms })) ??
        work(checkout, options)
      );
    });
  }

  /** The checkout, with the tracked files of this commit. What earlier commands have left beside them is still there. */
  checkoutAt(commit: string): Promise<Checkout> {
    return this.lend(commit, this.isConfined);
  }

  /** The same for merging, which may start the person's merge drivers. No confined command has run in it. */
  mergingCheckoutAt(commit: string): Promise<Checkout> {
    return this.lend(commit, false);
  }

  release(): void {
    for (const lease of this.leases.values()) lease.release();
    this.leases.clear();
  }

  private get isConfined(): boolean {
    return termsFor(this.context, null, this.checksRunsWork) !== undefined;
  }

  private async lend(commit: string, isConfined: boolean): Promise<Checkout> {
    const isThere = this.untouchedAt.get(isConfined) === commit;
    this.untouchedAt.delete(isConfined);
    const held = this.leases.get(isConfined);
    const lease = held ?? (await leaseCheckout(this.context.repository, commit, isConfined));
    this.leases.set(isConfined, lease);
    if (held && !isThere) await held.checkout.switchTo(commit);
    this.untouchedAt.set(isConfined, commit);
    return lease.checkout;
  }

  /** A confined run and an unconfined one never stand in for each other. */
  private runKey(tree: string, { folder, words }: CommandLine): string {
    return JSON.stringify([tree, folder, words, this.isConfined]);
  }

  private passKey(tree: string, command: CommandLine, policy: SetUpPolicy | null): string {
    return digestOf([this.runKey(tree, command), policy?.setup ?? [], policy?.keep ?? [], policy?.network ?? []]);
  }

  private latestRun({ tree }: CodeCommit, command: CommandLine, policy: SetUpPolicy | null): Run | undefined {
    const key = this.runKey(tree, command);
    const check = this.latest.has(key) ? undefined : this.passes.find(this.passKey(tree, command, policy));
    if (check) this.latest.set(key, { check, passed: true, isRemembered: true });
    return this.latest.get(key);
  }

  private record({ tree }: CodeCommit, policy: SetUpPolicy | null, check: Check, passed: boolean): void {
    const key = this.runKey(tree, check.command);
    const earlier = this.latest.get(key);
    if (passed && earlier && !earlier.passed) this.flaky.push({ failed: earlier.check, passed: check });
    this.latest.set(key, { check, passed });
    if (passed) this.passes.save(this.passKey(tree, check.command, policy), check);
    else this.passes.forget(this.passKey(tree, check.command, policy));
  }

  /** An update that fails is run once more as a check, so that it is recorded and blamed like a failed set-up. */
  private async fetchSubmodules(checkout: Checkout, options: RunningOptions): Promise<Failure | undefined> {
    if (!(await checkout.updateSubmodules({ force: true }))) return undefined;
    const failure = await runChecks(this.context, checkout, [UPDATE_SUBMODULES], options);
    return failure && { ...failure, isSetup: true };
  }
}
