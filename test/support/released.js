// The programs that were released, each built from this repository's own history.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Add each release here. */
const COMMITS = ['469bbf4', 'd5d9a37'];
const PROJECT = fileURLToPath(new URL('../..', import.meta.url));

function isInHistory(commit) {
  return spawnSync('git', ['cat-file', '-e', `${commit}^{commit}`], { cwd: PROJECT }).status === 0;
}

/** The commits to test against. A developer's shallow clone leaves out those that it lacks, but CI must test them all. */
export const RELEASES = process.env.CI === 'true' ? COMMITS : COMMITS.filter(isInHistory);

/** Returns its folder, which is kept between runs. Throws if it cannot be built. */
export function buildRelease(commit) {
  const folder = join(PROJECT, 'node_modules', '.cache', `release-${commit}`);
  if (existsSync(folder)) return folder;
  if (!isInHistory(commit)) throw new Error(`cannot build the release ${commit}: fetch the project's whole history`);
  const draft = `${folder}-${process.pid}`;
  mkdirSync(draft, { recursive: true });
  const archive = execFileSync('git', ['archive', commit], { cwd: PROJECT, maxBuffer: 1 << 28 });
  execFileSync('tar', ['-x'], { cwd: draft, input: archive });
  // It gets the libraries of its own lockfile, as some are no longer ours.
  execFileSync('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline'], { cwd: draft });
  execFileSync(process.execPath, ['bin/build/build.js'], { cwd: draft });
  if (existsSync(folder)) rmSync(draft, { recursive: true });
  else renameSync(draft, folder);
  return folder;
}
