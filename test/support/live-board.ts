import { onTestFinished } from 'vitest';
import { eventually } from './processes.js';

/** Starts `board --serve`, until `stop` or the end of the test. Pass `afterAll` for one that several tests share. */
export async function serve(place, whenDone = onTestFinished) {
  const running = place.run('board', '--serve', '--as', 'lead');
  let said = '';
  running.child.stdout.on('data', (chunk) => (said += chunk));
  const stop = () => running.child.kill('SIGINT') && running;
  whenDone(stop);
  await eventually(() => said).toContain('\n');
  return { url: said.trim(), stop };
}

/** The data inside a page that `board --html` wrote. */
export function dataIn(page) {
  return JSON.parse(/<script type="application\/json" id="boot">(.*?)<\/script>/.exec(page)[1]);
}
