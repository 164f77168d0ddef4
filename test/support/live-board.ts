import { once } from 'node:events';
import { onTestFinished } from 'vitest';

/** Starts `board --serve`, until `stop` or the end of the test. `whenDone` replaces the latter, for one that tests share. */
export async function serve(place, { port, whenDone = onTestFinished } = {}) {
  const running = place.run('board', '--serve', '--as', 'lead', ...(port ? ['--port', port] : []));
  const stop = () => running.child.kill('SIGINT') && running;
  whenDone(stop);
  const said = await Promise.race([once(running.child.stdout, 'data'), running]);
  if (!Array.isArray(said)) throw new Error(`the board ended: ${said.stderr}`);
  return { url: String(said[0]).trim(), stop };
}

/** The data inside a page that `board --html` wrote. */
export function dataIn(page) {
  return JSON.parse(/<script type="application\/json" id="boot">(.*?)<\/script>/.exec(page)[1]);
}
