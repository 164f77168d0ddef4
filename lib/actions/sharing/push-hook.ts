// Installs the pre-push hook beside whatever is there. Our script is a file of its own, and one line sources it.
import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { readFileIfPresent, replaceFile } from '../../files.js';
import { HOOK_FILES } from '../../generated/hooks.js';
import type { Repository } from '../../git/repository.js';

const SCRIPT = 'git-handoff-pre-push';
/** It has no path of this machine, and does nothing in a clone without the script, so it can be committed. */
const LINE = `h="$(git rev-parse --git-common-dir)/hooks/${SCRIPT}"; if [ -f "$h" ]; then . "$h"; fi`;
const LFS_OBJECTS = 'lfs/objects';
/** Git LFS adds its hook only where there is none, and without it a push silently leaves the large files behind. */
const LFS_LINE = `if [ -d "$(git rev-parse --git-common-dir)/${LFS_OBJECTS}" ] && command -v git-lfs >/dev/null; then git lfs pre-push "$@"; fi`;
const NEW_HOOK = `#!/bin/sh\n${LINE}\n${LFS_LINE}\n`;
/** A script, because lefthook skips its commands when a push changes no file, as one that deletes the ledger does. */
const LEFTHOOK_SCRIPT = '.lefthook/pre-push/git-handoff.sh';
const LEFTHOOK_JOB = 'pre-push: {scripts: {git-handoff.sh: {runner: sh, use_stdin: true}}}';
const LEFTHOOK_CONFIGS = ['lefthook.yml', '.lefthook.yml', 'lefthook.yaml', 'lefthook-local.yml'];
const SHELL_SHEBANG = /^#![^\n]*\b(ba|da|k|z)?sh\b[^\n\r]*\n/;

export type PushHook =
  | { state: 'installed' | 'outdated' | 'absent' }
  /** Something else owns the hook, so a person must add the line. */
  | { state: 'manual'; instruction: string };

export async function pushHookState(repository: Repository): Promise<PushHook> {
  const { commonDir, git, root } = repository;
  const configured = await git.textIfAny(['config', '--type=path', 'core.hooksPath']);
  const folder = configured === undefined ? join(commonDir, 'hooks') : resolve(git.cwd, configured);
  // husky regenerates the scripts in its `_` folder, and runs the user's from the one above.
  const isHusky = /\.husky[\\/]_$/.test(folder);
  const path = join(isHusky ? dirname(folder) : folder, 'pre-push');
  const text = readFileIfPresent(path)?.toString();
  const current = readFileIfPresent(scriptPath(repository))?.toString() === HOOK_FILES['pre-push'];
  if (text?.includes(SCRIPT)) return { state: current ? 'installed' : 'outdated' };
  if (text?.includes('handoff pre-push')) return { state: 'installed' };
  const configs = root ? LEFTHOOK_CONFIGS.flatMap((name) => readFileIfPresent(join(root, name)) ?? []) : [];
  if (configs.length > 0 || text?.includes('lefthook')) {
    const runsOurs = text?.includes('lefthook') && configs.some((config) => config.includes('git-handoff.sh'));
    if (runsOurs && existsSync(join(git.cwd, LEFTHOOK_SCRIPT))) return { state: current ? 'installed' : 'outdated' };
    return {
      state: 'manual',
      instruction: `put this line in ${LEFTHOOK_SCRIPT}:\n  ${LINE}\nadd this to lefthook.yml, and run 'lefthook install':\n  ${LEFTHOOK_JOB}`,
    };
  }
  const stats = lstatSync(path, { throwIfNoEntry: false });
  const runnable = process.platform === 'win32' || ((stats?.mode ?? 0) & 0o100) !== 0;
  const editable = !stats || (stats.isFile() && runnable && SHELL_SHEBANG.test(text ?? ''));
  const ours = folder === join(commonDir, 'hooks') && !lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink();
  if (ours && editable) return { state: 'absent' };
  const instruction =
    text === undefined || isHusky || SHELL_SHEBANG.test(text)
      ? `add this line near the top of '${path}', an executable shell script:\n  ${LINE}`
      : `have '${path}' run this with the hook's standard input, and fail if it does:\n  git handoff pre-push REMOTE`;
  return { state: 'manual', instruction };
}

/** Returns what it changed. `manual` says what is left for a person to do. */
export async function installPushHook(repository: Repository): Promise<{ changes: string[]; manual: string | null }> {
  const hook = await pushHookState(repository);
  if (hook.state === 'installed') return { changes: [], manual: null };
  mkdirSync(join(repository.commonDir, 'hooks'), { recursive: true });
  replaceFile(scriptPath(repository), HOOK_FILES['pre-push']);
  const changes = [`wrote hooks/${SCRIPT} in the git folder`];
  if (hook.state !== 'absent') return { changes, manual: hook.state === 'manual' ? hook.instruction : null };
  const path = join(repository.commonDir, 'hooks', 'pre-push');
  // Latin-1 keeps every byte of a script as it was.
  const existing = readFileIfPresent(path)?.toString('latin1');
  const text = existing?.replace(SHELL_SHEBANG, (shebang) => `${shebang}${LINE}\n`) ?? NEW_HOOK;
  replaceFile(path, Buffer.from(text, 'latin1'), 0o755);
  return {
    changes: [
      ...changes,
      existing === undefined
        ? 'created the pre-push hook, which runs it'
        : 'added one line to your pre-push hook, which runs it',
    ],
    manual: null,
  };
}

/** Takes out exactly what `installPushHook` put in, and returns what it changed. */
export function removePushHook(repository: Repository): string[] {
  const changes: string[] = [];
  const path = join(repository.commonDir, 'hooks', 'pre-push');
  const text = lstatSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, 'latin1') : '';
  if (text === NEW_HOOK && !existsSync(join(repository.commonDir, LFS_OBJECTS))) {
    rmSync(path);
    changes.push('removed the pre-push hook');
  } else if (text.includes(`${LINE}\n`)) {
    replaceFile(path, Buffer.from(text.replace(`${LINE}\n`, ''), 'latin1'));
    changes.push('removed our line from your pre-push hook');
  }
  if (readFileIfPresent(scriptPath(repository))) {
    rmSync(scriptPath(repository));
    changes.push(`removed hooks/${SCRIPT} from the git folder`);
  }
  return changes;
}

function scriptPath({ commonDir }: Repository): string {
  return join(commonDir, 'hooks', SCRIPT);
}
