// Importing a plan, and following a large store.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { bareNode, footprint, handoff, median, PROGRAM, report, reportRatio, timeInTurns } from '../measure.js';
import { copyOfStore, newRepository } from '../stores.js';

export default async function plans({ size }) {
  const [small, large] = [1000, 10_000].map(importOf);
  report('Importing a plan of 1,000 tasks', small.ms / 1000, ' s', { limit: 3 });
  report('Its memory', small.megabytes, ' MB', { limit: 300 });
  reportRatio('Ten times as many, against that', large.ms, small.ms, 12);

  const place = await copyOfStore(size);
  const ms = timeInTurns(
    { bare: bareNode(place), search: () => handoff(place, ['list', '--all', '--search', 'not said anywhere']) },
    7,
  );
  reportRatio(`A search of all that ${size} tasks hold`, ms.search, ms.bare, 10);

  const watch = spawn(process.execPath, [PROGRAM, 'watch'], place);
  await once(watch.stderr, 'data');
  const delays = [];
  for (let round = 0; round < 7; round++) {
    await sleep(500 + 37 * round);
    handoff(place, ['add', `News ${round}`, '--claim']);
    const written = performance.now();
    await once(watch.stdout, 'data');
    delays.push(performance.now() - written);
  }
  watch.kill();
  report('From a write to `watch`', median(delays) / 1000, ' s', { limit: 1 });
}

function importOf(count) {
  const place = newRepository('plan');
  handoff(place, ['init']);
  const numbers = Array.from({ length: count }, (_, index) => index + 1);
  const rows = numbers.map(
    (number) => `| ${number} | Build part ${number} | ${number > 9 ? `${number - 9}, ${number >> 1}` : '-'} |`,
  );
  const bodies = numbers.map((number) => `## ${number}. Part\n\n${'What the part must do. '.repeat(20)}\n`);
  writeFileSync(
    join(place.cwd, 'plan.md'),
    ['| # | Title | Blocked by |', '|-|-|-|', ...rows, '', ...bodies].join('\n'),
  );
  return footprint(place, ['import', '--from', 'markdown', 'plan.md']);
}
