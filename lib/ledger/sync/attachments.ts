// Attachments are the reports and the carried work that a ledger names. They can be large and a host can refuse them, so
// they travel apart from the ledger, after it, and outside the lock that claims queue on.
import { asHandoffError, HandoffError, unavailable } from '../../errors.js';
import type { LeftReport } from '../../generated/types.js';
import { readRefs, swapRefs } from '../../git/refs.js';
import { pushRefs } from '../../git/transport.js';
import type { Entry, EntryOf } from '../../model/state.js';
import { leftReportsText } from '../../views/sharing-text.js';
import { orWarn } from '../aftermath.js';
import type { Context } from '../context.js';
import { mergeReports, outgoingReports } from '../reports/replicate.js';
import type { ReportSource } from '../reports/reports.js';
import { ReportSender } from '../reports/sender.js';
import { readSnapshot, readStoreRefs, remoteTrouble, type Snapshot } from '../snapshot.js';
import { outgoingWork, workRef } from '../work-refs.js';
import { pull, untilWon } from './exchange.js';
import { fetchAttachments } from './fetch.js';
import type { Home } from './home.js';
import type { Integrated } from './integrate.js';
import { pushLargeFiles } from './large-files.js';

/** The time that a change of ownership spends on attachments, at most. */
export const ATTACHMENTS_MS = 10_000;

export interface AttachmentOptions {
  /** Fetch the remote's, even if nothing is to be sent. */
  fetch?: boolean;
  /** The snapshot does not come from a fetch that this command made. */
  stale?: boolean;
  /** The caller holds the remote lock. */
  isInTurn?: boolean;
}

/** Whether the operations that a pull took in may name attachments. */
export function bringsAttachments({ verified, received }: Integrated): boolean {
  if (!verified) return false;
  const { board } = verified;
  for (let position = board.store.size; position > 0; position--) {
    const { sequence, type } = board.entryAt(position) as Entry;
    if (sequence <= board.store.sequence - received) break;
    if (type === 'capture' || type === 'scan' || type === 'yield') return true;
  }
  return false;
}

/**
 * Returns the reports that the host refused, and warns of them. If the link fails it throws, with what is left in the
 * error's `data.reportsLeft`.
 */
export async function exchangeAttachments(
  context: Context,
  home: Home,
  snapshot: Snapshot,
  { fetch, stale, isInTurn }: AttachmentOptions,
): Promise<LeftReport[]> {
  const sender = new ReportSender(context, home);
  const ref = home.fetchedRef('reports');
  const pullLedger = (): Promise<Snapshot> => pull(context, home, { scope: 'ledger', quiet: true });
  const attempt = async (number: number): Promise<true | undefined> => {
    if (fetch || number > 1) await fetchAttachments(context, home);
    let { board } = snapshot;
    const refs = await readStoreRefs(context, home);
    let merged = await outgoingReports(context, { board, refs }, home);
    // The remote's reports may reflect a redaction that an older ledger lacks, and sending would then undo it.
    if (merged && (stale || refs.get(ref) !== snapshot.refs.get(ref))) {
      const fresh = await (isInTurn ? pullLedger() : home.inTurn(context.repository, pullLedger));
      const trouble = remoteTrouble(fresh);
      if (trouble) throw trouble;
      ({ board } = fresh);
      merged = await outgoingReports(context, { board, refs }, home);
    }
    return (await sender.send(board, merged)) || undefined;
  };
  try {
    await untilWon(home, attempt);
    await sendWaitingWork(context, home, snapshot);
  } catch (error) {
    const cause = asHandoffError(error);
    throw cause ? incomplete(home, cause, sender.finish(cause.message)) : error;
  }
  const left = sender.finish();
  if (left.length > 0)
    context.warn(`${leftReportsText(left)}; nothing else is held up, and 'git handoff sync' tries again`);
  return left;
}

/** Exchanges attachments, and only warns if that fails. `home` must have a deadline. */
export async function tryAttachments(
  context: Context,
  home: Home,
  snapshot: Snapshot,
  options: AttachmentOptions,
): Promise<LeftReport[]> {
  return exchangeAttachments(context, home, snapshot, options).catch((error: unknown) =>
    warnOfAttachments(context, error),
  );
}

