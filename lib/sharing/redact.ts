import { findReport } from '../actions/evidence/cat.js';
import { requireText } from '../actions/task-write.js';
import { asHandoffError, unavailable } from '../errors.js';
import type { RedactReply } from '../generated/types.js';
import type { WriteOptions } from '../ledger/admission.js';
import type { Context } from '../ledger/context.js';
import { mergeReports } from '../ledger/reports/replicate.js';
import { homeOf } from '../ledger/sync/home.js';
import { transact } from '../ledger/transaction.js';
import { shellLine } from '../model/command-line.js';
import type { EntryOf } from '../model/state.js';
import { sync } from './sync.js';

export interface RedactRequest extends WriteOptions {
  /** A report's digest, or a unique prefix of it. */
  sha256: string;
  reason: string;
}

/** Records that every clone must drop a report, then drops it here and at the home remote. Only an admin may. */
export async function redact(context: Context, request: RedactRequest): Promise<RedactReply> {
  const reason = requireText('reason', request.reason);
  const { board, entries, receipt } = await transact(context, {
    verb: 'redact',
    request,
    ownership: true,
    decide: (input) => {
      const { sha256 } = findReport(input.board, request.sha256);
      return [{ type: 'redact', subject: null, preconditions: {}, body: { sha256, reason } }];
    },
  });
  const { sha256 } = (entries[0] as EntryOf<'redact'>).body;
  const home = request.offline ? null : homeOf(context.repository);
  try {
    await mergeReports(context, board, null);
    if (home) await sync(context);
  } catch (error) {
    const cause = asHandoffError(error);
    if (!cause) throw error;
    throw unavailable(
      'redaction-pending',
      `the redaction is recorded, but this clone${home ? ` and '${home.remote}'` : ''} may still have the report: ${cause.message}`,
      {
        data: { sha256, operation: receipt.operation, happened: true },
        hint: home
          ? "run 'git handoff sync'"
          : `run the command again with: --operation ${shellLine([receipt.operation])}`,
        cause,
      },
    );
  }
  return { sha256, remote: home?.remote ?? null, receipt };
}
