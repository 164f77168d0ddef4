// The person's git settings, and the part of them that git inside a sandbox is given.
import { isAbsolute } from 'node:path';
import { splitNul } from '../git/git.js';
import type { Repository } from '../git/repository.js';
import { withoutUserInfo } from './tool-settings.js';

export interface GitSetting {
  /** As git prints it: in lower case, but for a subsection. */
  key: string;
  value: string;
  /** The file that holds it. Undefined for the repository's own, whose path git gives as a relative one. */
  file?: string;
}

/** Any other setting may hold a credential, or start a program that needs one. */
const HARMLESS =
  /^(user\.(name|email)|init\.default\w+|safe\.directory|(protocol|pull|rebase|gc|maintenance|advice)\..*|url\..*\.insteadof|http\.(.*\.)?(sslcainfo|sslcapath|sslverify|proxy))$/;
const NAMES_A_FILE = /\.(excludesfile|attributesfile|sslcainfo|sslcapath)$/;

export async function readGitSettings({ git }: Repository): Promise<GitSetting[]> {
  const fields = splitNul(await git.bytes(['config', '--list', '-z', '--show-origin'])).map(String);
  const settings: GitSetting[] = [];
  for (let at = 0; at + 1 < fields.length; at += 2) {
    const file = fields[at]?.replace(/^file:/, '') ?? '';
    const [key = '', ...value] = fields[at + 1]?.split('\n') ?? [];
    settings.push({
      key,
      value: value.length > 0 ? value.join('\n') : 'true',
      file: isAbsolute(file) ? file : undefined,
    });
  }
  return settings;
}

/** The text of `~/.gitconfig` inside. */
export function gitConfigFor(settings: GitSetting[]): string {
  const quote = (text: string): string =>
    `"${withoutUserInfo(text).replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  return settings
    .filter(({ key }) => HARMLESS.test(key))
    .map(({ key, value }) => {
      const [, section, subsection, name] = /^([^.]+)(?:\.(.*))?\.([^.]+)$/.exec(key) ?? [];
      return `[${section}${subsection ? ` ${quote(subsection)}` : ''}]\n\t${name} = ${quote(value)}\n`;
    })
    .join('');
}

/** The files that git inside reads because of those settings. */
export function filesNamedIn(settings: GitSetting[], home: string): string[] {
  return settings
    .filter(({ key }) => NAMES_A_FILE.test(key))
    .map(({ value }) => value.replace(/^~(?=\/)/, home))
    .filter((path) => isAbsolute(path));
}
