// Finds the scripts that commands run, directly or through other scripts, by reading them.
import { posix } from 'node:path';
import type { CommandLine } from '../../../generated/types.js';
import { roleOf } from '../roles.js';
import type { Files } from '../tree.js';
import { followerOf, WRAPPER } from './programs.js';
import { expand, simpleCommands } from './shell.js';
import { type FileOptions, globPattern, type Place, pathIn, record, type Script, type Walk } from './walk.js';

const ASSIGNMENT = /^(\w+)=([\s\S]*)$/;
const SHELL_SCRIPT = /^#!.*\b(?:ba|da|z|k)?sh\b/;
/** What a test runs from one of these folders is a tool, and not the product that it tests. */
const TOOLS_FOLDER = /(^|\/)\.?(scripts?|ci|tools|hack)\//;
/** How a script in another language is seen to start a command, as in `execSync('npm run unit')`. */
const STARTED_COMMAND =
  /\b(?:exec(?:File)?(?:Sync)?|spawn(?:Sync)?|system|run|call|check_call|check_output|Popen)\(\s*\[?((?:\s*(?:'[^'\n]*'|"[^"\n]*"|`[^`]*`)\s*,?\s*\[?)+)/g;
const IMPORT = /\b(?:from|import|require)[ (]+['"](\.[^'"\n]*)['"]|^(?:from|import) +(\w+)/gm;

/** `listed` has the changed paths that the policy counts as tests. */
export async function walkCommands(
  files: Files,
  commands: CommandLine[],
  changed: string[],
  listed: Set<string>,
): Promise<Walk> {
  const walk = new CommandWalk(files, changed, listed);
  for (const { words, folder } of commands) await walk.command(words, { folder });
  return walk;
}

class CommandWalk implements Walk {
  readonly files: Files;
  readonly changed: string[];
  readonly scripts = new Map<string, Script>();
  readonly named = new Set<string>();
  private readonly listed: Set<string>;
  private readonly followed = new Set<string>();

  constructor(files: Files, changed: string[], listed: Set<string>) {
    this.listed = listed;
    this.files = files;
    this.changed = changed;
  }

  async shell(text: string, from: Place): Promise<void> {
    const key = JSON.stringify([text, from]);
    if (this.followed.has(key)) return;
    this.followed.add(key);
    const variables = new Map<string, string>();
    // Nothing tells which branch was taken or which subshell ended, so a command is tried in every folder so far.
    const folders = new Set([from.folder]);
    for (const written of simpleCommands(text)) {
      const words = written.flatMap((word) => {
        const expanded = expand(word, variables);
        return expanded === word || ASSIGNMENT.test(word) ? [expanded] : expanded.split(/\s+/);
      });
      for (const [, name = '', value = ''] of words.map((word) => ASSIGNMENT.exec(word) ?? []))
        variables.set(name, value);
      const [first, second = '', , ...list] = words.slice(words[0] === 'then' || words[0] === 'do' ? 1 : 0);
      const places = [...folders].map((folder) => ({ ...from, folder }));
      if (first === 'for') variables.set(second, list.join('\0'));
      else if (first === 'cd' || first === 'pushd') {
        for (const path of [places[0], places.at(-1)].flatMap((place) => candidates(second, place ?? from))) {
          if ((await this.files.list(path)).length > 0) folders.add(path);
        }
      } else for (const place of places) await this.command(words, place);
    }
  }

  async command(words: string[], place: Place): Promise<void> {
    for (const word of words) this.named.add(pathIn(place, word.replace(/::.*|\/$/, '')));
    const [program = '', ...args] = words;
    if (ASSIGNMENT.test(program)) return this.command(args, place);
    if (WRAPPER.test(program)) {
      // A wrapper's own options cannot be told from the command, so that is the first word which looks like one.
      const start = args.findIndex(
        (arg) => WRAPPER.test(arg) || followerOf(arg) || /^[.$]\S*\/|\.(sh|py)$|^[\w/-]+\/[\w-]+$/.test(arg),
      );
      const isDirect = !/^-|=|^\d|^(run|exec)$/.test(args[0] ?? '');
      if (isDirect) return args.length > 0 ? this.command(args, place) : undefined;
      if (start < 0) return;
      return args[start]?.endsWith('.py') ? this.file(args[start], place) : this.command(args.slice(start), place);
    }
    if (program.includes('/')) await this.file(program, place);
    await followerOf(program)?.(this, args, place);
  }

  async file(word: string, place: Place, { ifAbsent }: FileOptions = {}): Promise<void> {
    // The list of a `for` loop arrives as one word.
    for (const pattern of word.split('\0').flatMap((each) => candidates(each, place))) {
      const folder = posix.dirname(pattern);
      const isGlob = /[*?]/.test(pattern);
      const names = isGlob ? await this.files.list(folder) : [];
      const matches = names.filter((name) => globPattern(posix.basename(pattern)).test(name));
      for (const path of isGlob ? matches.map((name) => posix.join(folder, name)) : [pattern]) {
        const real = (await this.files.resolve(path)) ?? (await this.files.resolve(`${path}.js`));
        if (real) await this.script(path, real, place);
        else if (ifAbsent === 'record' && roleOf(path) === 'product') record(this, { path, piece: '', text: '' });
      }
    }
  }

  /** `real` is the file that `path` leads to. */
  private async script(path: string, real: string, from: Place): Promise<void> {
    const key = JSON.stringify([path, from.folder, from.isInTest]);
    if (this.followed.has(key)) return;
    this.followed.add(key);
    const isTest = roleOf(real, this.listed.has(real)) !== 'product';
    if (!isTest && from.isInTest && !TOOLS_FOLDER.test(real)) return;
    const text = (await this.files.text(real)) ?? '';
    if (path !== real) record(this, { path, piece: 'the file that is run', text: real });
    if (!isTest) record(this, { path: real, piece: '', text, mayGo: from.isInTest });
    const place = { folder: from.folder, script: real, isInTest: isTest };
    const isShell = text.startsWith('#!') ? SHELL_SCRIPT.test(text) : /^(\.sh|\.bash|)$/.test(posix.extname(real));
    if (isShell) return this.shell(text, place);
    for (const [, strings = ''] of text.matchAll(STARTED_COMMAND)) {
      await this.shell(strings.replace(/['"`,[\n]/g, ' '), place);
    }
    // What a tool imports from a folder of tools is part of it. Anything else may be the product.
    const beside = { folder: posix.dirname(real), isInTest: true };
    for (const [, relative, module] of isTest ? [] : text.matchAll(IMPORT))
      await this.file(relative ?? `${module}.py`, beside);
  }
}

/** The paths that a word may mean. One that starts with an unknown value is tried from the likely folders. */
function candidates(word: string, place: Place): string[] {
  const [, rest] = /^.*\$(?:\w+|\{[^}]*\})(?:\/(.*))?$/.exec(word) ?? [];
  if (!word.includes('$')) return posix.isAbsolute(word) ? [] : [pathIn(place, word)];
  const bases = [place.folder, posix.dirname(place.script ?? '.'), '.'];
  return [...new Set(bases.map((base) => posix.join(base, rest ?? '.')))];
}
