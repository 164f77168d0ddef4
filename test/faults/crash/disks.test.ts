// A git folder on a disk that is really full, or really read-only. Each is a mount that only the command can see.
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PROGRAM } from '../../support/sandbox.js';
import { filesUnder } from '../../support/scenes.js';
import { attempt } from './attempt.js';
import { Judge } from './judge.js';
import { pick } from './scenarios/index.js';
import { World } from './world.js';

const withMounts = (script, ...args) => ['unshare', '--map-root-user', '--mount', 'sh', '-ec', script, 'sh', ...args];
const READ_ONLY = withMounts('mount --bind .git .git; mount -o remount,bind,ro .git; exec "$@"');
/** Leaves $1 pages free. Afterwards, what is on the small disk goes back to the ordinary one. */
const NEARLY_FULL = `
  disk=$(mktemp -d); mount -t tmpfs -o size=16m tmpfs "$disk"; cp -a .git/. "$disk"
  mount -o remount,size=$(( $(stat -f -c '(%b - %f + '$1') * %S' "$disk") )) "$disk"; mount --bind "$disk" .git
  shift; "$@" || status=$?
  umount .git; rm -rf .git; cp -a "$disk" .git; rm -f .git/handoff/clone-place; exit \${status:-0}`;
const MOST_PAGES = 200;
const READS = [
  'status',
  'list',
  'ready',
  'show held',
  'log',
  'board',
  'prime',
  'inbox',
  'export',
  'verify',
  'reconcile',
];

const canMount = spawnSync('unshare', withMounts('mount -t tmpfs tmpfs /mnt').slice(1)).status === 0;

describe.runIf(canMount)('with a mount namespace', () => {
  const world = new World();

  test.each(pick(['capture held --'], ['claim']))('$title fills the disk at every page', async (scenario) => {
    const judge = await Judge.of(world, scenario);
    const errors = [];
    for (let pages = 0; ; pages++) {
      expect(pages).toBeLessThan(MOST_PAGES);
      const result = await judge.run({ through: withMounts(NEARLY_FULL, String(pages)) });
      await judge.check(result);
      if (result.error) errors.push(result.error);
      else if (result.output.includes('"warnings":[]')) break;
    }
    expect(errors).not.toEqual([]);
    expect(errors.filter(({ code }) => code !== 'disk-full')).toEqual([]);
  });

  const writes = pick(
    ['add', 'capture held --', 'move', 'memory write', 'publish'],
    ['claim', 'sync', 'init', 'trust add'],
  );
  test.each(writes)('$title says that .git is read-only, and changes nothing', async (scenario) => {
    await world.arrange(scenario);
    const files = filesUnder(world.box.path);
    const { status, error, output } = await attempt(world, scenario, { through: READ_ONLY });
    expect([status, error?.code], output).toEqual([7, 'read-only']);
    expect(filesUnder(world.box.path)).toEqual(files);
  });

  test('reads answer the same from a read-only .git that has no cache', async () => {
    await world.arrange({ shared: true });
    const run = async (through, words) => {
      const [program, ...args] = [...through, process.execPath, PROGRAM, '--json', ...words.split(' ')];
      const { status, stdout } = await world.repo.exec(program, args);
      return { status, reply: stdout.replace(/\d+/g, '0') };
    };
    for (const words of READS) {
      const usual = await run([], words);
      rmSync(join(world.repo.path, '.git/handoff/cache'), { recursive: true, force: true });
      expect(await run(READ_ONLY, words)).toEqual({ ...usual, status: 0 });
    }
  });
});
