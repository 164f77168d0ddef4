// What a new clone pays, and one that has lost its cache.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { elapsed, footprint, git, handoff, median, report, reportRatio } from '../measure.js';
import { copyOfStore, emptyFolder, newRepository, withHome } from '../stores.js';

export default async function joining({ sizes }) {
  const imported = newRepository('imported');
  const issues = Array.from({ length: 20_000 }, (_, index) =>
    JSON.stringify({
      id: `bd-${index}`,
      title: `Issue ${index}`,
      description: `What is wrong in part ${index}. `.repeat(8),
      status: index % 10 ? 'closed' : 'open',
    }),
  );
  writeFileSync(join(imported.env.HOME, 'issues.jsonl'), issues.join('\n'));
  handoff(imported, ['init']);
  git(imported, 'config', 'maintenance.auto', 'false');
  handoff(imported, ['import', '--from', 'beads', join(imported.env.HOME, 'issues.jsonl')]);
  measureJoin('20,000 imported tasks', withHome(imported));

  const size = Math.max(...sizes);
  const place = await copyOfStore(size);
  measureJoin(`${size} tasks with history`, withHome(place));
  const cold = () => {
    rmSync(join(place.cwd, '.git/handoff/cache'), { recursive: true });
    return elapsed(() => handoff(place, ['ready']));
  };
  const ms = cold();
  git(place, 'config', 'handoff.checkpoints', 'false');
  reportRatio(`First read without a cache, at ${size} tasks, against a full replay`, ms, cold(), 0.05);
}

function measureJoin(what, home) {
  const clone = () => {
    const place = emptyFolder('joiner', 'joiner-home');
    git(place, 'clone', '-q', '--no-local', home.cwd, '.');
    return place;
  };
  const rounds = [0, 1, 2].map(() => {
    const plain = clone();
    const fetch = elapsed(() => git(plain, 'fetch', '-q', 'origin', 'refs/handoff/ledger:refs/fetched'));
    const place = clone();
    const [init, ready] = [footprint(place, ['init']), footprint(place, ['ready'])];
    return { fetch, ms: init.ms + ready.ms, megabytes: Math.max(init.megabytes, ready.megabytes) };
  });
  const of = (field) => median(rounds.map((round) => round[field]));
  reportRatio(`A join and a first \`ready\`, with ${what}, against the ledger's fetch`, of('ms'), of('fetch'), 3);
  report('Its memory', of('megabytes'), ' MB', { limit: 300 });
}
