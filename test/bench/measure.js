// Timing whole processes. Every figure is a median, and every ratio compares runs that took turns.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
export const PROGRAM = join(PROJECT, 'bin', 'git-handoff');

export function run(place, program, args, { input = '', exit = 0 } = {}) {
  const result = spawnSync(program, args, { ...place, input, maxBuffer: 1 << 30 });
  if (result.status !== exit) throw new Error(`${program} ${args.join(' ')} exited ${result.status}: ${result.stderr}`);
  return result.stdout.toString().trim();
}

export const git = (place, ...args) => run(place, 'git', args);
export const handoff = (place, args, options) => run(place, process.execPath, [PROGRAM, ...args], options);
export const bareNode = (place) => () => run(place, process.execPath, ['-e', '']);

export function elapsed(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

export function median(values) {
  return values.toSorted((one, other) => one - other)[values.length >> 1];
}

/** The median milliseconds of each job. The jobs take turns, and the first round only warms the disk cache. */
export function timeInTurns(jobs, rounds = 15) {
  const times = Object.keys(jobs).map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, job] of Object.values(jobs).entries()) times[index].push(elapsed(() => job(round)));
  }
  return Object.fromEntries(Object.keys(jobs).map((name, index) => [name, median(times[index].slice(1))]));
}

/** The time and the peak resident megabytes of one run of the program. */
export function footprint(place, args, { nodeFlags = [], ...options } = {}) {
  const file = join(place.env.HOME, 'peak');
  const preload = ['--require', join(PROJECT, 'test/bench/report-peak.cjs'), ...nodeFlags];
  const ms = elapsed(() =>
    run(
      { ...place, env: { ...place.env, PEAK_FILE: file } },
      process.execPath,
      [...preload, PROGRAM, ...args],
      options,
    ),
  );
  return { ms, megabytes: Number(readFileSync(file, 'utf8')) / 1000 };
}

/** Prints one row of the results. `limit` is a ceiling, or a floor if `atLeast`. */
export function report(work, value, unit, { limit, atLeast, detail = '' } = {}) {
  const met = atLeast ? value >= limit : value <= limit;
  const target =
    limit === undefined ? '' : `${atLeast ? 'at least' : 'at most'} ${limit}${unit}${met ? '' : ' **missed**'}`;
  console.log(`| ${work} | ${Number(value.toPrecision(3))}${unit} | ${target} | ${detail} |`);
}

export function reportRatio(work, ms, bareMs, limit) {
  report(work, ms / bareMs, '×', { limit, detail: `${Math.round(ms)} ms against ${Math.round(bareMs)} ms` });
}
