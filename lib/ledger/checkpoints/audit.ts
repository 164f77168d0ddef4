// Replays a whole ledger, and compares each checkpoint on its line with the board that the replay has at that commit.
import { sha256 } from '../../signing/canonical.js';
import type { Ledger } from '../cache/cache.js';
import type { Context } from '../context.js';
import { chainOf } from '../read.js';
import { replay } from '../replay.js';
import { type Checkpoint, isVouchedFor, listCheckpoints } from './find.js';
import { CHECKPOINT_FORM, chunksOf } from './form.js';

/** It reads no cache. `wrong` has the checkpoints that a new clone would believe, and that disagree. */
export async function replayAndAudit(context: Context, tip: string): Promise<{ ledger: Ledger; wrong: Checkpoint[] }> {
  const { git } = context.repository;
  const chain = (await chainOf(git, tip)).reverse();
  const checkpoints = (await listCheckpoints(git)).filter(({ form }) => form === CHECKPOINT_FORM);
  const stops = chain.flatMap((commit, index) =>
    commit === tip || checkpoints.some((each) => each.commit === commit) ? index + 1 : [],
  );
  const wrong: Checkpoint[] = [];
  let ledger: Ledger | undefined;
  for (const [index, stop] of stops.entries()) {
    ledger = await replay(context, ledger, chain.slice(stops[index - 1], stop));
    const here = checkpoints.filter(({ commit }) => commit === ledger?.tip);
    const digests = here.length > 0 ? Array.from(chunksOf(ledger.board), (chunk) => sha256(chunk)).join() : '';
    wrong.push(...here.filter(({ chunks }) => chunks.join() !== digests));
  }
  const { board } = ledger as Ledger;
  return { ledger: ledger as Ledger, wrong: wrong.filter((each) => isVouchedFor(each, board)) };
}
