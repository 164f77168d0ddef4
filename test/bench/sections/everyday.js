// The commands that agents run all day, in the usual store and in the largest.
import { bareNode, footprint, handoff, report, reportRatio, timeInTurns } from '../measure.js';
import { copyOfStore } from '../stores.js';

const CEILINGS = { show: 2.2, ready: 2.2, list: 2.2, status: 2.2, prime: 2.2, claim: 4, release: 4, add: 4, note: 4 };
const ARGUMENTS = {
  show: ['t5'],
  claim: ['t410'],
  release: ['t410'],
  add: ['Handle the empty returnTo', '--body', 'It happens after a logout, in src/authentication/redirects.ts.'],
  note: ['t420', 'Only when the cookie is missing; see src/authentication/redirects.ts.'],
};

export default async function everyday({ sizes: allSizes, size }) {
  const largest = Math.max(...allSizes);
  const sizes = [...new Set([size, largest])];
  const places = new Map();
  for (const tasks of sizes) places.set(tasks, await copyOfStore(tasks));
  const jobs = { bare: bareNode(places.get(size)) };
  for (const verb of Object.keys(CEILINGS)) {
    for (const [tasks, place] of places)
      jobs[`${verb} ${tasks}`] = () => handoff(place, [verb, ...(ARGUMENTS[verb] ?? [])]);
  }
  const ms = timeInTurns(jobs);
  for (const [verb, limit] of Object.entries(CEILINGS)) {
    reportRatio(`\`${verb}\``, ms[`${verb} ${size}`], ms.bare, limit);
  }
  for (const verb of largest > size ? Object.keys(CEILINGS) : []) {
    reportRatio(
      `\`${verb}\` at ${largest} tasks, against ${size}`,
      ms[`${verb} ${largest}`],
      ms[`${verb} ${size}`],
      1.25,
    );
  }
  const peaks = [...places.values()].flatMap((place) =>
    Object.keys(CEILINGS).map((verb) => footprint(place, [verb, ...(ARGUMENTS[verb] ?? [])]).megabytes),
  );
  report('Memory of these commands, at any size', Math.max(...peaks), ' MB', { limit: 120 });
}
