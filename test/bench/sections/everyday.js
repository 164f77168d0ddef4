// The commands that agents run all day, at each size of store.
import { bareNode, footprint, handoff, report, reportRatio, timeInTurns } from '../measure.js';
import { copyOfStore } from '../stores.js';

const CEILINGS = { show: 4, ready: 4, status: 4, prime: 4, list: undefined, claim: 7, release: 7, add: 8, note: 8 };
const ARGUMENTS = {
  show: ['t5'],
  claim: ['t410'],
  release: ['t410'],
  add: ['Handle the empty returnTo', '--body', 'It happens after a logout, in src/authentication/redirects.ts.'],
  note: ['t420', 'Only when the cookie is missing; see src/authentication/redirects.ts.'],
};

export default async function everyday({ sizes, size }) {
  const places = new Map();
  for (const tasks of sizes) places.set(tasks, await copyOfStore(tasks));
  const jobs = { bare: bareNode(places.get(size)) };
  for (const verb of Object.keys(CEILINGS)) {
    for (const [tasks, place] of places)
      jobs[`${verb} ${tasks}`] = () => handoff(place, [verb, ...(ARGUMENTS[verb] ?? [])]);
  }
  const ms = timeInTurns(jobs);
  for (const [verb, limit] of Object.entries(CEILINGS)) {
    const bySize = sizes.map((tasks) => `${Math.round(ms[`${verb} ${tasks}`])} ms at ${tasks}`).join(', ');
    report(`\`${verb}\``, ms[`${verb} ${size}`] / ms.bare, '×', {
      limit,
      detail: `${bySize}; bare Node ${Math.round(ms.bare)} ms`,
    });
  }
  const largest = Math.max(...sizes);
  for (const verb of largest > size ? ['show', 'claim'] : []) {
    reportRatio(
      `\`${verb}\` at ${largest} tasks, against ${size}`,
      ms[`${verb} ${largest}`],
      ms[`${verb} ${size}`],
      1.5,
    );
  }
  const peaks = [...places.values()].flatMap((place) =>
    Object.keys(CEILINGS).map((verb) => footprint(place, [verb, ...(ARGUMENTS[verb] ?? [])]).megabytes),
  );
  report('Memory of these commands, at any size', Math.max(...peaks), ' MB', { limit: 120 });
}
