// Starts a board from a checkpoint, in place of replaying all that came before it.
import { unavailable } from '../../errors.js';
import type { Git } from '../../git/git.js';
import { readObjects } from '../../git/objects.js';
import type { Repository } from '../../git/repository.js';
import { withScratchFolder } from '../../git/scratch.js';
import { Board } from '../../model/board.js';
import { sha256 } from '../../signing/canonical.js';
import type { Cache, Ledger } from '../cache/cache.js';
import { Segments } from '../cache/layers.js';
import { Segment } from '../cache/segment.js';
import { type Checkpoint, ifUnusable, isVouchedFor, listCheckpoints, treeOf } from './find.js';
import { CHECKPOINT_FORM, usesCheckpoints } from './form.js';
import { keysAt } from './trust-chain.js';

const CHUNKS_PER_READ = 4;

/** `chain` is the ledger's commits, newest first. Without a cache, the rows go to a file that is gone once it is closed. */
export async function fromCheckpoint(
  repository: Repository,
  chain: string[],
  cache?: Cache,
): Promise<Ledger | undefined> {
  const { git } = repository;
  const all = usesCheckpoints(repository) ? await listCheckpoints(git) : [];
  const candidates = all.filter(({ form, commit }) => form === CHECKPOINT_FORM && chain.includes(commit));
  const keys = candidates.length > 0 && (await keysAt(git, chain[0] as string).catch(ifUnusable(undefined)));
  if (!keys) return undefined;
  for (const checkpoint of candidates.filter((each) => isVouchedFor(each, keys))) {
    const load = async (folder: string): Promise<Ledger | undefined> => {
      const { commit } = checkpoint;
      const board = new Board(new Segments([await Segment.receive(folder, rowsOf(git, checkpoint))]));
      return board.read<Board['store']>('store')?.id === keys.store.id
        ? { tip: commit, valid: { commit, tree: await treeOf(git, commit) }, board }
        : undefined;
    };
    const ledger = await (cache ? load(cache.folder) : withScratchFolder(load)).catch(ifUnusable(undefined));
    if (ledger) return ledger;
  }
  return undefined;
}

/** git reads the next files while these are checked and written. */
async function* rowsOf(git: Git, { oid, chunks }: Checkpoint): AsyncIterable<Buffer> {
  const read = (start: number): ReturnType<typeof readObjects> =>
    readObjects(
      git,
      chunks.slice(start, start + CHUNKS_PER_READ).map((digest) => `${oid}:${digest}`),
    ).catch(() => [undefined]);
  let next = read(0);
  for (let start = 0; start < chunks.length; start += CHUNKS_PER_READ) {
    const objects = await next;
    next = read(start + CHUNKS_PER_READ);
    for (const [index, object] of objects.entries()) {
      if (!object || sha256(object.bytes) !== chunks[start + index])
        throw unavailable('damaged-object', `checkpoint ${oid} is damaged`);
      yield object.bytes;
    }
  }
}
