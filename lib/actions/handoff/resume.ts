import { refused } from '../../errors.js';
import type { Caveat, Inspection, ResumeReply, ResumeStatement } from '../../generated/types.js';
import { readBranch } from '../../git/content.js';
import { readRef } from '../../git/refs.js';
import { requireWorktree } from '../../git/repository.js';
import type { AppliedWork } from '../../git/work-apply.js';
import { mayHaveHappened } from '../../ledger/aftermath.js';
import type { Context } from '../../ledger/context.js';
import { readSnapshot, type Snapshot } from '../../ledger/snapshot.js';
import { ATTACHMENTS_MS, withAttachments } from '../../ledger/sync/attachments.js';
import { type DecisionInput, transact, type Written } from '../../ledger/transaction.js';
import { assertRevision } from '../../model/rules/definition.js';
import { assertResumable } from '../../model/rules/handoff.js';
import type { EntryOf, HandoffEntry, Task } from '../../model/state.js';
import { applyLine, briefText, canApply, onceApplied, resumeLine } from '../../views/brief.js';
import { toTaskView } from '../../views/task-view.js';
import { formatDuration, oneLine } from '../../views/text.js';
import { backgroundOf } from '../briefing.js';
import { assertNotSubmitted } from '../ownership/own-gate.js';
import { assertTtl, expiry, lifecycle, type TaskRequest, taskReply, writtenTask } from '../task-write.js';
import { assertWhereMoved, resumeThere, whereLeft } from '../whereabouts.js';
import { unpackWork } from './carry.js';
import { examineHandoff } from './examine.js';
import { type FoundHandoff, findHandoff } from './find-handoff.js';

const NAMED_PATHS = 20;

export interface ResumeRequest extends TaskRequest {
  /** What the caller accepts about the handoff. Those that apply go on the record. */
  acknowledge?: Caveat[];
  /** First lay the work that the handoff carries over this worktree. */
  apply?: boolean;
  ttlMs?: number;
  budget?: number;
}

/** A handoff that passed its checks, and the task as it was then. */
export interface CheckedHandoff {
  task: Task;
  inspection: Inspection;
  branch: string | null;
}

/** Checks a handoff and recovers its reports, then claims that very handoff. */
export async function resume(context: Context, request: ResumeRequest = {}): Promise<ResumeReply> {
  assertTtl(request.ttlMs);
  let checked: CheckedHandoff | undefined;
  let applied: AppliedWork | undefined;
  const written = await transact(context, {
    verb: 'resume',
    request,
    ownership: true,
    prepare: async (input) => {
      const found = findHandoff(input.board, input.caller, request.task);
      await assertWhereMoved(context.repository, found.task);
      checked = await checkHandoff(context, input, found, request);
      // Files are applied before the claim. If this process dies in between, a repeat finds them in place and claims.
      if (request.apply) applied = await unpackWork(context, found);
      if (applied?.changed) {
        checked.branch = applied.branch;
        context.warn(
          `applied the carried work; this worktree is ${applied.branch ? `on '${applied.branch}'` : 'on a detached HEAD'}`,
        );
      }
      return checked;
    },
    decide: (input, prepared) => [resumeStatement(input, prepared, request)],
  }).catch(async (error: unknown) => {
    if (!mayHaveHappened(error)) await applied?.undo();
    throw error;
  });
  return resumeReply(context, written, checked?.inspection, request);
}

/** Throws unless the caller may resume this handoff as it is. */
export async function checkHandoff(
  context: Context,
  { snapshot, caller }: DecisionInput,
  found: FoundHandoff,
  request: ResumeRequest,
): Promise<CheckedHandoff> {
  requireWorktree(context.repository);
  const { task } = found;
  assertNotSubmitted(task, 'resume');
  assertResumable(task, caller.agent);
  const examined = await examineFetching(context, snapshot, found, request);
  const inspection = request.apply ? onceApplied(examined) : examined;
  assertSound(task, inspection);
  const drifted = inspection.checks.drift.status === 'drifted' && inspection.needs.includes('drift');
  assertAcknowledged(task, inspection, request, drifted ? await whereLeft(context.repository, task) : null);
  // A budget that is too small must be refused before the claim, not after it.
  briefText(toTaskView(snapshot.board, task, context.now()), inspection, request.budget);
  return { task, inspection, branch: await readBranch(context.repository.git) };
}

/** A change of ownership fetches only the ledger, so what the handoff names is fetched when it turns out to be missing. */
async function examineFetching(
  context: Context,
  snapshot: Snapshot,
  found: FoundHandoff,
  { offline, apply }: ResumeRequest,
): Promise<Inspection> {
  const examined = await examineHandoff(context, snapshot, found);
  const { home } = snapshot;
  if (!home || offline) return examined;
  const { repository } = context;
  const { carry } = found.entry.body.handoff;
  const lacksWork = apply && carry?.shared && !(await readRef(repository.git, home.fetchedRef(`work/${carry.commit}`)));
  const lacksReport = examined.checks.reports.items.some(
    ({ status, evidence }) => status !== 'intact' && !evidence.withheld,
  );
  if (!(lacksWork || lacksReport)) return examined;
  const fetched = await withAttachments(context, snapshot, apply ? home : home.within(repository, ATTACHMENTS_MS));
  return examineHandoff(context, fetched, found);
}

