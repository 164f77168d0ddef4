// What large worktrees and long tasks add to a capture.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { capture, connect } from '../../../dist/index.js';
import { git, handoff, report, reportRatio, run, timeInTurns } from '../measure.js';
import { newRepository } from '../stores.js';

export default async function trees() {
  const [small, large, long] = ['tree-small', 'tree-large', 'tree-long'].map((name) => {
    const place = newRepository(name);
    handoff(place, ['init']);
    handoff(place, ['add', 'Look', '--claim']);
    return place;
  });
  const captureIn = (place) => () => handoff(place, ['capture', '--', 'true']);
  const measure = async (what) => {
    // git hashes a file again for as long as it is as new as the index.
    await sleep(1100);
    const status = () => git(large, '--no-optional-locks', 'status', '--porcelain', '--untracked-files=all');
    const ms = timeInTurns({ small: captureIn(small), large: captureIn(large), status }, 5);
    reportRatio(`What ${what} add to a capture, against \`git status\``, ms.large - ms.small, ms.status, 3);
  };
  const commit = async () => {
    await sleep(1100);
    git(large, 'add', '.');
    git(large, 'commit', '-qm', 'More');
  };
  fill(large, 'src', 50_000);
  await commit();
  await measure('50,000 files');
  fill(large, 'out', 30_000);
  await measure('they and 30,000 untracked ones');
  git(large, 'clean', '-qfd');
  for (let number = 0; number < 40; number++)
    git(large, '-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', small.cwd, `modules/${number}`);
  await commit();
  await measure('they and 40 submodules');

  git(long, 'config', 'gc.auto', '2000');
  const context = await connect({ cwd: long.cwd, env: long.env });
  let megabytes = 0;
  for (let number = 1; number < 2000; number++) {
    await capture(context, { command: ['sh', '-c', 'echo $$'] });
    if (number % 50 === 0)
      megabytes = Math.max(
        megabytes,
        Number.parseInt(run(long, 'sh', ['-c', 'du -sk .git 2>/dev/null; true']), 10) / 1000,
      );
  }
  await sleep(5000);
  const ms = timeInTurns({ first: captureIn(small), late: captureIn(long) }, 7);
  reportRatio("A task's 2,000th capture, against an early one", ms.late, ms.first, 1.5);
  report('The most that its repository took on the way', megabytes, ' MB', { limit: 50 });
}

function fill({ cwd }, top, count) {
  for (let number = 0; number < count; number++) {
    if (number % 100 === 0) mkdirSync(join(cwd, top, String(number / 100)), { recursive: true });
    writeFileSync(join(cwd, top, String(Math.floor(number / 100)), `file-${number}.txt`), `${top} ${number}\n`);
  }
}
