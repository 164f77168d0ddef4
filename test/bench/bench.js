// npm run bench [-- SECTION...]. BENCH_SIZES picks the stores, and BENCH_DIR is where they are built and kept.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';

const available = readdirSync(new URL('sections', import.meta.url)).map((file) => file.replace(/\.js$/, ''));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : available;
const unknown = chosen.find((name) => !available.includes(name));
if (unknown) throw new Error(`no section is named '${unknown}'; they are: ${available.join(', ')}`);

const sizes = (process.env.BENCH_SIZES ?? '1000,10000,100000').split(',').map(Number);
// The targets are set at 10,000 tasks.
const size = sizes.includes(10_000) ? 10_000 : sizes[0];

console.log(
  `Node ${process.version}, ${execFileSync('git', ['version']).toString().trim()}, ${cpus().length} × ${cpus()[0].model}`,
);
console.log('\n| Work | Measured | Target | Detail |\n| --- | --- | --- | --- |');
for (const name of chosen) await (await import(`./sections/${name}.js`)).default({ sizes, size });
