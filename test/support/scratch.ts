// Chooses where tests keep their files, and makes a folder that lasts for the whole run, for what they set up once and share.
import { accessSync, constants, mkdtempSync, realpathSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const MEMORY = '/dev/shm';
const ROOM_NEEDED = 2 ** 31;

export default function setUp(project) {
  const parent = !process.env.TMPDIR && canWorkInMemory() ? MEMORY : tmpdir();
  const folder = realpathSync(mkdtempSync(join(parent, 'handoff-test-')));
  if (parent === MEMORY) process.env.TMPDIR = MEMORY;
  project.provide('scratch', folder);
  return () => rmSync(folder, { recursive: true, force: true });
}

/** Every write to a store waits for the disk, so memory is much quicker. In a container it may be small, or refuse to run hooks. */
function canWorkInMemory() {
  const probe = join(MEMORY, `handoff-probe-${process.pid}`);
  try {
    writeFileSync(probe, '', { mode: 0o700, flag: 'wx' });
    accessSync(probe, constants.X_OK);
    const { bavail, bsize } = statfsSync(MEMORY);
    return bavail * bsize >= ROOM_NEEDED;
  } catch {
    return false;
  } finally {
    rmSync(probe, { force: true });
  }
}
