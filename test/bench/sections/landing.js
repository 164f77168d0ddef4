// The merge queue, with a check that costs next to nothing.
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bareNode, elapsed, git, handoff, median, report, reportRatio, timeInTurns } from '../measure.js';
import { emptyFolder, newRepository } from '../stores.js';

const NAMES = Array.from({ length: 16 }, (_, index) => `change-${index}x`);

export default function landing() {
  const good = queueOf('landing-good');
  const inCopy = (work) => {
    const place = emptyFolder('landing-copy');
    cpSync(good.cwd, place.cwd, { recursive: true });
    git(place, 'status');
    handoff(place, ['status']);
    return elapsed(() => work(place));
  };
  const [ours, plain] = [[], []];
  let rounds;
  for (let round = 0; round < 5; round++) {
    ours.push(inCopy((place) => ({ rounds } = JSON.parse(handoff(place, ['land', '--json'])).data)));
    plain.push(inCopy(squashAll));
  }
  const { bare } = timeInTurns({ bare: bareNode(good) });
  report('Rounds of checks for 16 good changes', rounds, '', { limit: 1 });
  reportRatio(
    'Landing them, less one start of Node, against squashing them with git',
    median(ours) - bare,
    median(plain),
    5,
  );
  const worst = [0, 7, 15].map(
    (bad) => JSON.parse(handoff(queueOf('landing-bad', bad), ['land', '--json'], { exit: 1 })).data.rounds,
  );
  report('Rounds with one bad change among 16', Math.max(...worst), '', {
    limit: 10,
    detail: 'the most, with it first, in the middle and last',
  });
}

function squashAll(place) {
  for (const name of NAMES) {
    git(place, 'merge', '-q', '--squash', name);
    git(place, 'commit', '-qm', name);
  }
}

/** The change numbered `bad` passes alone, and fails with what main has gained since. */
function queueOf(folder, bad) {
  const place = newRepository(folder);
  const commit = (files) => {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(place.cwd, name), text);
    git(place, 'add', '.');
    git(place, 'commit', '-qm', 'Change');
  };
  commit({ '.handoffconfig': '[handoff]\nrequire = test ! -e fuel -o ! -e spark\n' });
  handoff(place, ['init']);
  for (const [index, name] of NAMES.entries()) {
    git(place, 'switch', '-qc', name, 'main');
    handoff(place, ['add', name, '--id', name, '--claim']);
    commit({ [index === bad ? 'spark' : name]: `${name}\n` });
    handoff(place, ['capture', '--required']);
    handoff(place, ['submit']);
  }
  git(place, 'switch', '-q', 'main');
  commit({ fuel: '' });
  return place;
}
