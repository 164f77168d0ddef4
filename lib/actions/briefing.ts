// Gathers what a worker should know of a task's past before it starts.
import type { Author, TaskWriteReply } from '../generated/types.js';
import { isAncestor } from '../git/history.js';
import { type Context, callerOf } from '../ledger/context.js';
import { readReports } from '../ledger/reports/reports.js';
import { readSnapshot } from '../ledger/snapshot.js';
import type { Written } from '../ledger/transaction.js';
import { LIMITS } from '../limits.js';
import { isWorkersClaim } from '../model/attempts.js';
import type { Board } from '../model/board.js';
import { concernsOf } from '../model/concerns.js';
import { isAcceptance } from '../model/proposals.js';
import { type Entry, hasEnded, type Run, type Task } from '../model/state.js';
import { pastClaimsIn } from '../model/task-past.js';
import { policyOrWarn, requiredCommands } from '../project/policy.js';
import type { Policy } from '../project/policy-file.js';
import { mustLand } from '../project/project.js';
import type { Background, EarlierWork, Prerequisite, SentBack } from '../views/background.js';
import { claimBrief } from '../views/brief.js';
import { type EvidenceEntry, isEvidence } from '../views/entries.js';
import { endOfOutput } from '../views/output-text.js';
import { commentsWithCode, instructionsOf } from './instructions.js';
import { taskReply, writtenTask } from './task-write.js';
import { pathOfWorktree } from './whereabouts.js';

/** Looking for a prerequisite's commit in the worktree starts a process. */
const MOST_LOOKED_FOR = 20;

/** The reply to a claim. `policy` was read before the claim was made, so that reading it cannot fail the command afterwards. */
export async function claimReply(
  context: Context,
  written: Written,
  policy: Policy | null,
  budget?: number,
): Promise<TaskWriteReply & { brief: string }> {
  const reply = taskReply(context, written);
  const background = await backgroundOf(context, written.board, writtenTask(written), policy);
  return { ...reply, brief: claimBrief(reply.task, background, context.now(), budget || undefined) };
}

/**
 * Gathers the task's past for a brief. What cannot be looked up is left out, as the claim is made and must not fail
 * now.
 */
export async function backgroundOf(
  context: Context,
  board: Board,
  task: Task,
  known?: Policy | null,
): Promise<Background> {
  const history = board.effectiveHistory(task.uid);
  const [policy, instructions, sentBack, earlierWork, prerequisites] = await Promise.all([
    known === undefined ? policyOrWarn(context).catch(() => null) : known,
    instructionsOf(context, board, task),
    sentBackOf(context, board, history),
    earlierWorkOf(context, board, task, history),
    prerequisitesOf(context, board, task),
  ]);
  return {
    ...instructions,
    earlierReviews: instructions.earlierReviews.filter(({ id }) => id !== sentBack?.id),
    notes: instructions.notes.filter(({ id }) => id !== sentBack?.id),
    pastClaims: pastClaimsIn(history, task),
    sentBack,
    earlierWork,
    prerequisites,
    concerns: concernsOf(board, task, history),
    commands: requiredCommands(policy, task),
    setup: policy?.setup ?? [],
    mustSubmit: mustLand({ policy }, board, task),
  };
}

/** The latest reason why the task is to be done again, unless it has been submitted or finished since. */
async function sentBackOf(context: Context, board: Board, history: Entry[]): Promise<SentBack | null> {
  const reopensEnded = (entry: Entry): boolean =>
    entry.type === 'reopen' &&
    !isAcceptance(entry, history) &&
    board.entry(entry.preconditions.ownership as string)?.type !== 'block';
  const last = history.findLast(
    (entry) =>
      entry.annotations?.returned || entry.annotations?.submission || entry.type === 'done' || reopensEnded(entry),
  );
  if (!last || last.annotations?.submission || last.type === 'done') return null;
  const { why = 'reopened', evidence } = last.annotations?.returned ?? {};
  const failed = evidence ? board.entry(evidence) : undefined;
  const run =
    failed && isEvidence(failed)
      ? { sha256: failed.body.report.sha256, text: await outputOf(context, failed).catch(() => null) }
      : null;
  const reason = 'reason' in last.body ? last.body.reason : null;
  const comments = await commentsWithCode(context, board, history, last);
  return { id: last.id, why, by: last.author.agent, reason, comments, run };
}

