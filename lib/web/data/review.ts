// A submission, as its page shows it.
import { asHandoffError } from '../../errors.js';
import { reviewWith } from '../../landing/review.js';
import { type Context, callerOf } from '../../ledger/context.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import { summarize } from '../../model/indexes.js';
import { countedApprovals, isSameAuthor } from '../../model/stage.js';
import { concernText } from '../../views/background.js';
import type { Range, Review } from '../shapes.js';
import { RowMaker } from './rows.js';

/** Even when `offline`, it fetches a submitted commit that this clone lacks. */
export async function reviewOf(context: Context, name: string, offline: boolean): Promise<Review> {
  const rangeOf = (from: string, to: string): Range => ({ from, to });
  const review = await reviewWith(context, { task: name, offline }, rangeOf).catch((thrown: unknown) => {
    if (!offline || asHandoffError(thrown)?.code !== 'work-missing') throw thrown;
    return reviewWith(context, { task: name }, rangeOf);
  });
  const { board } = await readSnapshot(context, { quiet: true });
  const task = board.requireTask(review.task.uid);
  const { submission } = task;
  const caller = callerOf(context);
  const isAuthor = submission?.authors.some((author) => isSameAuthor(caller, author));
  const isApprover =
    submission &&
    review.approvals.by.includes(caller.agent) &&
    countedApprovals(board, submission).some(({ author }) => isSameAuthor(caller, author));
  return {
    ...review,
    row: new RowMaker(board, context.now()).full(summarize(task)),
    concerns: review.concerns.map(concernText),
    part: isAuthor ? 'author' : isApprover ? 'approver' : null,
  };
}
