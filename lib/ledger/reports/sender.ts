// Pushes reports to the home remote, a part at a time. Each part is a commit on the last one that was accepted, so a
// report that the host refuses is in the history of no other.
import type { LeftReport } from '../../generated/types.js';
import { swapRefs } from '../../git/refs.js';
import { isRejection, type PushOutcome, pushRefs } from '../../git/transport.js';
import type { Board } from '../../model/board.js';
import type { Context } from '../context.js';
import { readStoreRefs } from '../snapshot.js';
import type { Home } from '../sync/home.js';
import type { Merged } from './merge.js';
import { intoParts, type OutgoingReport, reportsIn } from './parts.js';
import { type Postponed, readPostponed, savePostponed } from './postponed.js';
import { outgoingReports } from './replicate.js';
import { commitReports } from './reports-ref.js';

/** A host that refuses this many reports in a row is taken to refuse the rest. */
const MAX_REFUSALS = 4;

export class ReportSender {
  private readonly context: Context;
  private readonly home: Home;
  private readonly postponed: Postponed;
  private readonly skipped: Set<string>;
  /** The host's words, by digest. */
  private readonly refusals = new Map<string, string>();
  /** Undefined until it is known what the remote lacks. */
  private unsent: Set<OutgoingReport> | undefined;
  /** The remote's reports ref. Every push is leased on it, because it may have been fetched long ago. */
  private remoteTip: string | null = null;

  constructor(context: Context, home: Home) {
    this.context = context;
    this.home = home;
    this.postponed = readPostponed(context);
    this.skipped = home.hasDeadline && !this.postponed.isDue ? this.postponed.digests : new Set();
  }

  /** False after a lost race. Throws if the link fails. Call it without `merged` if the remote lacks nothing. */
  async send(board: Board, merged: Merged | undefined): Promise<boolean> {
    const reports = merged ? reportsIn(board, merged.edits) : [];
    this.unsent = new Set(reports);
    if (!merged) return true;
    this.remoteTip = merged.base;
    if (!((await this.sendRemovals(merged)) && (await this.sendParts(merged, reports)))) return false;
    if (this.remoteTip !== merged.base) await this.recordTip(board, merged);
    return true;
  }

  /**
   * The reports that should have gone and did not, given the `failure` that ended the sending, if any did. Those that
   * were refused or ran out of time are postponed.
   */
  finish(failure?: string): LeftReport[] {
    if (!this.unsent) return [];
    const unsent = [...this.unsent];
    const left = unsent.filter(({ sha256 }) => !this.skipped.has(sha256));
    const postponed = unsent
      .map(({ sha256 }) => sha256)
      .filter((digest) => this.home.isLate || this.refusals.has(digest) || this.postponed.digests.has(digest));
    if (left.length > 0 || postponed.length !== this.postponed.digests.size) savePostponed(this.context, postponed);
    return left.map(({ sha256, bytes }) => ({
      sha256,
      bytes,
      why: this.refusals.get(sha256) ?? failure ?? 'the host refused the reports before it',
    }));
  }

  /** Removals go first and alone, so that no new report can hold up a redaction. */
  private async sendRemovals({ base, edits, afresh }: Merged): Promise<boolean> {
    const { context, home } = this;
    const removals = new Map([...edits].filter(([, edit]) => edit === null));
    if (afresh) {
      const { status, detail } = await this.push(await commitReports(context, base, removals, { afresh }));
      if (status !== 'declined') return status === 'accepted';
      context.warn(
        `'${home.remote}' still has reports in the history of ${home.remoteRef('reports')} that were redacted or must ` +
          `not be plain, as it refused to replace that history: ${detail}; allow forced pushes to that ref, and run 'git handoff sync'`,
      );
    }
    if (removals.size === 0) return true;
    const { status, detail } = await this.push(await commitReports(context, base, removals));
    if (status === 'declined') throw home.declined(home.remoteRef('reports'), detail);
    return status === 'accepted';
  }

  private async sendParts(merged: Merged, reports: OutgoingReport[]): Promise<boolean> {
    const wanted = reports.filter(({ sha256 }) => !(this.skipped.has(sha256) || this.refusals.has(sha256)));
    // What failed before goes last, where it cannot use up the time of the others.
    const parts = [false, true].flatMap((failedBefore) =>
      intoParts(wanted.filter(({ sha256 }) => this.postponed.digests.has(sha256) === failedBefore)),
    );
    let refusedInARow = 0;
    for (let part = parts.shift(); part && refusedInARow < MAX_REFUSALS; part = parts.shift()) {
      const isAll = part.length === reports.length && this.remoteTip === merged.base && !merged.afresh;
      const files = new Map(part.flatMap((report) => report.files));
      const commit = isAll ? (merged.tip as string) : await commitReports(this.context, this.remoteTip, files);
      const { status, detail } = await this.push(commit);
      if (status === 'outrun') return false;
      if (status === 'accepted') {
        for (const report of part) this.unsent?.delete(report);
        refusedInARow = 0;
      } else if (part.length > 1) {
        // The host does not say which report it minds, so halving finds it.
        const half = Math.floor(part.length / 2);
        parts.unshift(part.slice(0, half), part.slice(half));
      } else {
        for (const { sha256 } of part) this.refusals.set(sha256, `'${this.home.remote}' refused it: ${detail}`);
        refusedInARow++;
      }
    }
    return true;
  }

  private async push(commit: string): Promise<PushOutcome> {
    const { context, home } = this;
    const push = { ref: home.remoteRef('reports'), to: commit, lease: this.remoteTip };
    const [outcome] = (await pushRefs(context.repository.git, home.remote, [push], home.timeoutMs)) as [PushOutcome];
    const { status, detail } = outcome;
    if (status === 'unknown' || (status === 'declined' && !isRejection(detail))) throw home.unreachable(detail);
    if (status === 'accepted') this.remoteTip = commit;
    return outcome;
  }

  /** Moves the fetched ref to what was accepted, and the local ref onto that. */
  private async recordTip(board: Board, { base, tip }: Merged): Promise<void> {
    const { context, home, remoteTip } = this;
    const ref = home.fetchedRef('reports');
    const refs = await readStoreRefs(context, home);
    // git moves the fetched ref itself when it pushes, unless the config has no fetch refspec for it.
    if ((refs.get(ref) ?? null) === base) await swapRefs(context.repository.git, { ref, from: base, to: remoteTip });
    if (remoteTip !== tip) await outgoingReports(context, { board, refs: refs.set(ref, remoteTip as string) }, home);
  }
}
