// Whether git outside the sandbox may go on with an operation that a confined agent has left halfway. Git obeys the files
// that describe one, and they can name a program to run, a key to sign with, or any ref to move.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readFileIfPresent } from '../files.js';
import { readKeptRefs } from './kept-refs.js';
import type { Repository } from './repository.js';

const PLAIN_STEPS = /^((#.*|(pick|p|reword|r|edit|e|squash|s|fixup|f|drop|d|revert) .*|break|b|noop)?\n)*$/;
const PLAIN_OPTIONS =
  /^(\[options\]\n|\t(no-commit|edit|allow-empty[\w-]*|[\w-]+-redundant-commits|signoff|record-origin|allow-ff|mainline|default-msg-cleanup|strategy-option) = [\w=-]+\n)*$/;

/** What each file must look like, if it is there. Null forbids it. */
const RULES: [file: string, form: RegExp | null][] = [
  ['MERGE_AUTOSTASH', null],
  ['rebase-merge/autostash', null],
  ['rebase-merge/gpg_sign_opt', null],
  ['rebase-merge/update-refs', null],
  ['rebase-merge/refs-to-delete', null],
  ['rebase-merge/strategy', /^(ort|recursive)\n?$/],
  ['rebase-merge/git-rebase-todo', PLAIN_STEPS],
  ['sequencer/todo', PLAIN_STEPS],
  ['sequencer/opts', PLAIN_OPTIONS],
];

export function mayContinue({ gitDir, commonDir, confinedBy }: Repository): boolean {
  if (!confinedBy) return true;
  const read = (file: string): string | undefined => readFileIfPresent(join(gitDir, file))?.toString();
  // With a reftable, git does not look for the heads of an operation in the files that were taken in.
  if (existsSync(join(gitDir, 'rebase-apply')) || existsSync(join(commonDir, 'reftable'))) return false;
  const { own } = readKeptRefs(gitDir);
  const isOwn = (name: string): boolean => name === own || name === 'detached HEAD';
  const start = read('BISECT_START')?.trim();
  if (start !== undefined && !/^[0-9a-f]{40}$/.test(start) && `refs/heads/${start}` !== own) return false;
  const isPlain = ([file, form]: (typeof RULES)[number]): boolean => {
    const text = read(file);
    return text === undefined || form?.test(text) === true;
  };
  return RULES.every(isPlain) && isOwn(read('rebase-merge/head-name')?.trim() ?? 'detached HEAD');
}
