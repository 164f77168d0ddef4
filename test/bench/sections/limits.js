// Input past each limit, under a heap of 512 MB.
import { attempt, CASES, prepare } from '../../faults/limit-cases.js';
import { median, report } from '../measure.js';
import { newRepository } from '../stores.js';

export default function limits() {
  const place = newRepository('limits');
  prepare(place);
  const timed = CASES.map((each) => ({ name: each.name, ms: median([1, 2, 3].map(() => timeRefusal(place, each))) }));
  const [{ name, ms }] = timed.sort((one, other) => other.ms - one.ms);
  report(`The slowest of ${CASES.length} refusals of input past a limit`, ms / 1000, ' s', { limit: 2, detail: name });
}

function timeRefusal(place, each) {
  const { ms, status, code, message } = attempt(place, each);
  if (status !== each.status || code !== each.code) throw new Error(`${each.name} exited ${status}: ${message}`);
  return ms;
}
