// npm run simulate -- [--operations 100000] [--seed 1] [--jobs 2] [--size 900] [--reads 40] [--trace]
// Plays worlds of `size` operations, with seeds that count up from `seed`. --trace prints every move.
import { existsSync, readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { playWorlds } from './jobs.js';
import { Tally } from './tally.js';

const MAX_SIZE = 50_000;
const DEFAULTS = { operations: 2000, seed: 1, jobs: 1, size: 900, reads: 40 };

const { values } = parseArgs({
  options: {
    trace: { type: 'boolean' },
    ...Object.fromEntries(Object.keys(DEFAULTS).map((name) => [name, { type: 'string' }])),
  },
});
const [operations, seed, jobs, wantedSize, reads] = Object.entries(DEFAULTS).map(([name, fallback]) => {
  const number = Number(values[name] ?? fallback);
  if (!(Number.isSafeInteger(number) && number > 0)) throw new Error(`--${name} must be a whole number above zero`);
  return number;
});
if (reads >= 100) throw new Error('--reads is a percentage, and must be below 100');
const size = Math.min(wantedSize, operations, MAX_SIZE);
const worlds = Array.from({ length: Math.ceil(operations / size) }, (_, index) => ({
  seed: seed + index,
  operations: size,
  reads,
}));

const tally = new Tally();
const failed = [];
let [played, performed] = [0, 0];
await playWorlds(worlds, jobs, (result) => {
  tally.add(result.counts);
  performed += result.operations;
  if (values.trace) console.log(result.story.join('\n'));
  const verdict = result.failure ? 'FAILED' : 'passed';
  console.log(
    `[${++played}/${worlds.length}] seed ${result.seed} ${verdict}: ${result.operations} operations, moves ${result.digest}`,
  );
  if (!result.failure) return;
  failed.push(result.seed);
  console.log(
    `${result.failure}\nTo play it again: --seed ${result.seed} --operations ${size} --size ${size} --reads ${reads} --trace\n`,
  );
});

console.log(`\n${tally}\ntime: ${Math.round(process.uptime())} s${cpuTime()}`);
console.log(failed.length > 0 ? `FAILED: seeds ${failed.join(', ')}` : `All ${worlds.length} worlds passed.`);
process.exitCode = failed.length > 0 ? 1 : 0;

/** Of this process and all that it started, which only Linux tells. */
function cpuTime() {
  if (!existsSync('/proc/self/stat')) return '';
  const ticks = readFileSync('/proc/self/stat', 'utf8').split(') ').at(-1).split(' ').slice(11, 15);
  const ms = ticks.reduce((total, each) => total + each * 10, 0);
  return `, and ${Math.round(ms / 1000)} s of CPU, or ${(ms / performed).toFixed(1)} ms an operation`;
}
