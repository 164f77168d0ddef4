// The state of following a required command through one commit's files to the scripts that it runs.
import { posix } from 'node:path';
import type { Files } from '../tree.js';

/** A script, or the piece of a larger file that is one. */
export interface Script {
  path: string;
  /** Which piece, such as `the script 'test'`. Empty for a whole file. */
  piece: string;
  /** What it says. Empty for one that would run if it were there. */
  text: string;
  /** Tests that it names one by one. It may come to name more. */
  tests?: string[];
  /** It is no loss if no command comes to it any more, as with the rule that builds a deleted source file. */
  mayGo?: boolean;
}

export interface Walk {
  files: Files;
  /** The changed paths. A command that runs in every package of a workspace is followed into the packages of these. */
  changed: string[];
  /** By `keyOf`. */
  scripts: Map<string, Script>;
  /** Every word of every command that was met, as a path. */
  named: Set<string>;
  /** Follows a line or a script of the shell. */
  shell(text: string, place: Place): Promise<void>;
  /** Follows a file that is run. */
  file(word: string, place: Place, options?: FileOptions): Promise<void>;
}

export interface FileOptions {
  /** For a file that would take the place of a program by being added. */
  ifAbsent?: 'record';
}

/** Where a command runs. */
export interface Place {
  folder: string;
  /** The script that it stands in. */
  script?: string;
  /** It stands in a test, so what it runs is most likely the product. */
  isInTest?: boolean;
}

/** Follows one program's arguments to the scripts that it runs. */
export type Follow = (walk: Walk, args: string[], place: Place) => Promise<void>;

export function keyOf({ path, piece }: Pick<Script, 'path' | 'piece'>): string {
  return `${path}\0${piece}`;
}

/** Records a script. False if it was met before, which also ends a cycle. */
export function record(walk: Walk, script: Script): boolean {
  if (walk.scripts.has(keyOf(script))) return false;
  walk.scripts.set(keyOf(script), script);
  return true;
}

export function pathIn({ folder }: Place, name: string): string {
  return posix.join(folder, name);
}

/** Takes options that have a value out of the arguments, written as `-f x` or as `--file=x`. */
export function takeOption(args: string[], option: RegExp): { values: string[]; rest: string[] } {
  const values: string[] = [];
  const rest: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] as string;
    const [name = '', ...value] = arg.split('=');
    if (!option.test(name)) rest.push(arg);
    else values.push(value.length > 0 ? value.join('=') : (args[++index] ?? ''));
  }
  return { values, rest };
}

/** The folder and those above it, up to the root. */
export function foldersUp(folder: string): string[] {
  const parent = posix.dirname(folder);
  return parent === folder ? [folder] : [folder, ...foldersUp(parent)];
}

/** A glob in which `*` and `?` are the only special characters. */
export function globPattern(glob: string): RegExp {
  const escaped = glob.replace(/[^\w*?]/g, '\\$&');
  return new RegExp(`^${escaped.replace(/\*+/g, '.*').replaceAll('?', '.')}$`);
}
