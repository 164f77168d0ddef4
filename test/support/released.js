// The program that released format 1, built from this repository's own history.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const COMMIT = '469bbf4';
const PROJECT = fileURLToPath(new URL('../..', import.meta.url));

/** False in a shallow clone. */
export const hasRelease = spawnSync('git', ['cat-file', '-e', `${COMMIT}^{commit}`], { cwd: PROJECT }).status === 0;

/** Returns its folder, which is kept between runs. */
export function buildRelease() {
  const folder = join(PROJECT, 'node_modules', '.cache', `release-${COMMIT}`);
  if (existsSync(folder)) return folder;
  const draft = `${folder}-${process.pid}`;
  mkdirSync(draft, { recursive: true });
  const archive = execFileSync('git', ['archive', COMMIT], { cwd: PROJECT, maxBuffer: 1 << 28 });
  execFileSync('tar', ['-x'], { cwd: draft, input: archive });
  symlinkSync(join(PROJECT, 'node_modules'), join(draft, 'node_modules'));
  execFileSync(process.execPath, ['bin/build/build.js'], { cwd: draft });
  if (existsSync(folder)) rmSync(draft, { recursive: true });
  else renameSync(draft, folder);
  return folder;
}
