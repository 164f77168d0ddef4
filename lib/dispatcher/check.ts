// The clean check of an attempt's commit. The worktree in which the agent worked has no say in it.
import { captureRequired } from '../actions/evidence/capture-required.js';
import { claimIfItLasted } from '../actions/task-write.js';
import type { Check, Failure } from '../checkouts/check-run.js';
import { isNetworkFault } from '../checkouts/network-fault.js';
import { refused } from '../errors.js';
import { checkStack, commandsFor } from '../gate/blame.js';
import { withChecker } from '../gate/checker.js';
import { type CodeCommit, requireCommit } from '../git/revisions.js';
import { Lander } from '../landing/lander.js';
import { RED_TARGET_LABEL, reportRedTarget } from '../landing/red-target.js';
import type { RunRequest, RunResult } from '../launcher/run-command.js';
import type { Proposal, Step } from '../ledger/compose.js';
import { storeReport } from '../ledger/reports/reports.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { transact } from '../ledger/transaction.js';
import { annotate } from '../model/annotation.js';
import type { Board } from '../model/board.js';
import { commandText } from '../model/command-line.js';
import { passed } from '../model/rules/evidence.js';
import type { Claim } from '../model/state.js';
import { runUnder, termsFor } from '../sandbox/confine.js';
import type { Attempt, Shortfall } from './attempt.js';
import { type Run, retryThroughOutage, show } from './job.js';

interface Findings {
  /** The runs to record under the claim, in order. */
  checks: Check[];
  /** For each run that passed only at its second try, the first. */
  earlierFailures: Map<Check, Check>;
  failure?: Failure;
  redTarget?: Failure;
}

/** Checks HEAD, which must hold all of the work, and records that under the claim. Undefined means that it has passed. */
export async function checkAttempt(run: Run, attempt: Attempt): Promise<Shortfall | undefined> {
  const { holder, task, target, before } = attempt;
  const tip = await requireCommit(holder.repository.git, 'HEAD');
  const findings = await check(run, attempt, tip).catch((error: unknown) => {
    if (!run.signal.aborted) throw error;
  });
  if (!findings) return undefined;
  const evidence = await record(attempt, findings);
  const { failure, redTarget } = findings;
  if (!failure) return scanShortfall(run, attempt);

  const what = `${failure.isSetup ? 'the set-up command ' : ''}'${commandText(failure.check.command)}'`;
  const text = `${what} ${passed(failure.check) ? failure.how : `did not pass (${outcomeOf(failure.check)})`}`;
  if (isNetworkFault(failure)) throw refused('setup-failed', `${what} could not reach the network`);
  if (redTarget && !task.definition.labels.includes(RED_TARGET_LABEL)) {
    await retryThroughOutage(run, () => reportRedTarget(new Lander(run.context), target, redTarget));
    return { outcome: 'red-target', text: `${what} did not pass, but neither does ${target.name} itself`, evidence };
  }
  return tip.tree === before
    ? { outcome: 'unchanged', text: `${holder.agent} changed nothing, and ${text}`, evidence }
    : { outcome: 'failed', text, evidence };
}

function check(run: Run, { job, task, target, policy }: Attempt, tip: CodeCommit): Promise<Findings> {
  const { context, settings, signal } = run;
  const options = {
    signal,
    timeoutMs: settings.timeoutMs,
    onProgress: (line: string): void => show(job, line),
    onWait: (): void => show(job, 'waiting for its check'),
  };
  // With no submission, the task's own commands are never held against the target: they may be meant to fail there.
  const stack = [{ task: { ...task, submission: null }, tip }];
  return withChecker(context, options, async (checker): Promise<Findings> => {
    const blame = await checkStack({ git: context.repository.git, checker, target, policy }, stack);
    const failure = 'redTarget' in blame ? blame.failure : blame.culprit?.failure;
    if (failure) {
      const redTarget = 'redTarget' in blame ? blame.redTarget : undefined;
      return { checks: [failure.check], earlierFailures: new Map(), failure, redTarget };
    }
    return {
      checks: commandsFor(policy, stack).flatMap((command) => checker.passOf(tip, command) ?? []),
      earlierFailures: new Map(checker.flaky.map((pair) => [pair.passed, pair.failed])),
    };
  });
}

/** Returns the envelope of the last run. */
async function record({ holder, task }: Attempt, { checks, earlierFailures }: Findings): Promise<string | undefined> {
  const snapshot = await readSnapshot(holder, { quiet: true });
  const captureOf = async ({ output, ...outcome }: Check): Promise<(board: Board) => Proposal> => {
    const body = { ...outcome, report: await storeReport(holder, snapshot, output, {}) };
    return (board): Proposal => {
      const preconditions = claimIfItLasted(board, task.uid, (task.claim as Claim).id);
      return { type: 'capture', subject: task.uid, preconditions, body };
    };
  };
  const steps: Step[] = [];
  for (const each of checks) {
    const failed = earlierFailures.get(each);
    const captureOfFailure = failed && (await captureOf(failed));
    if (captureOfFailure) steps.push((_, board) => captureOfFailure(board));
    const capture = await captureOf(each);
    steps.push((earlier, board) => ({
      ...capture(board),
      ...(failed && annotate({ flaky: { failure: earlier.at(-1) as string } })),
    }));
  }
  // The ledger has the task's own commands already, and the target has the policy's, so recording them discloses nothing.
  const { entries } = await transact(holder, { verb: 'run', request: { allowSecret: true }, decide: () => steps });
  return entries.at(-1)?.id;
}

/** A scan is about this clone's worktrees, so it runs in the task's own. */
async function scanShortfall(run: Run, { holder, task, policy }: Attempt): Promise<Shortfall | undefined> {
  if (!task.definition.scan) return undefined;
  const { context, signal } = run;
  // This also runs any command that has become required since the attempt began.
  const execute = (request: RunRequest): Promise<RunResult> =>
    runUnder(context, holder.repository, termsFor(context, policy), { ...request, unattended: context.repository });
  const result = await captureRequired(holder, { task: task.name }, { signal, run: execute });
  if (result.passed) return undefined;
  const report = result.reports.at(-1);
  return {
    outcome: 'failed',
    text: `'${report?.label}' did not pass (${report?.outcome})`,
    evidence: report?.envelope,
  };
}

function outcomeOf({ interruption, signal, exitStatus }: Check): string {
  return interruption ?? signal ?? `exit ${exitStatus}`;
}
