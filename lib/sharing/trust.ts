import { invalid, refused } from '../errors.js';
import type { Statement, TrustListReply, TrustReply, VoidReply } from '../generated/types.js';
import { assertLabel, type WriteOptions } from '../ledger/admission.js';
import { orWarn } from '../ledger/aftermath.js';
import type { Context } from '../ledger/context.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { transact, type Written } from '../ledger/transaction.js';
import { assertBytesWithin, LIMITS } from '../limits.js';
import type { Board } from '../model/board.js';
import type { EntryOf, TrustedKey } from '../model/state.js';
import { parsePublicKey } from '../signing/keys.js';
import { sync } from './sync.js';

export interface TrustRequest extends WriteOptions {
  /** An OpenSSH Ed25519 public key line. */
  publicKey: string;
  name: string;
  admin?: boolean;
}

export interface RevokeRequest extends WriteOptions {
  /** A key's fingerprint, a unique prefix of it, or its name. */
  fingerprint: string;
  reason?: string;
}

export interface VoidRequest extends WriteOptions {
  commit: string;
  reason?: string;
}

export async function listKeys(context: Context): Promise<TrustListReply> {
  return { keys: (await readSnapshot(context)).board.keys() };
}

export async function trustKey(context: Context, request: TrustRequest): Promise<TrustReply> {
  const { line, fingerprint } = parsePublicKey(request.publicKey);
  assertLabel('the name of the key', request.name);
  const body = { publicKey: line, name: request.name, admin: request.admin === true };
  const { board, receipt } = await changeTrust(context, 'trust-add', request, () => body);
  if (board.store.reports === 'sealed')
    await orWarn(context, 'the key is trusted, but cannot open sealed reports yet', () => sync(context));
  return { key: board.key(fingerprint) as TrustedKey, receipt };
}

export async function revokeKey(context: Context, request: RevokeRequest): Promise<TrustReply> {
  const reason = reasonOf(request);
  const { board, entries, receipt } = await changeTrust(context, 'trust-revoke', request, (at) => ({
    key: findKey(at, request.fingerprint),
    reason,
  }));
  const { key } = (entries[0] as EntryOf<'trust-revoke'>).body;
  for (const { name, claim } of board.queue('claimed')) {
    if (claim?.holder.key === key)
      context.warn(`that key still holds '${name}'; run 'git handoff claim ${name} --takeover --reason TEXT'`);
  }
  return { key: board.key(key) as TrustedKey, receipt };
}

/** Voids a rejected commit, with those after it that were rejected for the same cause: they could not stand without it. */
export async function voidCommit(context: Context, request: VoidRequest): Promise<VoidReply> {
  if (!/^[0-9a-f]{6,40}$/.test(request.commit))
    throw invalid('invalid-field', `'${request.commit}' is not a commit id`, { data: { field: 'commit' } });
  const reason = reasonOf(request);
  const { entries, receipt } = await changeTrust(context, 'void', request, ({ store: { rejected } }) => {
    const index = rejected.findIndex(({ commit }) => commit.startsWith(request.commit));
    const named = rejected[index];
    if (!named)
      throw refused('not-rejected', `commit ${request.commit} is not a rejected commit of the ledger`, {
        hint: "run 'git handoff verify'",
      });
    const run = rejected
      .slice(index)
      .filter(({ after, verdict }) => after === named.after && verdict === named.verdict);
    return { commits: run.map(({ commit }) => commit) as [string, ...string[]], reason };
  });
  return { commits: (entries[0] as EntryOf<'void'>).body.commits, receipt };
}

function changeTrust<Type extends 'trust-add' | 'trust-revoke' | 'void'>(
  context: Context,
  type: Type,
  request: WriteOptions,
  body: (board: Board) => EntryOf<Type>['body'],
): Promise<Written> {
  if (request.offline && context.repository.config.has('handoff.remote')) {
    throw invalid('usage', 'a change of trust is never provisional, so it cannot be made with --offline');
  }
  return transact(context, {
    verb: type,
    request: { ...request, offline: false },
    ownership: true,
    repairs: type !== 'trust-add',
    decide: ({ board }) => [
      { type, subject: null, preconditions: { trust: board.store.trust }, body: body(board) } as Statement,
    ],
  });
}

function findKey(board: Board, wanted: string): string {
  const prefix = wanted.startsWith('SHA256:') ? wanted : `SHA256:${wanted}`;
  const matches = board
    .keys()
    .filter(
      ({ fingerprint, name, revoked }) =>
        !revoked && (name === wanted || (prefix.length > 12 && fingerprint.startsWith(prefix))),
    );
  const hint = "run 'git handoff trust list'";
  if (matches.length > 1) throw invalid('ambiguous-key', `'${wanted}' could mean several keys`, { hint });
  if (!matches[0]) throw refused('key-not-found', `'${wanted}' is not a trusted key`, { hint });
  return matches[0].fingerprint;
}

function reasonOf({ reason }: { reason?: string }): string | null {
  assertBytesWithin('reason', reason ?? '', LIMITS.text);
  return reason || null;
}