/** The end of a captured run's output, if this clone can read it. */
export async function outputOf(context: Context, { body }: EvidenceEntry): Promise<string | null> {
  const [state] = await readReports(context, await readSnapshot(context, { quiet: true, writeNothing: true }), [
    body.report,
  ]);
  // The part of a CI log that is attached to a returned submission has been cut to what matters already.
  const room = body.kind === 'file' ? 2 * LIMITS.brief : LIMITS.brief / 4;
  return state?.status === 'intact' ? endOfOutput(state.bytes, room) : null;
}

/**
 * Where earlier work lies, latest first: the last claim, and the last one that captured or handed off anything, if that
 * was elsewhere. So a claim that was given up at once does not hide the work before it.
 */
function earlierWorkOf(context: Context, board: Board, task: Task, history: Entry[]): Promise<EarlierWork[]> {
  const claims = task.runs.flatMap((run) => {
    const entries = history.filter(({ preconditions }) => 'claim' in preconditions && preconditions.claim === run.id);
    // `move` claims an unheld task only to pass it on in the same command, so that claim stands for no work.
    const isFormality = entries.at(-1)?.sequence === board.entry(run.id)?.sequence && entries.at(-1)?.type === 'move';
    if (isFormality || !isWorkersClaim(board.entry(run.id) as Entry) || run.outcome === 'set-aside') return [];
    return { run, last: entries.findLast((entry) => entry.type === 'yield' || isEvidence(entry)) };
  });
  const latest = claims.at(-1);
  const recorded = claims.findLast(({ last }) => last);
  const isSamePlace =
    latest?.run.holder.worktree === recorded?.run.holder.worktree && latest?.run.branch === recorded?.run.branch;
  const shown = isSamePlace ? [recorded] : [latest, recorded];
  return Promise.all(
    shown.filter((each) => each !== undefined).map(({ run, last }) => describeClaim(context, board, run, last)),
  );
}

async function describeClaim(
  context: Context,
  board: Board,
  { holder, branch }: Run,
  last: Entry | undefined,
): Promise<EarlierWork> {
  const seen =
    last?.type === 'yield' ? last.body.handoff.fingerprint : last && isEvidence(last) ? last.body.after : undefined;
  const here: Author = callerOf(context);
  const isHere = holder.worktree === here.worktree;
  return {
    agent: holder.agent,
    machine: holder.key === here.key ? null : (board.key(holder.key)?.name ?? holder.key),
    isHere,
    path: isHere ? null : await pathOfWorktree(context.repository, holder.worktree).catch(() => null),
    branch: seen?.branch ?? branch,
    commit: seen?.head ?? null,
    submitted: last?.annotations?.submission !== undefined,
  };
}

function prerequisitesOf(
  { repository: { git, root } }: Context,
  board: Board,
  { definition, children }: Task,
): Promise<Prerequisite[]> {
  const describe = async (other: Task, index: number): Promise<Prerequisite> => {
    const end = hasEnded(other) ? board.entry(other.ownership) : undefined;
    const done = end?.type === 'done' ? end : undefined;
    const { commit = done?.body.fingerprint.head ?? null, target: branch = done?.body.fingerprint.branch ?? null } =
      done?.annotations?.landing ?? {};
    const isMissing =
      index < MOST_LOOKED_FOR &&
      commit !== null &&
      root !== null &&
      !(await isAncestor(git, commit, 'HEAD').catch(() => true));
    const text = end?.type === 'abandon' ? end.body.reason : (other.result ?? other.submission?.result ?? null);
    return {
      id: other.name,
      title: other.definition.title,
      state: other.state,
      landed: !!done?.annotations?.landing,
      text,
      commit,
      branch,
      isMissing,
    };
  };
  return Promise.all(board.tasks([...definition.after, ...children]).map(describe));
}
