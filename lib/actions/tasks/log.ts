import { invalid } from '../../errors.js';
import type { LogReply } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import { STATEMENT_TYPES } from '../../model/rules/apply.js';
import type { Entry } from '../../model/state.js';
import { sinceTime } from '../../since.js';
import { toEntryView } from '../../views/entries.js';
import { findTask } from '../find-task.js';

const DEFAULT_LIMIT = 100;

export interface LogRequest {
  task?: string;
  /** Only envelopes of these types. */
  types?: string[];
  /** A duration such as '8h', or a time. */
  since?: string;
  /** How many of the latest entries to give. 0 gives all, which is the default with `since`. */
  limit?: number;
}

/** The latest envelopes of the store or of one task, oldest first. */
export async function log(context: Context, request: LogRequest = {}): Promise<LogReply> {
  const since = request.since === undefined ? '' : sinceTime(request.since, context.now());
  const { types, limit = since ? 0 : DEFAULT_LIMIT } = request;
  const unknown = types?.find((type) => !STATEMENT_TYPES.includes(type));
  if (unknown !== undefined) {
    throw invalid('invalid-field', `'${unknown}' is not a type of envelope`, {
      data: { field: 'type' },
      hint: `the types are: ${STATEMENT_TYPES.join(', ')}`,
    });
  }
  const { board } = await readSnapshot(context, { partial: true });
  const newestFirst =
    request.task === undefined
      ? board.entriesNewestFirst()
      : board.history(findTask(board, request.task).uid).reverse();
  const found: Entry[] = [];
  for (const entry of newestFirst) {
    // A clone that was offline adds old entries after newer ones, so an old one does not end the search.
    if (entry.time < since) continue;
    if ((!types || types.includes(entry.type)) && found.push(entry) > limit && limit > 0) break;
  }
  const shown = limit > 0 ? found.slice(0, limit) : found;
  return { entries: shown.toReversed().map((entry) => toEntryView(board, entry)), more: found.length > shown.length };
}
