// Long output goes through git's own pager, so core.pager, GIT_PAGER, LESS and `git --no-pager` all apply.
import spawn from 'cross-spawn';
import type { Environment, Git } from '../git/git.js';

/** Whether the user's git would colour a diff on a terminal. */
export async function coloursDiffs(git: Git, env: Environment): Promise<boolean> {
  return !env.NO_COLOR && (await git.text(['config', '--get-colorbool', 'color.diff', 'true'])) === 'true';
}

/** Resolves when the reader has left the pager. */
export function page(text: string, cwd: string, env: Environment): Promise<void> {
  const child = spawn('git', ['--paginate', '-c', 'alias.handoff-page=!cat', 'handoff-page'], {
    cwd,
    env,
    stdio: ['pipe', 'inherit', 'inherit'],
  });
  // Ctrl+C belongs to the pager, which may go on after it.
  process.on('SIGINT', () => {});
  child.stdin?.on('error', () => {}).end(`${text}\n`);
  return new Promise((resolve, reject) => child.on('error', reject).on('close', () => resolve()));
}
