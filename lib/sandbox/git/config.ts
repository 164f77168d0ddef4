// The config of a private git folder: those of the user's settings that decide how files are stored and commits are made,
// and nothing that could be a credential.
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Git, splitNul } from '../../git/git.js';
import { assignsSecret } from '../../workspace/secret-values.js';
import type { RealGit } from './real-git.js';

export type Setting = [key: string, value: string];

const COPIED = [
  /core\.(autocrlf|eol|safecrlf|filemode|symlinks|ignorecase|precomposeunicode|longpaths|whitespace|commentchar)/,
  /core\.(abbrev|quotepath|trustctime|checkstat|hookspath|excludesfile|attributesfile)/,
  /(user|author|committer)\.(name|email)|init\.defaultbranch|i18n\.\w+|merge\.(conflictstyle|renormalize)/,
  /filter\..*\.(clean|smudge|process|required)|merge\..*\.(name|driver|recursive)|hook\..*\.(event|command|enabled)/,
  /remote\..*\.(url|fetch|promisor|partialclonefilter)|branch\..*\.(remote|merge)|extensions\.partialclone/,
  /submodule\.(.*\.)?(url|active)|lfs\.(fetchinclude|fetchexclude)/,
];
const IS_COPIED = new RegExp(`^(${COPIED.map(({ source }) => source).join('|')})$`);
const COMMAND = /\.(clean|smudge|process|driver|command)$/;
const PASSWORD_FLAG = /\s(-k|-K|--?pass\w*|--?token|--?secret)[\s=]+[^\s$]/;

/** Nothing may outlive the sandbox or need a key, and HEAD's reflog is what the work is judged by. */
const FIXED: Setting[] = [
  ['core.repositoryformatversion', '0'],
  ['core.bare', 'false'],
  ['core.logallrefupdates', 'true'],
  ['core.fsmonitor', 'false'],
  ['core.splitindex', 'false'],
  ['gc.auto', '0'],
  ['maintenance.auto', 'false'],
  ['commit.gpgsign', 'false'],
  ['tag.gpgsign', 'false'],
];

const known = new Map<string, { stamp: string; settings: Setting[] }>();

/** Every setting, as git has it there. It is asked again only when the repository's own config file has changed. */
export async function readSettings({ gitDir, commonDir, env }: RealGit): Promise<Setting[]> {
  const hasOwn = existsSync(join(gitDir, 'config.worktree'));
  const { ino, ctimeMs, size } = statSync(join(commonDir, 'config'));
  const stamp = JSON.stringify([ino, ctimeMs, size, env.HOME]);
  const earlier = known.get(commonDir);
  if (!hasOwn && earlier?.stamp === stamp) return earlier.settings;
  const listing = await new Git(gitDir, env, [`--git-dir=${gitDir}`]).bytes(['config', '-z', '--list']);
  const settings = splitNul(listing).map((entry): Setting => {
    // A key with no value at all means true.
    const [, key = '', value = 'true'] = /^([^\n]*)(?:\n(.*))?$/s.exec(entry.toString()) ?? [];
    return [key, value];
  });
  if (!hasOwn) known.set(commonDir, { stamp, settings });
  return settings;
}

export function privateSettings(settings: Setting[]): Setting[] {
  const copied = settings.filter(([key]) => IS_COPIED.test(key) && withoutCredentials(key) === key);
  return [...copied.flatMap(withoutSecret), ...FIXED];
}

function withoutSecret([key, value]: Setting): Setting[] {
  if (!COMMAND.test(key)) return [[key, /\.(url|remote)$/.test(key) ? withoutCredentials(value) : value]];
  if (withoutCredentials(value) === value && !assignsSecret(value) && !PASSWORD_FLAG.test(value)) return [[key, value]];
  // A filter may be there to encrypt, so git must fail rather than store a file without it.
  const required: Setting[] = key.startsWith('filter.') ? [[key.replace(COMMAND, '.required'), 'true']] : [];
  return [[key, 'false'], ...required];
}

/** A token may stand in the place of the user's name, or in the query. Only SSH needs a name. */
export function withoutCredentials(text: string): string {
  return text
    .replace(/\b(ssh:\/\/[^/@:\s]+):[^/\s]*@/g, '$1@')
    .replace(/\b(?!ssh:)([a-z][\w+]*:\/\/)[^/\s]*@/gi, '$1')
    .replace(/(:\/\/[^\s?]+)\?\S*/g, '$1');
}

export function configText(settings: Setting[]): string {
  const quote = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const entries = settings.map(([key, value]) => {
    const [, section, subsection, name] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/.exec(key) ?? [];
    return `[${section}${subsection === undefined ? '' : ` ${quote(subsection)}`}]\n\t${name} = ${quote(value)}\n`;
  });
  return entries.join('');
}
