import { onTestFinished } from 'vitest';
import { eventually } from './processes.js';

/** Starts `board --serve` for the length of a test, and returns its address. */
export async function serve(place) {
  const running = place.run('board', '--serve', '--as', 'lead');
  let said = '';
  running.child.stdout.on('data', (chunk) => (said += chunk));
  onTestFinished(() => running.child.kill('SIGINT') && running);
  await eventually(() => said).toContain('\n');
  return said.trim();
}
