// Plays worlds in a few processes of their own.
import { fork } from 'node:child_process';
import { once } from 'node:events';

/** A small heap, because starting git costs more the larger the process that starts it. */
const NODE_FLAGS = ['--max-semi-space-size=2', '--optimize-for-size'];

/** Gives `onResult` each world's result as it comes. Each world is `{ seed, operations, reads }`. */
export async function playWorlds(worlds, jobs, onResult) {
  const queue = worlds.values();
  const work = async () => {
    const job = fork(new URL('job.js', import.meta.url), { execArgv: NODE_FLAGS });
    const exited = once(job, 'exit');
    for (const world of queue) {
      job.send(world);
      const died = exited.then((how) => [{ ...world, failure: `its process ended: ${how.join(' ')}` }]);
      const [result] = await Promise.race([once(job, 'message'), died]);
      if (!result.counts) throw new Error(`seed ${result.seed}: ${result.failure}`);
      onResult(result);
    }
    job.disconnect();
    await exited;
  };
  await Promise.all(Array.from({ length: jobs }, work));
}
