// Installs the pre-push hook beside whatever is there, and takes it out again.
import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readFileIfPresent, replaceFile } from '../files.js';
import { HOOK_FILES } from '../generated/hooks.js';
import { configValues, setConfig } from '../git/config.js';
import type { Repository } from '../git/repository.js';
import {
  CONFIG_HOOK,
  CONFIG_HOOK_NAME,
  LFS_CALL,
  LFS_OBJECTS,
  LINE,
  NEW_HOOK,
  SCRIPT,
  SHELL_SHEBANG,
  scriptPath,
} from '../project/hook-script.js';
import { hookRoute } from './hook-route.js';

/**
 * `git lfs install` fails unless the first 1024 bytes of the hook are its own text and blanks. So we add to that hook only
 * past them: its own call gets no input, and is made again after our line.
 */
const LFS_HOOK = /^#!\/bin\/sh\ncommand -v git-lfs .*\ngit lfs pre-push "\$@"\n$/;
const LFS_COMPARED_BYTES = 1024;
const LFS_ENDING = ` </dev/null\n# git-handoff: the blanks above let 'git lfs install' recognise this hook.\n${LINE}\n${LFS_CALL}\n`;

export function isScriptCurrent(repository: Repository): boolean {
  return readFileIfPresent(scriptPath(repository))?.toString() === HOOK_FILES['pre-push'];
}

/** Returns what it changed. `manual` says what is left for a person to do. */
export async function installPushHook(repository: Repository): Promise<{ changes: string[]; manual: string | null }> {
  const changes: string[] = [];
  if (!isScriptCurrent(repository)) {
    mkdirSync(dirname(scriptPath(repository)), { recursive: true });
    replaceFile(scriptPath(repository), HOOK_FILES['pre-push']);
    changes.push(`wrote hooks/${SCRIPT} in the git folder`);
  }
  const route = await hookRoute(repository);
  if (route.state === 'configurable') {
    for (const [key, value] of Object.entries(CONFIG_HOOK)) await setConfig(repository, key, value);
    changes.push(`set hook.${CONFIG_HOOK_NAME}, a pre-push hook in git's config, which runs it`);
  }
  if (route.state === 'editable') {
    // Latin-1 keeps every byte of a script as it was.
    const existing = readFileIfPresent(route.path)?.toString('latin1');
    replaceFile(route.path, Buffer.from(existing === undefined ? NEW_HOOK : withOurLine(existing), 'latin1'), 0o755);
    changes.push(
      existing === undefined
        ? 'created the pre-push hook, which runs it'
        : 'added one line to your pre-push hook, which runs it',
    );
  }
  return { changes, manual: route.state === 'manual' ? route.instruction : null };
}

function withOurLine(hook: string): string {
  if (LFS_HOOK.test(hook)) return `${hook.trimEnd().padEnd(LFS_COMPARED_BYTES)}${LFS_ENDING}`;
  return hook.replace(SHELL_SHEBANG, (shebang) => `${shebang}${LINE}\n`);
}

function withoutOurLine(hook: string): string {
  return hook.endsWith(LFS_ENDING) ? `${hook.slice(0, -LFS_ENDING.length).trimEnd()}\n` : hook.replace(`${LINE}\n`, '');
}

/** Takes out exactly what `installPushHook` put in, and returns what it changed. */
export async function removePushHook(repository: Repository): Promise<string[]> {
  const changes: string[] = [];
  for (const key of Object.keys(CONFIG_HOOK).reverse()) {
    if ((await configValues(repository.git, key)).length === 0) continue;
    await setConfig(repository, key, null);
    changes.push(`unset ${key}`);
  }
  // pre-commit and lefthook rename the hook that they find.
  for (const name of ['pre-push', 'pre-push.legacy', 'pre-push.old']) {
    const path = join(repository.commonDir, 'hooks', name);
    const text = lstatSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, 'latin1') : '';
    if (text === NEW_HOOK && !existsSync(join(repository.commonDir, LFS_OBJECTS))) {
      rmSync(path);
      changes.push(`removed the ${name} hook`);
    } else if (text.includes(`${LINE}\n`)) {
      replaceFile(path, Buffer.from(withoutOurLine(text), 'latin1'));
      changes.push(`removed our line from your ${name} hook`);
    }
  }
  if (readFileIfPresent(scriptPath(repository))) {
    rmSync(scriptPath(repository));
    changes.push(`removed hooks/${SCRIPT} from the git folder`);
  }
  return changes;
}
