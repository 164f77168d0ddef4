import { type HandoffError, invalid, refused } from '../../errors.js';
import type { DeliverStatement, WaitReply } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { type DecisionInput, transact, type Written } from '../../ledger/transaction.js';
import { MINUTE } from '../../limits.js';
import type { Board } from '../../model/board.js';
import { wrongState } from '../../model/rules/claims.js';
import { type EntryOf, hasEnded, type Task } from '../../model/state.js';
import { toResultView } from '../../views/task-view.js';
import { findHeld } from '../find-task.js';
import { poll } from '../queue/poll.js';
import { type HolderRequest, holderOrAnyone, taskReply } from '../task-write.js';

const DEFAULT_TIMEOUT_MS = 10 * MINUTE;
const NAMED_CHILDREN = 6;

export interface WaitRequest extends Omit<HolderRequest, 'reason'> {
  /** Zero looks once. */
  timeoutMs?: number;
  /** Ends the wait early. */
  signal?: AbortSignal;
}

/**
 * Waits until a child has ended, and delivers every result that has not reached the parent yet. Delivery is a write
 * that the home remote decides, so of all who wait, one gets each result.
 */
export async function wait(context: Context, request: WaitRequest = {}): Promise<WaitReply> {
  const { timeoutMs: waitMs = DEFAULT_TIMEOUT_MS, signal, ...asked } = request;
  if (!(waitMs >= 0)) throw invalid('invalid-field', 'timeout must not be negative', { data: { field: 'timeout' } });
  const deliver = (): Promise<Written> =>
    transact(context, { verb: 'wait', request: asked, ownership: true, decide: (input) => [delivery(input, asked)] });
  const written = await poll(context, { waitMs, signal, offline: asked.offline }, 'wait-timeout', deliver);
  const { results } = (written.entries[0] as EntryOf<'deliver'>).preconditions;
  return {
    ...taskReply(context, written),
    results: results.map((envelope) => toResultView(written.board, { envelope, delivered: true })),
  };
}

function delivery(input: DecisionInput, request: HolderRequest): DeliverStatement {
  const parent = findHeld(input.board, input.caller, request);
  // The results belong to whoever has the parent, or is about to resume it.
  if (parent.state === 'waiting') throw wrongState(parent, 'take the results of');
  holderOrAnyone(input, parent, 'take the results of', request);
  const results = parent.results.filter(({ delivered }) => !delivered).map(({ envelope }) => envelope);
  if (results.length === 0) throw noResult(input.board, parent);
  return { type: 'deliver', subject: parent.uid, preconditions: { results }, body: {} };
}

function noResult(board: Board, { name, children }: Task): HandoffError {
  const unfinished = board.tasks(children).filter((child) => !hasEnded(child));
  const data = { task: name, results: [], unfinished: unfinished.map((child) => child.name) };
  if (children.length === 0) {
    const hint = `run 'git handoff delegate ${name} --title TEXT'`;
    return refused('nothing-to-wait-for', `'${name}' has no children`, { data, hint });
  }
  if (unfinished.length === 0) {
    const hint = `read them again with 'git handoff show ${name}'`;
    return refused('nothing-to-wait-for', `all results of the children of '${name}' were delivered`, { data, hint });
  }
  const named = unfinished.slice(0, NAMED_CHILDREN).map((child) => `'${child.name}' (${child.state})`);
  const more = unfinished.length > named.length ? ', …' : '';
  return refused('wait-timeout', `no result reached '${name}' in time; still unfinished: ${named.join(', ')}${more}`, {
    data,
    hint: `nothing was cancelled; run 'git handoff wait ${name}' again`,
  });
}
