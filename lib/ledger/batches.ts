// Reads a chain of commits in batches, ahead of the replay, so that git and the thread pool work while it folds.
import { HandoffError } from '../errors.js';
import type { Git } from '../git/git.js';
import { EMPTY_TREE } from '../git/objects.js';
import type { LedgerOperation } from '../model/fold.js';
import { type LedgerCommit, readCommits, readOperations } from './commits.js';

/** Envelopes to a batch. A commit can have thousands, so each batch is sized by those before it. */
const BATCH = 4000;
const FIRST_BATCH = 8;
/** Catching up by this many commits takes one batch, and so a fixed number of git processes. */
const ONE_BATCH = 200;
const BATCHES_AHEAD = 2;

type Trusts = (key: string) => boolean;

export class Batch {
  readonly commits: LedgerCommit[];
  private readonly git: Git;
  private readonly trusts: Trusts;
  /** The operations read so far, by the pair of trees that each leads between. */
  private readonly operations = new Map<string, LedgerOperation | HandoffError>();

  constructor(git: Git, trusts: Trusts, commits: LedgerCommit[]) {
    this.git = git;
    this.trusts = trusts;
    this.commits = commits;
  }

  /** What the commit at `index` adds to the tree `before`, or why that is no operation. */
  async commandAt(index: number, before: string = EMPTY_TREE): Promise<LedgerOperation | HandoffError> {
    const pair = `${before} ${this.commits[index]?.tree}`;
    if (!this.operations.has(pair)) await this.read(this.commits.slice(index), before);
    return this.operations.get(pair) as LedgerOperation | HandoffError;
  }

  get envelopesPerCommit(): number {
    let total = 0;
    for (const operation of this.operations.values())
      total += operation instanceof HandoffError ? 1 : operation.envelopes.length;
    return total / this.operations.size || 1;
  }

  /** Reads the first commit, and those after it whose signers are known. A stranger's tree is never opened. */
  private async read(commits: LedgerCommit[], previousTree: string): Promise<void> {
    const pairs: [string, string][] = [];
    let before = previousTree;
    for (const [index, { signer, tree }] of commits.entries()) {
      if (index > 0 && !(signer && (signer === commits[0]?.signer || this.trusts(signer)))) continue;
      if (!this.operations.has(`${before} ${tree}`)) pairs.push([before, tree]);
      before = tree;
    }
    const read = await readOperations(this.git, pairs);
    for (const [index, pair] of pairs.entries())
      this.operations.set(pair.join(' '), read[index] as LedgerOperation | HandoffError);
  }
}

/** `trusts` answers for the board as far as it has been folded. `firstTree` is the one before the first commit. */
export async function* readBatches(
  git: Git,
  trusts: Trusts,
  oids: string[],
  firstTree: string | undefined,
): AsyncIterable<Batch> {
  const ahead: Promise<Batch>[] = [];
  let size = oids.length > ONE_BATCH ? FIRST_BATCH : ONE_BATCH;
  let previous: Promise<LedgerCommit[]> | undefined;
  for (let start = 0; start < oids.length || ahead.length > 0; ) {
    for (; start < oids.length && ahead.length <= BATCHES_AHEAD; start += size) {
      const commits = readCommits(git, oids.slice(start, start + size));
      const reading = Promise.all([commits, previous]).then(async ([own, earlier]) => {
        const batch = new Batch(git, trusts, own);
        const signer = own[0]?.signer;
        if (signer && trusts(signer)) await batch.commandAt(0, earlier?.at(-1)?.tree ?? firstTree);
        return batch;
      });
      // A batch that is read ahead may fail early. Its error is thrown only when the replay reaches it.
      reading.catch(() => {});
      ahead.push(reading);
      previous = commits;
    }
    const batch = await (ahead.shift() as Promise<Batch>);
    yield batch;
    size = Math.min(4 * size, Math.ceil(BATCH / batch.envelopesPerCommit));
  }
}
