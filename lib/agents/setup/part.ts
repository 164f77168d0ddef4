import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type HandoffError, invalid } from '../../errors.js';

/** One thing that set-up installs, as a pure change to the text of one file. Undefined is a file that is not there. */
export interface Part {
  path: string;
  /** Such as 'the hooks'. */
  what: string;
  /** What goes into a file that also holds the user's own settings. */
  entry?: string;
  /** Gives the text unchanged when the part is current. */
  add(text: string | undefined): string;
  remove(text: string | undefined): string | undefined;
}

const INSTALLED_BY = "Installed by 'git handoff setup'";

/** A file that is all ours, and says so. */
export function wholeFile(path: string, what: string, content: string): Part {
  return {
    path,
    what,
    add(text) {
      if (text !== undefined && !text.includes(INSTALLED_BY))
        throw inTheWay(path, 'it was not installed by git-handoff');
      return text?.replace(/\r\n?/g, '\n') === content ? text : content;
    },
    remove: (text) => (text?.includes(INSTALLED_BY) ? undefined : text),
  };
}

/** With the links followed in as much of the path as exists. */
export function realPathOf(path: string): string {
  const real = existsSync(path) ? realpathSync.native(path) : undefined;
  return real ?? (path === dirname(path) ? path : join(realPathOf(dirname(path)), basename(path)));
}

export function inTheWay(path: string, why: string): HandoffError {
  return invalid('settings-conflict', `cannot change '${path}': ${why}; nothing was changed`, {
    data: { path },
    hint: 'rename or remove what is in the way, and run this again',
  });
}

export function unparsable(path: string, why: string): HandoffError {
  return invalid('unparsable-settings', `cannot read '${path}': ${why}; nothing was changed`, {
    data: { path },
    hint: 'correct that file, and run this again',
  });
}

export function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Refuses an entry named 'handoff' unless it starts `git handoff mcp`, however that is spelled. */
export function requireOurProgram(path: string, entry: unknown): void {
  if (!isTable(entry) || !/git[ -]handoff mcp\b/.test(commandOf(entry).join(' ')))
    throw inTheWay(path, "it has another MCP server named 'handoff'");
}

/** Whether set-up wrote this entry, to which the user may have added. One that was written by hand stays as it is. */
export function isInstalledServer(entry: unknown, server: Record<string, unknown>): entry is Record<string, unknown> {
  if (!isTable(entry)) return false;
  const present = commandOf(entry);
  const wanted = commandOf(server);
  // A file that agents share may hold the entry of any one of them.
  if (!wanted.includes('--agent'))
    return isDeepStrictEqual(present.at(-2) === '--agent' ? present.slice(0, -2) : present, wanted);
  const settings = Object.keys(server).filter((field) => field !== 'command' && field !== 'args');
  return isDeepStrictEqual(present, wanted) && (settings.length === 0 || settings.some((field) => field in entry));
}

function commandOf({ command, args = [] }: Record<string, unknown>): unknown[] {
  return [command, args].flat();
}
