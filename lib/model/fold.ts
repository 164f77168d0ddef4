// The rules of format 1. They read no clock, config or file, and must never change: every clone, whichever version it
// runs, has to reach the same board from the same ledger.

import { HandoffError, refused } from '../errors.js';
import { foldAnnotations, readAnnotations } from './annotate.js';
import { type Draft, operationKey } from './board.js';
import type { SignedEnvelope } from './envelope.js';
import { saveEntry, saveTask } from './indexes.js';
import { applyStatement } from './rules/apply.js';
import type { Entry, Store } from './state.js';

/** The envelopes of one commit, in order. */
export interface LedgerOperation {
  envelopes: SignedEnvelope[];
  /** It no longer held when a sync appended it, so it is kept without effect. */
  setAside: boolean;
}

/** Applies the whole of an operation, or throws the refusal and leaves the board as it was. */
export function foldOperation(board: Draft, { envelopes, setAside }: LedgerOperation): void {
  assertOneOperation(envelopes);
  const draft = board.draft();
  if (setAside) {
    const reason = objectionTo(board, envelopes);
    if (reason === undefined) throw refused('needlessly-set-aside', 'an operation that holds was set aside');
    for (const envelope of envelopes) keepAside(draft, envelope, reason);
  } else {
    for (const envelope of envelopes) foldEnvelope(draft, envelope);
  }
  board.absorb(draft);
}

/** Why an operation does not hold on this board, or undefined if it does. */
export function objectionTo(board: Draft, envelopes: SignedEnvelope[]): string | undefined {
  const trial = board.draft();
  try {
    for (const envelope of envelopes) foldEnvelope(trial, envelope);
    return undefined;
  } catch (error) {
    if (error instanceof HandoffError && error.kind !== 'unavailable') return error.message;
    throw error;
  }
}

/** Applies one envelope. After a refusal the draft is half changed, and must be dropped. */
export function foldEnvelope(board: Draft, envelope: SignedEnvelope): void {
  const entry = place(board, envelope);
  if (entry.operation.part === 1 && board.read(operationKey(entry.author, entry.operation.id))) {
    throw refused('operation-reused', `operation '${entry.operation.id}' was already used for another request`);
  }
  const before = entry.annotations && entry.subject ? board.task(entry.subject) : undefined;
  applyStatement(board, entry);
  append(board, entry);
  if (before) foldAnnotations(board, entry, before);
  else if (entry.type === 'add' && entry.annotations) foldAnnotations(board, entry, board.requireTask(entry.id));
}

function keepAside(board: Draft, envelope: SignedEnvelope, reason: string): void {
  const entry = { ...place(board, envelope), setAside: reason };
  append(board, entry);
  if (entry.type !== 'claim' && entry.type !== 'resume') return;
  const task = board.task(entry.subject);
  if (!task) return;
  const { generation, branch } = entry.body;
  task.runs.push({ id: entry.id, holder: entry.author, generation, branch, outcome: 'set-aside' });
  saveTask(board, task);
}

/** Checks that an envelope belongs in this ledger at all, and gives it the next place. */
function place(board: Draft, { id, payload }: SignedEnvelope): Entry {
  const { format, store: storeId, nonce: _nonce, meta, ...statement } = payload;
  const store = board.read<Store>('store');
  if (storeId !== (store?.id ?? null)) throw refused('foreign-envelope', `envelope ${id} belongs to another store`);
  if ((payload.type === 'init') !== !store) throw refused('bad-root', 'a ledger starts with its only init envelope');
  if (store && format !== store.format) throw refused('wrong-format', `envelope ${id} is not in the store's format`);
  if (store && !board.trusts(payload.author.key)) {
    throw refused('untrusted-key', `envelope ${id} is signed by ${payload.author.key}, which is not trusted here`);
  }
  if (board.read(`envelope/${id}`)) throw refused('duplicate-envelope', `envelope ${id} is already in the ledger`);
  const sequence = (store?.sequence ?? 0) + (payload.operation.part === 1 ? 1 : 0);
  const annotations = readAnnotations(payload.type, meta);
  return { ...statement, id, position: (store?.size ?? 0) + 1, sequence, ...(annotations && { annotations }) } as Entry;
}

function append(board: Draft, entry: Entry): void {
  saveEntry(board, entry);
  board.updateStore((store) => {
    store.size = entry.position;
    store.sequence = entry.sequence;
  });
}

function assertOneOperation(envelopes: SignedEnvelope[]): void {
  const first = envelopes[0]?.payload;
  if (!first) throw refused('empty-command', 'it adds no envelope');
  const whole = envelopes.every(
    ({ payload: { operation, author } }, index) =>
      operation.part === index + 1 &&
      operation.parts === envelopes.length &&
      operation.id === first.operation.id &&
      operation.digest === first.operation.digest &&
      author.key === first.author.key &&
      author.agent === first.author.agent,
  );
  if (!whole) throw refused('partial-command', 'its envelopes are not exactly the parts of one operation');
}
