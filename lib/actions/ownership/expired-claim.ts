// Deciding that a claim has expired is the one decision that rests on a clock. So it is checked against the ledger
// where that is possible, and the user is always told.
import { type HandoffError, refused } from '../../errors.js';
import type { Context } from '../../ledger/context.js';
import type { DecisionInput, Written } from '../../ledger/transaction.js';
import { provablyLiveUntil } from '../../model/clock-skew.js';
import type { Task } from '../../model/state.js';
import { CHECK_CLOCKS, clockWarnings } from '../../views/clock-text.js';
import { formatDuration, oneLine } from '../../views/text.js';

/** The refusal to take a claim that has expired only because two clocks disagree. */
export function skewedExpiry({ board, caller, time }: DecisionInput, task: Task): HandoffError | undefined {
  const until = provablyLiveUntil(board, task, caller.key, time);
  const holder = task.claim?.holder.agent;
  if (!until || holder === undefined) return undefined;
  return refused(
    'clock-skew',
    `the claim of '${oneLine(holder)}' on '${task.name}' only looks expired, as that machine's clock is behind this one's; by this clock it lasts until at least ${until}`,
    {
      data: { task: task.name, holder, until },
      hint: `${CHECK_CLOCKS}; to displace the holder anyway, run 'git handoff claim ${task.name} --takeover --reason TEXT'`,
    },
  );
}

/** After a claim, warns of the expired claim that it displaced, and of any sign in the ledger that a clock is wrong. */
export function warnOfClocks(context: Context, { board, entries }: Written): void {
  for (const warning of clockWarnings(board, context.now())) context.warn(warning);
  const entry = entries.at(-1);
  if (entry?.type !== 'claim' || entry.body.takeover) return;
  const before = board.entry(entry.preconditions.ownership);
  if (!before || !('expiresAt' in before.body) || before.author.key === entry.author.key) return;
  const overdue = formatDuration(Date.parse(entry.time) - Date.parse(before.body.expiresAt));
  context.warn(
    `this displaced the claim of '${oneLine(before.author.agent)}', which expired ${overdue} ago by this machine's clock; if a clock is wrong, they may still be at work`,
  );
}
