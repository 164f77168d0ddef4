// Statements about the store itself. All but the first need an admin.
import { refused } from '../../errors.js';
import { parsePublicKey } from '../../signing/keys.js';
import type { Draft } from '../board.js';
import type { Entry, EntryOf, Store, TrustedKey } from '../state.js';

export function init(board: Draft, { id, author, body }: EntryOf<'init'>): void {
  const { fingerprint } = parsePublicKey(body.publicKey);
  if (fingerprint !== author.key) throw refused('bad-root', 'the init envelope is not signed by the key that it names');
  saveKey(board, { fingerprint, publicKey: body.publicKey, name: body.name, admin: true, revoked: false });
  board.write('store', {
    id,
    format: 1,
    predecessor: body.predecessor,
    sequence: 0,
    size: 0,
    trust: id,
    reports: null,
    counts: { open: 0, claimed: 0, waiting: 0, blocked: 0, done: 0, abandoned: 0 },
    rejected: [],
  } satisfies Store);
}

export function share(board: Draft, entry: EntryOf<'share'>): void {
  assertAdmin(board, entry);
  board.updateStore((store) => {
    store.reports = entry.body.reports;
  });
}

export function trustAdd(board: Draft, entry: EntryOf<'trust-add'>): void {
  extendTrustChain(board, entry);
  const { publicKey, name, admin } = entry.body;
  const { fingerprint } = parsePublicKey(publicKey);
  const known = board.key(fingerprint);
  if (known && !known.revoked && known.admin === admin && known.name === name) {
    throw refused('already-trusted', `${fingerprint} is already trusted as '${name}'`);
  }
  saveKey(board, { fingerprint, publicKey, name, admin, revoked: false });
  assertAnAdminRemains(board);
}

export function trustRevoke(board: Draft, entry: EntryOf<'trust-revoke'>): void {
  extendTrustChain(board, entry);
  const key = board.key(entry.body.key);
  if (!key || key.revoked) {
    throw refused('key-not-found', `${entry.body.key} is not a trusted key`, { hint: "run 'git handoff trust list'" });
  }
  saveKey(board, { ...key, revoked: true });
  assertAnAdminRemains(board);
}

export function voidCommits(board: Draft, entry: EntryOf<'void'>): void {
  extendTrustChain(board, entry);
  const { commits } = entry.body;
  board.updateStore((store) => {
    const sound = commits.find((commit) => !store.rejected.some((rejected) => rejected.commit === commit));
    if (sound) throw refused('not-rejected', `commit ${sound} is not a rejected commit of the ledger`);
    store.rejected = store.rejected.filter(({ commit }) => !commits.includes(commit));
  });
}

/** A redaction changes nothing here. Its effect is the row that `saveEntry` adds to the `redacted` index. */
export function redact(board: Draft, entry: EntryOf<'redact'>): void {
  assertAdmin(board, entry);
}

export function upgrade(board: Draft, entry: EntryOf<'upgrade'>): void {
  assertAdmin(board, entry);
  board.updateStore((store) => {
    store.format = entry.body.format;
  });
}

function extendTrustChain(board: Draft, entry: EntryOf<'trust-add' | 'trust-revoke' | 'void'>): void {
  assertAdmin(board, entry);
  board.updateStore((store) => {
    if (store.trust !== entry.preconditions.trust) throw refused('trust-changed', 'trust has changed since');
    store.trust = entry.id;
  });
}

function assertAdmin(board: Draft, { author, type }: Entry): void {
  if (board.key(author.key)?.admin) return;
  throw refused('not-admin', `'${type}' needs an admin's key, and ${author.key} is not one`, {
    hint: "run 'git handoff trust list' to see the admins",
  });
}

function assertAnAdminRemains(board: Draft): void {
  if (board.keys().some(({ admin, revoked }) => admin && !revoked)) return;
  throw refused('last-admin', 'the store would be left without an admin', {
    hint: "first run 'git handoff trust add KEY --name NAME --admin'",
  });
}

function saveKey(board: Draft, key: TrustedKey): void {
  board.write(`key/${key.fingerprint}`, key);
}
