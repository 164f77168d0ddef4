// The repositories that are measured. Large stores are slow to build, so they are kept in the benchmark's folder.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { standIns } from '../../bin/build/stand-ins.js';
import { git, handoff, PROJECT } from './measure.js';

export const FOLDER = process.env.BENCH_DIR ?? join(tmpdir(), 'git-handoff-bench');
/** Above this, a commit for every envelope would take over an hour to build. */
export const LARGEST_WITH_SINGLE_COMMITS = 10_000;

const [, CACHE_VERSION] = /CACHE_VERSION.*'(.*)'/.exec(readFileSync(join(PROJECT, 'lib/generated/version.ts'), 'utf8'));

/** A throwaway HOME, and nothing inherited: NODE_EXTRA_CA_CERTS alone triples Node's start. */
export function environment(machine = 'home') {
  const home = join(FOLDER, machine);
  mkdirSync(home, { recursive: true });
  writeFileSync(
    join(home, '.gitconfig'),
    '[user]\nname = Bench\nemail = bench@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[handoff]\nsandbox = off\n',
  );
  return {
    HOME: home,
    PATH: [join(PROJECT, 'bin'), dirname(process.execPath), process.env.PATH].join(delimiter),
    GIT_CONFIG_NOSYSTEM: '1',
  };
}

export function emptyFolder(name, machine) {
  const cwd = join(FOLDER, name);
  rmSync(cwd, { recursive: true, force: true });
  mkdirSync(cwd, { recursive: true });
  return { cwd, env: environment(machine) };
}

export function newRepository(name, machine) {
  const place = emptyFolder(name, machine);
  git(place, 'init', '-q');
  writeFileSync(join(place.cwd, 'README.md'), 'A project\n');
  git(place, 'add', '.');
  git(place, 'commit', '-qm', 'Start');
  return place;
}

/** A new store whose one task is claimed. */
export function repositoryWithClaim(name) {
  const place = newRepository(name);
  handoff(place, ['init']);
  handoff(place, ['add', 'Look', '--claim']);
  return place;
}

/** A store of this many tasks, packed as `git gc` leaves it, and with the checkpoint that writes make. Nothing may write to it. */
export async function pristineStore(tasks) {
  const name = `store-${tasks}`;
  const finished = join(FOLDER, `${name}.finished`);
  if (!existsSync(finished)) {
    console.error(`Building a store of ${tasks} tasks`);
    const place = newRepository(name);
    const { fillStore } = await importSource('fill-store');
    await fillStore({ ...place, tasks, oneCommitPerSave: tasks > LARGEST_WITH_SINGLE_COMMITS });
    // Commands leave loose objects, which gc compares with each other. The filler leaves packs, so that takes -f.
    git(place, 'repack', '-adfq');
    git(place, 'gc', '-q', '--prune=now');
    writeFileSync(finished, '');
  }
  const place = { cwd: join(FOLDER, name), env: environment() };
  // The caches of earlier builds would be copied too.
  const caches = join(place.cwd, '.git/handoff/cache');
  for (const version of existsSync(caches) ? readdirSync(caches) : [])
    if (version !== CACHE_VERSION) rmSync(join(caches, version), { recursive: true });
  handoff(place, ['prune', '--auto']);
  return place;
}

/** A copy to write to, with a warm cache. */
export async function copyOfStore(tasks) {
  const { cwd } = await pristineStore(tasks);
  const place = emptyFolder(`copy-${tasks}`);
  cpSync(cwd, place.cwd, { recursive: true });
  return place;
}

/** Gives a repository a home remote on the same disk, and returns that. */
export function withHome(place) {
  const home = emptyFolder('home.git');
  git(home, 'init', '-q', '--bare');
  // As on a host, where housekeeping does not run inside the push.
  git(home, 'config', 'receive.autogc', 'false');
  git(place, 'remote', 'add', 'origin', home.cwd);
  git(place, 'push', '-q', '-u', 'origin', 'main');
  handoff(place, ['init', '--remote', 'origin']);
  return home;
}

async function importSource(name) {
  const outfile = join(PROJECT, 'node_modules', '.cache', `${name}.mjs`);
  const banner = {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  };
  await build({
    entryPoints: [join(PROJECT, `test/bench/${name}.ts`)],
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    plugins: [standIns],
    banner,
  });
  return import(pathToFileURL(outfile));
}
