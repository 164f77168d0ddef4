// Folds a chain of commits into a board. Every reader does this for itself, as no server protects these refs.
import { HandoffError, refused, unavailable } from '../errors.js';
import type { Git } from '../git/git.js';
import { EMPTY_TREE, missingObjects } from '../git/objects.js';
import { Board, type Draft } from '../model/board.js';
import { foldCommand, type LedgerCommand } from '../model/fold.js';
import { FORMAT } from '../model/format.js';
import { NO_RECORDS } from '../model/records.js';
import type { RejectedCommit, Store } from '../model/state.js';
import type { Ledger } from './cache/cache.js';
import { asVerdict, type LedgerCommit, readCommands, readCommits } from './commits.js';
import type { Context } from './context.js';

const BATCH = 1000;

/** Commits, and what those that will probably count add to the tree before them. */
interface Batch {
  commits: LedgerCommit[];
  commands: Map<string, LedgerCommand | HandoffError>;
}

/** Applies `oids`, oldest first, to the ledger that ends just before them, or to nothing. */
export async function replay(
  context: Pick<Context, 'repository' | 'progress'>,
  base: Ledger | undefined,
  oids: string[],
): Promise<Ledger> {
  const { git } = context.repository;
  const board = (base?.board ?? new Board(NO_RECORDS)).draft();
  let tip = base?.tip ?? null;
  let valid = base?.valid;
  let reading = readBatch(git, board, oids.slice(0, BATCH), valid?.tree);
  for (let start = 0; start < oids.length; start += BATCH) {
    const { commits, commands } = await reading;
    // git and the thread pool work on the next batch while this one is folded.
    reading = readBatch(git, board, oids.slice(start + BATCH, start + 2 * BATCH), commits.at(-1)?.tree);
    reading.catch(() => {});
    for (const [index, commit] of commits.entries()) {
      if (commit.parent !== tip) throw missingObjects(`the history before ${commit.oid} is cut off`);
      tip = commit.oid;
      if (valid && !(commit.signer && board.trusts(commit.signer))) {
        reject(board, commit, valid.commit, 'unauthenticated', whyUnauthenticated(board, commit));
        continue;
      }
      const pair = `${valid?.tree ?? EMPTY_TREE} ${commit.tree}`;
      if (!commands.has(pair)) await readAhead(git, board, commands, commits.slice(index), valid?.tree);
      const objection = apply(board, commit, commands.get(pair) as LedgerCommand | HandoffError);
      if (!objection) valid = { commit: commit.oid, tree: commit.tree };
      else if (!valid) throw notALedger(commit, objection);
      // After an upgrade, what this program cannot follow may well be valid. It reads on, and writes nothing.
      else if (board.store.format > FORMAT) valid = { commit: commit.oid, tree: commit.tree };
      else reject(board, commit, valid.commit, 'invalid', objection.message);
    }
    if (oids.length > BATCH) context.progress('Verifying the ledger', start + commits.length, oids.length);
  }
  return { tip: tip as string, valid: valid as Ledger['valid'], board };
}

/** Checks and applies a command that a trusted key put at this place. Writers use it too, so the two cannot differ. */
export function foldCommit(board: Draft, command: LedgerCommand): void {
  const stalled = board.read<Store>('store')?.rejected.find(({ verdict }) => verdict === 'invalid');
  const repairs = command.envelopes.every(({ payload }) => payload.type === 'void' || payload.type === 'trust-revoke');
  if (stalled && !repairs) throw refused('follows-invalid', `it follows the invalid commit ${stalled.commit}`);
  foldCommand(board, command);
}

function apply(board: Draft, commit: LedgerCommit, command: LedgerCommand | HandoffError): HandoffError | undefined {
  if (command instanceof HandoffError) return command;
  if (commit.isMerge) return refused('merge-commit', 'it is a merge');
  if (commit.parent === null && command.setAside) return refused('bad-root', 'it is set aside');
  if (commit.parent === null && commit.signer !== command.envelopes[0]?.payload.author.key) {
    return refused('bad-root', 'it is not signed by the founding key');
  }
  try {
    foldCommit(board, command);
  } catch (error) {
    return asVerdict(error);
  }
  board.recordCommit(commit.oid);
  return undefined;
}

async function readBatch(git: Git, board: Board, oids: string[], previousTree: string | undefined): Promise<Batch> {
  const batch: Batch = { commits: await readCommits(git, oids), commands: new Map() };
  const signer = batch.commits[0]?.signer;
  if (signer && board.trusts(signer)) await readAhead(git, board, batch.commands, batch.commits, previousTree);
  return batch;
}

/** Reads the first commit, and those after it whose signers are known. A stranger's tree is never opened. */
async function readAhead(
  git: Git,
  board: Board,
  commands: Batch['commands'],
  commits: LedgerCommit[],
  previousTree = EMPTY_TREE,
): Promise<void> {
  const pairs: [string, string][] = [];
  let before = previousTree;
  for (const [index, { signer, tree }] of commits.entries()) {
    if (index > 0 && !(signer && (signer === commits[0]?.signer || board.trusts(signer)))) continue;
    if (!commands.has(`${before} ${tree}`)) pairs.push([before, tree]);
    before = tree;
  }
  const read = await readCommands(git, pairs);
  for (const [index, pair] of pairs.entries())
    commands.set(pair.join(' '), read[index] as LedgerCommand | HandoffError);
}

function reject(
  board: Draft,
  { oid }: LedgerCommit,
  after: string,
  verdict: RejectedCommit['verdict'],
  reason: string,
): void {
  board.updateStore(({ rejected }) => rejected.push({ commit: oid, verdict, reason, after }));
}

function whyUnauthenticated(board: Board, { signer }: LedgerCommit): string {
  if (!signer) return 'it has no good signature';
  return `it is signed by ${signer}, which ${board.key(signer) ? 'had been revoked' : 'is not trusted'}`;
}

function notALedger({ oid }: LedgerCommit, cause: HandoffError): HandoffError {
  return unavailable('not-a-ledger', `commit ${oid} does not start a valid ledger: ${cause.message}`, {
    data: { commit: oid },
    hint: "run 'git handoff verify'",
    cause,
  });
}
