// Importing a real beads export, which BEADS_EXPORT must name.
import { resolve } from 'node:path';
import { footprint, handoff, median, report } from '../measure.js';
import { newRepository } from '../stores.js';

export default function importSection() {
  if (!process.env.BEADS_EXPORT) return console.log('| `import` | not measured | | BEADS_EXPORT is not set |');
  const runs = [1, 2, 3].map(() => {
    const place = newRepository('import');
    handoff(place, ['init']);
    const measured = footprint(place, ['import', '--from', 'beads', resolve(process.env.BEADS_EXPORT)]);
    return { ...measured, tasks: JSON.parse(handoff(place, ['list', '--all', '--json'])).data.total };
  });
  report(`\`import\` of ${runs[0].tasks} tasks`, median(runs.map(({ ms }) => ms)) / 1000, ' s', { limit: 5 });
  report('Memory of that import', Math.max(...runs.map(({ megabytes }) => megabytes)), ' MB', { limit: 400 });
}
