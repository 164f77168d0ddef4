// A long replay moves its rows out of memory as it goes, so that a ledger of any length takes about the same memory.
import { crc32 } from 'node:zlib';
import { withScratchFolder } from '../../git/scratch.js';
import { Board, type Draft } from '../../model/board.js';
import { NO_RECORDS, Overlay } from '../../model/records.js';
import { flatten, Segments } from './layers.js';
import { Segment } from './segment.js';

const BITS_PER_KEY = 32;

/** A replay mostly asks for keys that are not there, and one bit says so without a read. */
class SpilledSegment extends Segment {
  override readonly isScratch = true;
  private readonly seen: Uint8Array;

  constructor(folder: string, name: string, keys: Map<string, unknown>) {
    super(folder, name);
    this.seen = new Uint8Array((keys.size * BITS_PER_KEY) / 8);
    for (const key of keys.keys()) {
      const [byte, bit] = this.placeOf(key);
      (this.seen[byte] as number) |= bit;
    }
  }

  override get(key: string): string | undefined {
    const [byte, bit] = this.placeOf(key);
    return (this.seen[byte] as number) & bit ? super.get(key) : undefined;
  }

  private placeOf(key: string): [byte: number, bit: number] {
    const hash = hashOf(key);
    return [(hash >>> 3) % this.seen.length, 1 << (hash & 7)];
  }
}

/** The last key's hash is kept, as each segment is asked for the same key in turn. */
const latest = { key: '', hash: 0 };

function hashOf(key: string): number {
  if (key !== latest.key) {
    latest.key = key;
    latest.hash = crc32(key);
  }
  return latest.hash;
}

/** The same board, with its changes in a file that is gone as soon as nothing has it open. */
export function spill(board: Draft): Promise<Draft> {
  const { changes, segments } = flatten(board.records);
  return withScratchFolder(async (folder) => {
    const rows = new Overlay(NO_RECORDS, changes).changedRows('');
    Segment.save(folder, 'rows', rows, { durable: false });
    return new Board(new Segments([new SpilledSegment(folder, 'rows', changes), ...segments])).draft();
  });
}
