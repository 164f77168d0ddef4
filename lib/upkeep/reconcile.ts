import { HandoffError } from '../errors.js';
import type { Intent, Reconciled, ReconcileReply } from '../generated/types.js';
import { type Context, callerOf } from '../ledger/context.js';
import { listIntents } from '../ledger/intents.js';
import { readSnapshot, type Snapshot } from '../ledger/snapshot.js';
import { fetchHome } from '../ledger/sync/fetch.js';
import { homeOf } from '../ledger/sync/home.js';
import { judgePush, type Verdict } from '../ledger/sync/push-intents.js';
import { receiptOf } from '../ledger/transaction.js';
import { wasMerged } from '../model/edit-conflicts.js';
import type { Entry } from '../model/state.js';

export interface ReconcileRequest {
  /** Without one, every open intent is judged. */
  operation?: string;
}

/** Says what became of one kind of effect, by reading only. */
export type Judge = (context: Context, intent: Intent, snapshot: Snapshot) => Promise<Verdict>;

/** Finds out what became of operations whose outcome was unknown. It never repeats one, and never makes a receipt. */
export async function reconcile(
  context: Context,
  { operation }: ReconcileRequest = {},
  moreJudges: Record<string, Judge> = {},
): Promise<ReconcileReply> {
  const { repository } = context;
  const intents =
    operation === undefined
      ? listIntents(repository, 'open')
      : [...listIntents(repository, 'settled'), ...listIntents(repository, 'open')].filter(
          (intent) => intent.operation === operation,
        );
  const unreachable = intents.some(({ state, effect }) => state === 'open' && effect.kind === 'push')
    ? await tryToFetch(context)
    : undefined;
  const snapshot = await readSnapshot(context);
  const judges: Record<string, Judge> = { push: judgePush, ...moreJudges };

  const byOperation = new Map<string, Reconciled>();
  for (const intent of intents) {
    const verdict = await verdictOn(intent, judges[intent.effect.kind]?.bind(null, context, intent, snapshot));
    if (verdict.outcome === 'unknown' && intent.effect.kind === 'push' && unreachable) verdict.detail = unreachable;
    const entries = snapshot.board.operation(intent, intent.operation);
    // This push was lost, but a retry of the same operation may have reached the ledger.
    const landed = entries.length > 0 && verdict.outcome === 'did-not-happen' && intent.effect.kind === 'push';
    const judged = landed
      ? inLedger(snapshot, entries)
      : {
          operation: intent.operation,
          verb: intent.verb,
          agent: intent.agent,
          ...verdict,
          receipt: entries.length > 0 ? receiptOf(snapshot, entries, true) : null,
        };
    const id = JSON.stringify([intent.key, intent.agent, intent.operation]);
    if (byOperation.get(id)?.outcome !== 'unknown') byOperation.set(id, judged);
  }
  if (operation === undefined || byOperation.size > 0) return { operations: [...byOperation.values()] };
  return { operations: withoutIntent(context, snapshot, operation) };
}

async function verdictOn({ state, effect }: Intent, judge: (() => Promise<Verdict>) | undefined): Promise<Verdict> {
  if (state !== 'open') return { outcome: state, detail: 'it was settled earlier' };
  return (
    judge?.() ?? { outcome: 'unknown', detail: `this program cannot judge an effect of the kind '${effect.kind}'` }
  );
}

/** Why the home remote could not be asked, if it could not. */
async function tryToFetch(context: Context): Promise<string | undefined> {
  const home = homeOf(context.repository);
  if (!home) return 'this clone names no home remote to ask';
  try {
    await fetchHome(context, home, 'ledger');
    return undefined;
  } catch (error) {
    if (error instanceof HandoffError) return error.message;
    throw error;
  }
}

/** An operation that saved no intent did nothing outside the local ledger, so that ledger has the whole answer. */
function withoutIntent(context: Context, snapshot: Snapshot, operation: string): Reconciled[] {
  const { key } = callerOf(context);
  const operations = snapshot.board.operationsNamed(operation).filter(([first]) => first?.author.key === key);
  if (operations.length > 0) return operations.map((entries) => inLedger(snapshot, entries));
  return [
    {
      operation,
      verb: 'unknown',
      agent: context.agent,
      outcome: 'did-not-happen',
      detail: 'this clone has no intent and no envelope with that id',
      receipt: null,
    },
  ];
}

function inLedger(snapshot: Snapshot, entries: Entry[]): Reconciled {
  const last = entries.at(-1) as Entry;
  const { operation, type, author, setAside } = last;
  const common = { operation: operation.id, verb: type, agent: author.agent };
  if (setAside && wasMerged(snapshot.board, last))
    return { ...common, outcome: 'happened', detail: 'a sync merged it with another edit', receipt: null };
  if (setAside) return { ...common, outcome: 'did-not-happen', detail: `it was set aside: ${setAside}`, receipt: null };
  return { ...common, outcome: 'happened', detail: 'the ledger has it', receipt: receiptOf(snapshot, entries, true) };
}
