// What a long history adds to a task's captures.
import { setTimeout as sleep } from 'node:timers/promises';
import { capture, connect } from '../../../dist/index.js';
import { git, handoff, report, reportRatio, run, timeInTurns } from '../measure.js';
import { repositoryWithClaim } from '../stores.js';

export default async function longTask() {
  const short = repositoryWithClaim('task-short');
  const long = repositoryWithClaim('task-long');
  git(long, 'config', 'gc.auto', '2000');
  const context = await connect({ cwd: long.cwd, env: long.env });
  const megabytesNow = () => Number.parseInt(run(long, 'sh', ['-c', 'du -sk .git 2>/dev/null; true']), 10) / 1000;
  let megabytes = 0;
  for (let number = 1; number < 2000; number++) {
    await capture(context, { command: ['sh', '-c', 'echo $$'] });
    if (number % 50 === 0) megabytes = Math.max(megabytes, megabytesNow());
  }
  await sleep(5000);
  const captureIn = (place) => () => handoff(place, ['capture', '--', 'true']);
  const ms = timeInTurns({ first: captureIn(short), late: captureIn(long) }, 7);
  reportRatio("A task's 2,000th capture, against an early one", ms.late, ms.first, 1.5);
  report('The most that its repository took on the way', megabytes, ' MB', { limit: 50 });
}
