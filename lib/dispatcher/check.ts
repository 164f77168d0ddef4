// The check of an attempt's work.

import { captureRequired } from '../actions/evidence/capture-required.js';
import type { EvidenceView } from '../generated/types.js';
import { Lander } from '../landing/lander.js';
import { RED_TARGET_LABEL, reportRedTarget } from '../landing/red-target.js';
import { commandText } from '../model/command-line.js';
import type { Attempt, Shortfall } from './attempt.js';
import { type Run, retryThroughOutage, show } from './job.js';
import { targetFailure } from './preflight.js';

export async function checkAttempt(run: Run, attempt: Attempt): Promise<Shortfall | undefined> {
  const { job, holder, task } = attempt;
  const { timeoutMs } = run.settings;
  show(job, 'running the required commands');
  // The preflight has warned of a project that requires nothing.
  const quiet = { ...holder, warn: (): void => {} };
  const { reports, passed } = await captureRequired(quiet, { task: task.name, timeoutMs }, { signal: run.signal });
  if (run.signal.aborted) return undefined;
  if (!passed)
    return failureOf(
      run,
      attempt,
      reports.find((report) => !report.passed),
    );
  return undefined;
}

async function failureOf(run: Run, attempt: Attempt, report: EvidenceView | undefined): Promise<Shortfall> {
  const { task, target, policy, before, holder } = attempt;
  if (!report) return { outcome: 'failed', text: 'the required commands changed files that git does not ignore' };
  const [text, evidence] = [`'${report.label}' did not pass (${report.outcome})`, report.envelope];
  const isProjects = policy?.require.some((command) => commandText(command) === report.label);
  const red =
    isProjects && !task.definition.labels.includes(RED_TARGET_LABEL) && (await targetFailure(run, target, policy));
  if (red && commandText(red.check.command) === report.label) {
    await retryThroughOutage(run, () => reportRedTarget(new Lander(run.context), target, red));
    return { outcome: 'red-target', text: `${text}, but neither does it on ${target.name}`, evidence };
  }
  return report.content === before
    ? { outcome: 'unchanged', text: `${holder.agent} changed nothing, and ${text}`, evidence }
    : { outcome: 'failed', text, evidence };
}
