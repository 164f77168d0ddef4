// Where the user's own login is kept: in a file, or in the keychain of macOS.
import { spawnSync } from 'node:child_process';
import { mkdirSync, rmdirSync, statSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { ignoring, readFileIfPresent, replaceFile } from '../../../files.js';
import type { Environment } from '../../../git/git.js';
import { followLinks } from '../../../launcher/paths.js';
import type { Fields } from '../../descriptor.js';
import { objectIn } from '../runner.js';
import type { LoginFile } from './needs.js';

/** It is plain JSON, so that a later run can finish what a killed one began. */
export interface LoginStore {
  path: string;
  keychain?: KeychainItem;
}

interface KeychainItem {
  program: string;
  service: string;
  account: string;
}

const KEYCHAIN_PROGRAM = process.platform === 'darwin' ? '/usr/bin/security' : undefined;
const KEYCHAIN_ANSWERS_WITHIN_MS = 10_000;
/** Reading the keychain starts a process, so its answer serves for this long. */
const KEYCHAIN_FRESH_MS = 10_000;
/** `security` cuts a longer line of its standard input. */
const LONGEST_KEYCHAIN_LINE = 4000;
const STALE_LOCK_MS = 30_000;

const keychainAnswers = new Map<string, { content: Fields | undefined; at: number }>();

/** Undefined if the user has no such login. `folder` is the user's own. */
export function findLoginStore(
  file: LoginFile,
  folder: string,
  env: Environment,
  program = KEYCHAIN_PROGRAM,
): LoginStore | undefined {
  const path = followLinks(join(folder, file.name));
  const service = file.keychainItem?.(env);
  const stores: LoginStore[] = [{ path }];
  if (program && service)
    stores.unshift({ path, keychain: { program, service, account: env.USER || userInfo().username } });
  return stores.find((store) => readLogin(store));
}

export function readLogin({ path, keychain }: LoginStore, freshMs = KEYCHAIN_FRESH_MS): Fields | undefined {
  if (!keychain) return objectIn<Fields>(readFileIfPresent(path)?.toString() ?? '');
  const known = keychainAnswers.get(path);
  if (known && Date.now() - known.at < freshMs) return known.content;
  const text = askKeychain(keychain, ['find-generic-password', '-a', keychain.account, '-s', keychain.service, '-w']);
  // It prints an item that is not plain ASCII in hexadecimal.
  const content = objectIn<Fields>(text) ?? objectIn<Fields>(Buffer.from(text.trim(), 'hex').toString());
  keychainAnswers.set(path, { content, at: Date.now() });
  return content;
}

/** Changes the login as it is at this moment. Says false if another process is changing it, so that the caller must try again. */
export function changeLogin(store: LoginStore, change: (content: Fields) => Fields): boolean {
  // Pi takes the same lock.
  const lock = `${store.path}.lock`;
  const held = statSync(lock, { throwIfNoEntry: false });
  if (held && Date.now() - held.mtimeMs > STALE_LOCK_MS) ignoring([], () => rmdirSync(lock));
  if (!ignoring(['EEXIST'], () => mkdirSync(lock) ?? true)) return false;
  try {
    const before = readLogin(store, 0);
    const after = before && change(before);
    if (after && after !== before) writeLogin(store, after);
    return true;
  } finally {
    ignoring([], () => rmdirSync(lock));
  }
}

function writeLogin(store: LoginStore, content: Fields): void {
  const { path, keychain } = store;
  if (!keychain) {
    replaceFile(path, `${JSON.stringify(content, null, 2)}\n`, 0o600);
    return;
  }
  const text = JSON.stringify(content);
  const hex = Buffer.from(text).toString('hex');
  const words = ['add-generic-password', '-U', '-a', keychain.account, '-s', keychain.service, '-X', hex];
  const line = `${words.map((word) => JSON.stringify(word)).join(' ')}\n`;
  // Standard input is preferred, since other processes can see a command line.
  if (line.length <= LONGEST_KEYCHAIN_LINE) askKeychain(keychain, ['-i'], line);
  else askKeychain(keychain, words);
  if (JSON.stringify(readLogin(store, 0)) !== text) throw new Error('the keychain did not take it');
}

function askKeychain({ program }: KeychainItem, args: string[], input = ''): string {
  return spawnSync(program, args, { input, encoding: 'utf8', timeout: KEYCHAIN_ANSWERS_WITHIN_MS }).stdout ?? '';
}
