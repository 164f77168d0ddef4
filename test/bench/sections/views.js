// What the pages in the ledger cost a write, against a build of the program that writes none.
import { cpSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROGRAM, PROJECT, report, run, timeInTurns } from '../measure.js';
import { copyOfStore, emptyFolder } from '../stores.js';

export default async function views({ size }) {
  const place = await copyOfStore(size);
  const programs = { with: PROGRAM, without: buildWithoutPages() };
  const jobs = {};
  for (const [name, program] of Object.entries(programs)) {
    for (const verb of ['claim', 'release'])
      jobs[`${verb} ${name}`] = () => run(place, process.execPath, [program, verb, 't410']);
  }
  const ms = timeInTurns(jobs, 31);
  const [withPages, without] = ['with', 'without'].map((name) => (ms[`claim ${name}`] + ms[`release ${name}`]) / 2);
  report("What the ledger's pages add to a write", 100 * (withPages / without - 1), '%', {
    limit: 15,
    detail: `${Math.round(withPages)} ms against ${Math.round(without)} ms`,
  });
}

function buildWithoutPages() {
  const place = emptyFolder('without-pages');
  for (const name of ['bin', 'hooks', 'lib', 'schemas', 'package.json', 'tsconfig.json'])
    cpSync(join(PROJECT, name), join(place.cwd, name), { recursive: true });
  symlinkSync(join(PROJECT, 'node_modules'), join(place.cwd, 'node_modules'));
  const pages = join(place.cwd, 'lib/views/ledger-pages.ts');
  renameSync(pages, pages.replace('ledger-pages', 'real-pages'));
  writeFileSync(
    pages,
    "export * from './real-pages.js';\nexport const ledgerPages = (): Map<string, string> => new Map();\n",
  );
  run(place, process.execPath, ['bin/build/build.js']);
  return join(place.cwd, 'bin/git-handoff');
}
