// A checkpoint is the board at one commit of the ledger, as sorted rows of text, in a commit that an admin has signed.
import { crc32 } from 'node:zlib';
import { invalid } from '../../errors.js';
import type { Repository } from '../../git/repository.js';
import type { Board } from '../../model/board.js';

/** Raise it whenever the same ledger would give other rows. A test pins the rows of each form. */
export const CHECKPOINT_FORM = 3;

const ROWS_PER_CHUNK = 4096;
const MOST_CHUNK_LENGTH = 8 << 20;

export function usesCheckpoints({ config }: Repository): boolean {
  const setting = config.get('handoff.checkpoints') ?? 'true';
  if (/^(true|yes|on|1|)$/i.test(setting)) return true;
  if (/^(false|no|off|0)$/i.test(setting)) return false;
  throw invalid('invalid-config', `handoff.checkpoints must be true or false, and is '${setting}'`);
}

/** A chunk ends where a key says so, not at a fixed size, so a run of rows that has not changed gives the same file again. */
export function* chunksOf(board: Board): Iterable<Buffer> {
  let text = '';
  for (const [key, value] of board.records.scan('')) {
    text += `${key}\t${value}\n`;
    if (crc32(key) % ROWS_PER_CHUNK !== 0 && text.length < MOST_CHUNK_LENGTH) continue;
    yield Buffer.from(text);
    text = '';
  }
  if (text) yield Buffer.from(text);
}
