import { ObjectBatch } from '../git/object-batch.js';
import { EMPTY_TREE } from '../git/objects.js';
import { Board, type Draft } from '../model/board.js';
import { subjectOf } from '../model/envelope.js';
import type { LedgerOperation } from '../model/fold.js';
import { envelopePath } from '../model/layout.js';
import { NO_RECORDS } from '../model/records.js';
import type { Entry } from '../model/state.js';
import type { SigningKey } from '../signing/keys.js';
import { signMessage } from '../signing/sshsig.js';
import { commitAuthor, commitMessage } from '../views/commit-message.js';
import { ledgerPages } from '../views/ledger-pages.js';
import type { Ledger } from './cache/cache.js';
import type { Context } from './context.js';
import { foldCommit } from './replay.js';

/** Builds signed commits on top of a ledger, one for each operation. It moves no ref. */
export class Appender {
  readonly board: Draft;
  private readonly context: Context;
  private readonly key: SigningKey;
  private readonly objects: ObjectBatch;
  private tip: string | null;
  private valid: Ledger['valid'] | undefined;

  constructor(context: Context, key: SigningKey, base: Ledger | undefined) {
    this.context = context;
    this.key = key;
    this.board = (base?.board ?? new Board(NO_RECORDS)).draft();
    this.objects = new ObjectBatch(context.repository.git);
    this.tip = base?.tip ?? null;
    this.valid = base?.valid;
  }

  /** Throws the rules' refusal, and then has changed nothing. */
  async append(operation: LedgerOperation): Promise<Entry[]> {
    foldCommit(this.board, operation);
    const entries = operation.envelopes.map(({ id }) => this.board.entry(id) as Entry);
    const files = new Map<string, string | Buffer>(ledgerPages(this.board, entries));
    for (const envelope of operation.envelopes) {
      files.set(envelopePath(subjectOf(envelope), envelope.id, operation.setAside), envelope.bytes);
    }
    // The last valid tree, with the tip as parent even if it was rejected: a stranger's push stops nobody.
    const tree = await this.objects.editTree(this.valid?.tree ?? EMPTY_TREE, files);
    const commit = await this.objects.commit({
      tree,
      parent: this.tip,
      message: commitMessage(this.board, entries),
      author: commitAuthor((entries[0] as Entry).author.agent),
      committer: commitAuthor('git-handoff'),
      time: this.context.now(),
      sign: (payload) => signMessage(this.key, 'git', payload),
    });
    this.board.recordCommit(commit);
    this.tip = commit;
    this.valid = { commit, tree };
    return entries;
  }

  /** Stores the objects. Until a ref names the tip, they have no effect. */
  async finish(): Promise<Ledger> {
    await this.objects.save();
    return { tip: this.tip as string, valid: this.valid as Ledger['valid'], board: this.board };
  }
}
