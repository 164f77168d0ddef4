import { HandoffError, refused, unavailable } from '../errors.js';
import { peekRefs } from '../git/on-disk.js';
import { readRefs } from '../git/refs.js';
import type { Board } from '../model/board.js';
import { FORMAT } from '../model/format.js';
import { LEDGER_REF, NOTES_REF, REPORTS_REF, VERIFIED_REF } from '../model/layout.js';
import type { Entry } from '../model/state.js';
import type { Ledger } from './cache/cache.js';
import { retryingDamage } from './cache/pages.js';
import type { Context } from './context.js';
import { type ReadOptions, readLedger } from './read.js';
import { contains, lostBy, operationsMissingFrom } from './sync/compare.js';
import { type Home, homeOf } from './sync/home.js';
import { assertFullyRead, tooNew, unreadCommits } from './too-new.js';

/** What a fetch brought that the local ledger has not taken in. */
export type Incoming =
  | { kind: 'news'; remote: Ledger; unpushed: Entry[][] }
  | { kind: 'rewound'; remote: Ledger | null; lost: Entry[] }
  | { kind: 'other-store'; remote: Ledger };

/** One consistent look at the store. Taking it uses no network and moves no ref. */
export interface Snapshot {
  /** What users see: the fetched ledger if it is newer, with the local operations that it lacks on top. */
  board: Board;
  local: Ledger;
  /** The latest tip of the home remote that the local ledger took in. */
  verified: Ledger | null;
  incoming: Incoming | null;
  home: Home | null;
  /** The store's refs, local and fetched, except for work refs. */
  refs: Map<string, string>;
}

export interface SnapshotOptions extends Pick<ReadOptions, 'writeNothing'> {
  /** Leave `board` as the local ledger has it, whatever has been fetched. */
  withoutPreview?: boolean;
  home?: Home | null;
  /** Leave out the warnings about the state of the ledger. */
  quiet?: boolean;
  /** Accept a ledger that only a newer program can read to its end. The board may then be out of date. */
  partial?: boolean;
}

export async function readSnapshot(context: Context, options: SnapshotOptions = {}): Promise<Snapshot> {
  const snapshot = await findSnapshot(context, options);
  if (snapshot) return snapshot;
  throw refused('no-store', 'this repository has no handoff store', { hint: "run 'git handoff init'" });
}

/** Undefined in a repository without a store. */
export function findSnapshot(context: Context, options: SnapshotOptions = {}): Promise<Snapshot | undefined> {
  return retryingDamage(() => takeSnapshot(context, options));
}

async function takeSnapshot(context: Context, options: SnapshotOptions): Promise<Snapshot | undefined> {
  const { git } = context.repository;
  const { home = homeOf(context.repository), writeNothing } = options;
  const refs = await readStoreRefs(context, home);
  const [tip, verifiedTip = null, fetchedTip = null] = [LEDGER_REF, VERIFIED_REF, home?.fetchedRef('ledger') ?? ''].map(
    (ref) => refs.get(ref),
  );
  if (!tip) return undefined;

  const read = (commit: string): Promise<Ledger> =>
    readLedger(context, commit, { writeNothing, keep: [tip, verifiedTip, fetchedTip] });
  // The older tip first, so that the newer one catches up from it.
  const verified = home && verifiedTip ? await read(verifiedTip) : null;
  const local = verified?.tip === tip ? verified : await read(tip);
  const settled = fetchedTip === verifiedTip && (!verified || (await contains(git, local, verified)));
  const incoming =
    home && !settled ? judge(local, verified, fetchedTip ? await read(fetchedTip).catch(ifNotALedger) : null) : null;
  const board =
    incoming?.kind === 'news' && !options.withoutPreview ? await preview(context, local, incoming) : local.board;
  if (!options.partial) assertFullyRead(board);
  const snapshot = { board, local, verified, incoming, home, refs };
  if (!options.quiet) for (const { message, hint } of troublesOf(snapshot)) context.warn(`${message}; ${hint}`);
  return snapshot;
}

export async function readStoreRefs({ repository }: Context, home: Home | null): Promise<Map<string, string>> {
  const fetched = home ? ['ledger', 'reports', 'notes'].map((name) => home.fetchedRef(name)) : [];
  const names = [LEDGER_REF, REPORTS_REF, NOTES_REF, VERIFIED_REF, ...fetched];
  const onDisk = peekRefs(repository.commonDir, ...names);
  // Only git may say that there is no ledger.
  return onDisk?.has(LEDGER_REF) ? onDisk : readRefs(repository.git, ...names);
}

function ifNotALedger(error: unknown): null {
  if (error instanceof HandoffError && error.code === 'not-a-ledger') return null;
  throw error;
}

