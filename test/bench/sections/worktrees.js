// Scanning 20 worktrees of 5,000 files each, a few of them dirty.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { git, handoff, reportRatio, timeInTurns } from '../measure.js';
import { emptyFolder, newRepository } from '../stores.js';

const WORKTREES = 20;
const FILES = 5000;

export default async function worktrees() {
  const main = newRepository('scan');
  for (let file = 0; file < FILES; file++) {
    mkdirSync(join(main.cwd, `src/${file % 100}`), { recursive: true });
    writeFileSync(join(main.cwd, `src/${file % 100}/${file}.ts`), `export const value = ${file};\n`);
  }
  git(main, 'add', '.');
  git(main, 'commit', '-qm', 'Add files');
  const places = [main];
  while (places.length < WORKTREES) {
    places.push(emptyFolder(`scan-${places.length}`));
    git(main, 'worktree', 'add', '-q', '--detach', places.at(-1).cwd);
  }
  for (const [index, { cwd }] of places.entries()) writeFileSync(join(cwd, `src/${index}/${index}.ts`), 'changed\n');
  const nothing = newRepository('scan-nothing');
  const ms = timeInTurns({
    statuses: () => places.map((place) => git(place, 'status', '--porcelain')),
    scan: () => handoff(main, ['scan']),
    startUp: () => handoff(nothing, ['scan']),
  });
  reportRatio(
    `\`scan\` of ${WORKTREES} worktrees, less its start-up, against \`git status\` in each`,
    ms.scan - ms.startUp,
    ms.statuses,
    1.5,
  );
}
