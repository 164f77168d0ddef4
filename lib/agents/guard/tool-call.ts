// What a tool call would do to the working files.
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { wordsOf } from '../../model/command-line.js';
import { COMMON_TOOLS } from '../conventions.js';
import type { Agent, Fields, Tools } from '../descriptor.js';
import { MCP_TOOLS } from '../verbs.js';
import { readPlainCommand } from './plain-command.js';
import { onlyReads } from './read-only-commands.js';

export interface ToolCall {
  tool: string;
  input: Fields;
  cwd: string;
}

export type Effect =
  /** It may change what is at or under these paths. */
  | { kind: 'change'; paths: string[] }
  /**
   * It asks to resume a handoff, perhaps under another name or session than the caller's own. It is `sessionless` if it
   * cannot pass the caller's session on to the claim.
   */
  | { kind: 'resume'; paths: [string]; sessionless: boolean; agent?: string; session?: string };

const PATCHED_PATH = /^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

/** Undefined for a call that is known to change nothing. `caller` is undefined for an agent that has no descriptor. */
export function effectOf({ tool, input, cwd }: ToolCall, caller: Agent | undefined): Effect | undefined {
  const known = (list: Exclude<keyof Tools, 'harmlessIf'>): string[] =>
    [caller?.tools, COMMON_TOOLS].flatMap((tools) => tools?.[list] ?? []);
  const isIn = (list: 'shell' | 'edit' | 'harmless'): boolean =>
    known(list).some((name) => name.toLowerCase() === tool.toLowerCase());
  const named = (list: 'pathFields' | 'folderFields'): string[] =>
    known(list).flatMap((field) => textOf(input[field]) ?? []);

  const ours = MCP_TOOLS.find((name) => known('mcpPrefixes').some((prefix) => tool === prefix + name));
  // A claim that names no task resumes a handoff if it picks one.
  if (ours === 'resume' || (ours === 'claim' && input.task === undefined))
    return { kind: 'resume', paths: [resolve(cwd, textOf(input.cwd) ?? '.')], sessionless: true };
  const conditions = Object.entries(caller?.tools.harmlessIf ?? {});
  if (ours || isIn('harmless') || conditions.some(([name, holds]) => name === tool && holds(input))) return undefined;
  if (isIn('shell'))
    return effectOfCommand(textOf(input.command) ?? '', resolve(cwd, named('folderFields')[0] ?? '.'), caller);

  const files = named('pathFields').map((path) => resolve(cwd, expanded(path)));
  if (!isIn('edit')) return { kind: 'change', paths: [cwd, ...files] };
  const paths = files.length > 0 ? files : Object.values(input).flatMap((value) => patchedBy(textOf(value) ?? '', cwd));
  return { kind: 'change', paths: paths.length > 0 ? paths : [cwd] };
}

function effectOfCommand(line: string, cwd: string, caller: Agent | undefined): Effect | undefined {
  const plain = readPlainCommand(line);
  if (!plain) return onlyReads(line) ? undefined : { kind: 'change', paths: [cwd, ...patchedBy(line, cwd)] };
  if (wordsOf(line).some((word) => word === '-h' || word === '--help')) return undefined;
  const { verb, folder, agent, session } = plain;
  const sessionless = caller !== undefined && !caller.environment.session;
  // `claim --ready` resumes a handoff if it picks one.
  return verb === 'resume' || (verb === 'claim' && line.includes('--ready'))
    ? { kind: 'resume', paths: [resolve(cwd, folder)], sessionless, agent, session }
    : undefined;
}

function patchedBy(patch: string, cwd: string): string[] {
  return [...patch.matchAll(PATCHED_PATH)].map(([, path = '']) => resolve(cwd, path.trim()));
}

export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' && !value.includes('\0') ? value : undefined;
}

/** Pi's file tools drop a leading '@', and read '~' as the home folder. */
function expanded(path: string): string {
  return path.replace(/^@/, '').replace(/^~(?=$|[\\/])/, () => homedir());
}