function judge(local: Ledger, verified: Ledger | null, remote: Ledger | null): Incoming {
  const { id } = local.board.store;
  const sameStore = remote?.board.store.id === id;
  // Where our store was seen before, any other than its successor has overwritten it.
  if (remote && !sameStore && (!verified || remote.board.store.predecessor === id))
    return { kind: 'other-store', remote };
  if (!remote || !sameStore)
    return { kind: 'rewound', remote: null, lost: verified ? lostBy(undefined, verified.board) : [] };
  const lost = verified ? lostBy(remote.board, verified.board) : [];
  if (lost.length > 0) return { kind: 'rewound', remote, lost };
  return { kind: 'news', remote, unpushed: operationsMissingFrom(remote.board, local.board) };
}

/** The board that the next write will make real. A read may have no key and no writable disk. */
async function preview(
  context: Context,
  local: Ledger,
  { remote, unpushed }: Incoming & { kind: 'news' },
): Promise<Board> {
  // Commits that this program cannot read cannot be moved either, so they would drop out of sight.
  if (unreadCommits(local.board) && !(await contains(context.repository.git, remote, local))) return local.board;
  if (unpushed.length === 0) return remote.board;
  // Most reads need neither the rules nor the validators, which are the largest part of the program to load.
  const [{ rebase }, { foldOperation }, { previewMerge }] = await Promise.all([
    import('./sync/rebase.js'),
    import('../model/fold.js'),
    import('./sync/merge-edit.js'),
  ]);
  const board = remote.board.draft();
  const setFormat = (format: number): void => board.updateStore((store) => Object.assign(store, { format }));
  // Operations that were made before an upgrade came in stay on show, until a newer program can push them.
  setFormat(FORMAT);
  await rebase(context.repository.git, local, unpushed, {
    board,
    append: (operation) => foldOperation(board, operation),
    merge: (edit) => previewMerge(board, edit),
  });
  setFormat(Math.max(board.store.format, remote.board.store.format));
  return board;
}

/** The board without what this clone has yet to push, as of the last fetch. */
export function boardAtHome({ incoming, verified }: Snapshot): Board | undefined {
  return (incoming?.kind === 'news' ? incoming.remote : verified)?.board;
}

/** What is wrong with the store, each as the error that a command which it stops would give. */
export function troublesOf(snapshot: Snapshot): HandoffError[] {
  return [remoteTrouble(snapshot), writeStopper(snapshot.board), skippedCommits(snapshot.board)].filter(
    (trouble) => trouble !== undefined,
  );
}

export function remoteTrouble({ incoming, home, local }: Snapshot): HandoffError | undefined {
  if (incoming?.kind === 'rewound') {
    const message = `'${home?.remote}' was rewound or overwritten: it lacks ${incoming.lost.length} envelope(s) that were verified there`;
    const lost = incoming.lost.slice(0, 20).map(({ id }) => id);
    return unavailable('remote-rewound', message, {
      hint: "run 'git handoff sync --repair' to put them back",
      data: { lost },
    });
  }
  return home && incoming?.kind === 'other-store' ? otherStore(home, incoming.remote.board, local.board) : undefined;
}

export function otherStore({ remote }: Home, theirs: Board, ours: Board): HandoffError {
  const { id, predecessor } = theirs.store;
  return refused('other-store', `'${remote}' holds another store, ${id}, and two stores never merge`, {
    data: { store: id },
    hint:
      predecessor === ours.store.id
        ? `it says that it succeeds this one: check its id with an admin, then run 'git handoff init --expect ${id}'`
        : `to join it and reissue this clone's tasks there, run 'git handoff init --remote ${remote} --adopt'`,
  });
}

export function writeStopper(board: Board): HandoffError | undefined {
  const newer = tooNew(board);
  if (newer) return newer;
  const invalid = board.store.rejected.find(({ verdict }) => verdict === 'invalid');
  if (!invalid) return undefined;
  return unavailable(
    'invalid-commit',
    `writes are stopped: a trusted key signed ledger commit ${invalid.commit}, but ${invalid.reason}`,
    {
      data: { commit: invalid.commit },
      hint: `an admin must run 'git handoff trust void ${invalid.commit}'`,
    },
  );
}

function skippedCommits({ store }: Board): HandoffError | undefined {
  const skipped = store.rejected.filter(({ verdict }) => verdict === 'unauthenticated');
  const [first] = skipped;
  if (!first) return undefined;
  const others = skipped.length > 1 ? ` (and ${skipped.length - 1} more)` : '';
  return refused('unauthenticated-commit', `skipped ledger commit ${first.commit}${others}: ${first.reason}`, {
    hint: `an admin can accept that with 'git handoff trust void ${first.commit}'`,
  });
}
