import { randomBytes } from 'node:crypto';
import type { Author, Payload, Statement } from '../generated/types.js';
import type { Board } from '../model/board.js';
import { type SignedEnvelope, signEnvelope } from '../model/envelope.js';
import { foldEnvelope } from '../model/fold.js';
import { FORMAT } from '../model/format.js';
import type { Store } from '../model/state.js';
import type { SigningKey } from '../signing/keys.js';

export type Proposal = Statement & Pick<Payload, 'meta'>;

/** A statement, or a function that makes one from the ids of the operation's earlier envelopes and the board after them. */
export type Step = Proposal | ((earlier: string[], board: Board) => Proposal);

export interface Signer {
  key: SigningKey;
  author: Author;
  time: string;
  operation: { id: string; digest: string };
}

/** Signs the steps of one operation, trying each against the rules before it makes the next. */
export function compose(board: Board, steps: Step[], { key, author, time, operation }: Signer): SignedEnvelope[] {
  const trial = board.draft();
  const store = board.read<Store>('store')?.id ?? null;
  const ids: string[] = [];
  return steps.map((step, index) => {
    const envelope = signEnvelope(
      {
        ...(typeof step === 'function' ? step(ids, trial) : step),
        format: FORMAT,
        store,
        author,
        time,
        // Pushing an id that the remote already has succeeds, so no two envelopes may be alike.
        nonce: randomBytes(16).toString('hex'),
        operation: { ...operation, part: index + 1, parts: steps.length },
      },
      key,
    );
    if (index < steps.length - 1) foldEnvelope(trial, envelope);
    ids.push(envelope.id);
    return envelope;
  });
}
