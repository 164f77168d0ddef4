import { randomUUID } from 'node:crypto';
import type { Receipt } from '../generated/types.js';
import { Appender } from '../ledger/appender.js';
import { compose, type Step } from '../ledger/compose.js';
import { type Context, callerOf, ensureCloneId } from '../ledger/context.js';
import type { Entry } from '../model/state.js';
import { digestOf } from '../signing/canonical.js';
import type { SigningKey } from '../signing/keys.js';

/** Signs and appends one operation outside a transaction, for a ledger that no ref names yet. */
export async function appendUnpublished(
  context: Context,
  key: SigningKey,
  appender: Appender,
  steps: Step[],
  id: string = randomUUID(),
): Promise<Receipt> {
  ensureCloneId(context.repository);
  const signer = {
    key,
    author: callerOf(context, key),
    time: context.now().toISOString(),
    operation: { id, digest: digestOf({ verb: 'init' }) },
  };
  const entries = await appender.append({ envelopes: compose(appender.board, steps, signer), setAside: false });
  return {
    operation: id,
    sequence: (entries[0] as Entry).sequence,
    envelopes: entries.map((entry) => entry.id),
    replayed: false,
    provisional: false,
  };
}

/** Begins a new ledger, founded on this machine's key. */
export async function foundLedger(
  context: Context,
  key: SigningKey,
  options: { name: string; predecessor?: string; operation?: string },
): Promise<{ appender: Appender; receipt: Receipt }> {
  const appender = new Appender(context, key, undefined);
  const body = { publicKey: key.publicKey.line, name: options.name, predecessor: options.predecessor ?? null };
  const receipt = await appendUnpublished(
    context,
    key,
    appender,
    [{ type: 'init', subject: null, preconditions: {}, body }],
    options.operation,
  );
  return { appender, receipt };
}