export function resumeStatement(
  { board, caller, time }: DecisionInput,
  checked: CheckedHandoff,
  request: ResumeRequest,
): ResumeStatement {
  const { inspection, branch } = checked;
  const task = board.requireTask(checked.task.uid);
  assertResumable(task, caller.agent);
  assertRevision(task, checked.task.revision.id);
  return {
    type: 'resume',
    subject: task.uid,
    preconditions: { ownership: task.ownership, handoff: inspection.id },
    body: {
      ...lifecycle(task, request),
      generation: task.generation + 1,
      expiresAt: expiry(time, request.ttlMs),
      branch,
      acknowledged: inspection.needs,
    },
  };
}

/** Without an inspection, as when an operation is repeated, the handoff is examined as it is now. */
export async function resumeReply(
  context: Context,
  written: Written,
  inspection: Inspection | undefined,
  request: ResumeRequest,
): Promise<ResumeReply> {
  const reply = taskReply(context, written);
  const entry = written.board.entry(
    (written.entries.at(-1) as EntryOf<'resume'>).preconditions.handoff,
  ) as HandoffEntry;
  const handoff: Inspection = inspection
    ? { ...inspection, status: 'resumed' }
    : await examineHandoff(context, await readSnapshot(context), { task: writtenTask(written), entry });
  const background = await backgroundOf(context, written.board, writtenTask(written));
  return { ...reply, handoff, brief: briefText(reply.task, handoff, request.budget, background) };
}

/** Refuses a handoff that was replaced, is badly signed or has a corrupt report. No acknowledgement overrides this. */
function assertSound({ name }: Task, { status, checks }: Inspection): void {
  const hint = `run 'git handoff verify'; to start without the handoff, run 'git handoff close ${name}' and claim the task`;
  if (status !== 'waiting') {
    throw refused('handoff-changed', `that handoff of '${name}' has been replaced`, {
      hint: `run 'git handoff inspect ${name}'`,
    });
  }
  if (checks.signature.status !== 'valid')
    throw refused('bad-signature', `cannot resume '${name}': the handoff's signature is bad`, { hint });
  const corrupt = checks.reports.items
    .filter((item) => item.status === 'corrupt')
    .map(({ evidence }) => evidence.sha256);
  if (corrupt.length === 0) return;
  throw refused('evidence-corrupt', `cannot resume '${name}': report ${corrupt[0]} is corrupt`, {
    data: { task: name, reports: corrupt },
    hint,
  });
}

function assertAcknowledged(
  { name }: Task,
  inspection: Inspection,
  { acknowledge = [], apply }: ResumeRequest,
  path: string | null,
): void {
  const needs = inspection.needs.filter((caveat) => !acknowledge.includes(caveat));
  const [first] = needs;
  if (!first) return;
  const reasons = needs.map((caveat) => explain(caveat, inspection));
  const offer = canApply(inspection)
    ? `it carries the sender's files; to get them, run: ${applyLine(name, inspection)}\n`
    : '';
  const there = path === null ? '' : `it was left in another worktree; run: ${resumeThere(path, name)}\n`;
  const again = (apply ? applyLine : resumeLine)(name, inspection);
  throw refused(`handoff-${first === 'drift' ? 'drifted' : first}`, `cannot resume '${name}': ${reasons.join('; ')}`, {
    data: { task: name, needs, paths: inspection.checks.drift.paths, worktree: path },
    hint: `${there}${offer}read it with 'git handoff inspect ${name}'; to take it as it is, run: ${again}`,
  });
}

function explain(caveat: Caveat, { origin, checks: { age, reports, definition, drift } }: Inspection): string {
  if (caveat === 'stale') return `it was observed ${formatDuration(age.seconds * 1000)} ago`;
  if (caveat === 'degraded') {
    const lacking = reports.items.find(({ status }) => status === 'unavailable');
    const causes = [
      origin === 'recover' && 'it was recovered, not handed over',
      lacking && `a report is unavailable (${lacking.why})`,
    ];
    return causes.filter(Boolean).join(', and ');
  }
  const more = drift.paths.length > NAMED_PATHS || !drift.complete ? ['others that are not named here'] : [];
  const paths = [...drift.paths.slice(0, NAMED_PATHS).map((path) => oneLine(path)), ...more].join(', ');
  const causes = [
    definition.status === 'changed' && 'the task was edited after the handoff',
    drift.status === 'drifted' && `the working files differ from the handoff's: ${paths}`,
    drift.status === 'unknown' && 'the working files could not be compared',
  ];
  return causes.filter(Boolean).join(', and ');
}
