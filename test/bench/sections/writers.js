// Many writers in one clone.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { elapsed, handoff, median, PROGRAM, reportRatio } from '../measure.js';
import { copyOfStore } from '../stores.js';

const WRITERS = 32;

export default async function writers({ size }) {
  const place = await copyOfStore(size);
  const commands = Array.from({ length: WRITERS }, (_, index) => ['note', 't430', `From writer ${index}`]);
  const [together, inTurn] = [[], []];
  for (let round = 0; round < 3; round++) {
    inTurn.push(elapsed(() => commands.map((args) => handoff(place, args))));
    const start = performance.now();
    // Any writer that fails ends the benchmark.
    await Promise.all(commands.map((args) => promisify(execFile)(process.execPath, [PROGRAM, ...args], place)));
    together.push(performance.now() - start);
  }
  reportRatio(`${WRITERS} writers at once, against one after another`, median(together), median(inTurn), 1);
}
