// Reads the user's settings for an agent, and makes the copies of them that a sandbox gets.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { parse as parseJson } from 'jsonc-parser';
import { parse as parseToml, stringify as toToml } from 'smol-toml';
import { invalid } from '../../../errors.js';
import { ignoring } from '../../../files.js';
import type { Environment } from '../../../git/git.js';
import { confinedVariables } from '../../../sandbox/variables.js';
import type { Fields } from '../../descriptor.js';
import { baseOf } from '../../places.js';
import { entriesWhere, fieldAt, isTable, withField } from './fields.js';
import type { SettingsFile, StateFolder } from './needs.js';

export interface UserFile {
  kind: SettingsFile;
  path: string;
  text: string;
}

const OUR_SERVER = 'handoff';

/** The user's own folder of this kind. */
export function userFolder({ variable, usual, below = '' }: StateFolder, env: Environment): string {
  return resolve(env[variable] || join(baseOf({ root: null, env }), usual), below);
}

export function readUserFiles(folder: StateFolder, env: Environment): UserFile[] {
  return (folder.settings ?? []).flatMap((kind) => {
    const { name, inHome } = kind;
    const place = inHome && !env[folder.variable] ? baseOf({ root: null, env }) : userFolder(folder, env);
    const names = typeof name === 'string' ? [name] : namesIn(place).filter((each) => name.test(each));
    return names.flatMap((each) => {
      const path = join(place, each);
      const text = ignoring([], () => readFileSync(path, 'utf8'));
      return text === undefined ? [] : { kind, path, text };
    });
  });
}

export function namesIn(folder: string): string[] {
  return ignoring([], () => readdirSync(folder)) ?? [];
}

/** `isKept` names the secret variables that the agent may have. */
export function copyOf({ kind, path, text }: UserFile, isKept: (name: string) => boolean): string {
  const mayPass = (name: string, value: unknown): boolean =>
    name in confinedVariables({ [name]: String(value) }, isKept);
  if (basename(path) === '.env') {
    const assignments = [...text.matchAll(/^(?:export +)?(\w+) *=(.*)$/gm)];
    return assignments.flatMap(([line, name = '', value]) => (mayPass(name, value) ? `${line}\n` : [])).join('');
  }
  const { only, without = [], servers, variables } = kind;
  if (!only && !servers && !variables && without.length === 0) return text;
  const narrowed = (table: Fields, at: string | undefined, keeps: typeof mayPass): Fields => {
    const inner = at && fieldAt(table, at);
    return at && isTable(inner) ? withField(table, at, entriesWhere(inner, keeps)) : table;
  };
  let settings = entriesWhere(parsed(path, text), (name) => only?.includes(name) ?? true);
  for (const field of without) settings = withField(settings, field, undefined);
  settings = narrowed(settings, servers, (name) => name === OUR_SERVER);
  settings = narrowed(settings, variables, mayPass);
  return path.endsWith('.toml') ? toToml(settings) : JSON.stringify(settings, null, 2);
}

function parsed(path: string, text: string): Fields {
  try {
    const settings: unknown = path.endsWith('.toml')
      ? parseToml(text, { integersAsBigInt: 'asNeeded' })
      : parseJson(text);
    return isTable(settings) ? settings : {};
  } catch {
    // The parser's message quotes the file, which may hold a key.
    throw invalid('invalid-config', `cannot read the agent's settings: '${path}' is not valid TOML`);
  }
}