/** Turns a failure of `exchangeAttachments` into a warning, and throws any other. */
export function warnOfAttachments({ warn }: Context, error: unknown): LeftReport[] {
  if (!(error instanceof HandoffError && error.data.reportsLeft)) throw error;
  warn(`${error.message}; ${error.hint}`);
  return error.data.reportsLeft as LeftReport[];
}

/** Fetches attachments for a reader that found one missing. If the fetch fails, they simply stay missing. */
export async function withAttachments<Source extends ReportSource>(
  context: Context,
  snapshot: Source,
  home: Home,
): Promise<Source> {
  await orWarn(context, 'could not fetch the reports and the carried work', () => fetchAttachments(context, home));
  return { ...snapshot, refs: await readStoreRefs(context, home) };
}

/** A join fetches no reports, so the first command that reads any does. */
export async function withAllReports<Source extends ReportSource>(context: Context, source: Source): Promise<Source> {
  const { home, refs, board } = source;
  if (!home || refs.has(home.fetchedRef('reports')) || board.store.reports === 'private') return source;
  for (const { body } of board.entriesByPrefix('report', '') as Iterable<EntryOf<'capture'>>)
    if (!body.report.withheld) return withAttachments(context, source, home);
  return source;
}

/** Makes the home remote's attachments this clone's own, so that they follow the store to another home. */
export async function keepAttachments(context: Context): Promise<void> {
  const { git } = context.repository;
  const snapshot = await readSnapshot(context, { quiet: true, partial: true });
  const { home, board } = snapshot;
  if (!home) return;
  const keep = async ({ refs }: Pick<Snapshot, 'refs'>): Promise<void> => {
    await mergeReports(context, board, refs.get(home.fetchedRef('reports')) ?? null);
    for (const commit of (await readRefs(git, home.fetchedRef('work/'))).values())
      await swapRefs(git, { ref: workRef({ commit }), from: null, to: commit });
  };
  // The remote's name may mean the new home already, and a fetch from there would prune what the old one gave.
  await keep(snapshot);
  await keep(await withAttachments(context, snapshot, home));
}

/** The work of handoffs that were made offline. Any other went ahead of its handoff. */
async function sendWaitingWork(context: Context, home: Home, { board }: Snapshot): Promise<void> {
  const pushes = await outgoingWork(context, home, board);
  for (const push of pushes) {
    if (!(await hasSentLargeFiles(context, home, push.to as string))) continue;
    const [outcome] = await pushRefs(context.repository.git, home.remote, [push], home.timeoutMs);
    if (outcome?.status === 'unknown') throw home.unreachable(outcome.detail);
    if (outcome?.status !== 'accepted')
      context.warn(
        `'${home.remote}' refused ${push.ref}, so that carried work stays in this clone: ${outcome?.detail}`,
      );
  }
}

/** Like a refusal of the work itself, one by Git LFS holds up nothing else. */
async function hasSentLargeFiles({ repository, warn }: Context, home: Home, commit: string): Promise<boolean> {
  try {
    await pushLargeFiles(repository, home, commit);
    return true;
  } catch (error) {
    if (!(error instanceof HandoffError && error.code === 'lfs-refused')) throw error;
    warn(`${error.message}; so that carried work stays in this clone`);
    return false;
  }
}

function incomplete(home: Home, cause: HandoffError, reportsLeft: LeftReport[]): HandoffError {
  const what =
    reportsLeft.length > 0
      ? leftReportsText(reportsLeft)
      : `reports or carried work may be missing here or at '${home.remote}': ${cause.message}`;
  const retry = home.hasDeadline
    ? "run 'git handoff sync', which takes the time that they need"
    : "run 'git handoff sync' again; on a slow link, first allow more seconds with 'git config handoff.timeout 600'";
  return unavailable(cause.code, what, {
    data: { ...cause.data, reportsLeft, happened: true },
    hint: cause.code === 'remote-unreachable' ? retry : (cause.hint ?? retry),
    cause,
  });
}
