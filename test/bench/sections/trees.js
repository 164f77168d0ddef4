// What large worktrees add to a capture.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { git, handoff, reportRatio, timeInTurns } from '../measure.js';
import { repositoryWithClaim } from '../stores.js';

export default async function trees() {
  const small = repositoryWithClaim('tree-small');
  const large = repositoryWithClaim('tree-large');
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
    // Ten times quicker than a loose file for each.
    git(large, '-c', 'core.bigFileThreshold=1', 'add', '.');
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
}

function fill({ cwd }, top, count) {
  for (let number = 0; number < count; number++) {
    if (number % 100 === 0) mkdirSync(join(cwd, top, String(number / 100)), { recursive: true });
    writeFileSync(join(cwd, top, String(Math.floor(number / 100)), `file-${number}.txt`), `${top} ${number}\n`);
  }
}
