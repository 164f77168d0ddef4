import type { Receipt } from '../generated/types.js';
import type { WriteOptions } from '../ledger/admission.js';
import type { Step } from '../ledger/compose.js';
import type { Context } from '../ledger/context.js';
import { type DecisionInput, receiptOf, transact, type Written } from '../ledger/transaction.js';
import type { Entry } from '../model/state.js';

/** Thrown to leave a transaction early, when the ledger already has the write. */
class AlreadyWritten extends Error {
  readonly written: Written;

  constructor({ board, snapshot }: DecisionInput, envelope: string) {
    super('the ledger already has this');
    const entries = board.operationOf(board.entry(envelope) as Entry);
    const receipt: Receipt = receiptOf(snapshot, entries, true);
    this.written = { board, entries, receipt };
  }
}

/**
 * A write that is known by its content, with or without an operation id. Where `decide` finds that it was made
 * before, it gives the id of that envelope, and the result is the first receipt.
 */
export async function writeOnce(
  context: Context,
  verb: string,
  request: WriteOptions,
  decide: (input: DecisionInput) => Promise<Step[] | string> | Step[] | string,
): Promise<Written> {
  const decideOrLeave = async (input: DecisionInput): Promise<Step[]> => {
    const decision = await decide(input);
    if (typeof decision === 'string') throw new AlreadyWritten(input, decision);
    return decision;
  };
  try {
    return await transact(context, { verb, request, decide: decideOrLeave });
  } catch (error) {
    if (error instanceof AlreadyWritten) return error.written;
    throw error;
  }
}
