// Many workers and one slow remote. Each connection to it takes 400 ms.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { git, handoff, median, PROGRAM, report, reportRatio } from '../measure.js';
import { emptyFolder, newRepository, withHome } from '../stores.js';

const [CLONES, WORKERS, SECONDS] = [8, 4, 60];
const start = (place, ...args) => promisify(execFile)(process.execPath, [PROGRAM, ...args], place);

export default async function fleet() {
  const first = newRepository('fleet');
  handoff(first, ['init']);
  const plan = Array.from({ length: CLONES * WORKERS }, (_, index) => `- [ ] T${index}x [P] Part ${index}\n`);
  handoff(first, ['import', '--from', 'markdown', '-'], { input: plan.join('') });
  const home = withHome(first);
  const slow = join(first.env.HOME, 'slow');
  writeFileSync(slow, '#!/bin/sh\nsleep 0.4\nexec git "$@"\n', { mode: 0o755 });
  const clones = Array.from({ length: CLONES }, (_, index) => {
    const place = emptyFolder(`fleet-${index}`);
    git(place, 'clone', '-q', home.cwd, '.');
    handoff(place, ['init']);
    for (const side of ['upload', 'receive']) git(place, 'config', `remote.origin.${side}pack`, `${slow} ${side}-pack`);
    return place;
  });

  const together = async (count, verb) => {
    const began = performance.now();
    await Promise.all(Array.from({ length: count }, (_, index) => start(clones[0], verb, `T${index}x`)));
    return performance.now() - began;
  };
  const times = { 1: [], 8: [] };
  for (const count of [1, 8, 1, 8, 1, 8]) {
    times[count].push(await together(count, 'claim'));
    await together(count, 'release');
  }
  reportRatio('8 claims at once from one clone, against one', median(times[8]), median(times[1]), 3);

  const began = performance.now();
  const work = async (place, task) => {
    const waits = [];
    while (performance.now() - began < SECONDS * 1000) {
      const asked = performance.now();
      await start(place, waits.length % 2 ? 'release' : 'claim', task);
      waits.push(performance.now() - asked);
    }
    return waits;
  };
  const all = await Promise.all(plan.map((_, index) => work(clones[index % CLONES], `T${index}x`)));
  const detail = `the unluckiest worker made ${Math.min(...all.map(({ length }) => length))}, and the longest took ${Math.round(Math.max(...all.flat()) / 1000)} s`;
  const rate = (all.flat().length * 60_000) / (performance.now() - began);
  report(`Ownership writes by ${CLONES} clones of ${WORKERS} workers`, rate, ' a minute', {
    limit: 200,
    atLeast: true,
    detail,
  });
}
