// Our pre-push script is a file of its own in the git folder. Whatever runs it does so by one line, or by git's config.
import { join } from 'node:path';
import type { Repository } from '../git/repository.js';

export const SCRIPT = 'git-handoff-pre-push';
const LOCATE = `h="$(git rev-parse --git-common-dir)/hooks/${SCRIPT}"`;
/**
 * The line that runs our script. It names no local path, and does nothing without the script, so it can be committed.
 */
export const LINE = `${LOCATE}; if [ -f "$h" ]; then . "$h"; fi`;
export const SHELL_SHEBANG = /^#![^\n]*\b(ba|da|k|z)?sh\b[^\n\r]*\n/;

export const LFS_OBJECTS = 'lfs/objects';
export const LFS_CALL = 'git lfs pre-push "$@"';
/** Git LFS adds its hook only where there is none, and without it a push silently leaves the large files behind. */
const LFS_LINE = `if [ -d "$(git rev-parse --git-common-dir)/${LFS_OBJECTS}" ] && command -v git-lfs >/dev/null; then ${LFS_CALL}; fi`;
/** The hook file that `init` writes where there is none. */
export const NEW_HOOK = `#!/bin/sh\n${LINE}\n${LFS_LINE}\n`;

/** Set while we run the project's pre-push hook for a push of our own, which our script need not check or add to. */
export const OWN_PUSH = 'GIT_HANDOFF_OWN_PUSH';

/** From 2.54 on, git runs hooks that its config names, in every worktree and beside any hook file. */
export const CONFIG_HOOK_NAME = 'git-handoff';
export const CONFIG_HOOK = {
  // git appends the hook's arguments. The command comes first, since an event without one fails every push.
  [`hook.${CONFIG_HOOK_NAME}.command`]: `${LOCATE}; test ! -f "$h" || sh "$h"`,
  [`hook.${CONFIG_HOOK_NAME}.event`]: 'pre-push',
};

export function scriptPath({ commonDir }: Repository): string {
  return join(commonDir, 'hooks', SCRIPT);
}

/** Whether a hook's text runs our script, in a line that is not a comment. */
export function runsOurs(text: string | undefined): boolean {
  return /^(?!\s*#).*handoff[ -]pre-push/m.test(text ?? '');
}
