// What a tool call would do to the working files.
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Tools } from '../descriptor.js';
import { AGENTS } from '../registry.js';
import { readPlainCommand } from './plain-command.js';

export type Effect =
  /** It may change what is at or under these paths. */
  | { kind: 'change'; paths: string[] }
  /** It asks to resume a handoff, perhaps under another name or session than the caller's own. */
  | { kind: 'resume'; paths: [string]; overMcp: boolean; agent?: string; session?: string };

const ofAll = (kind: keyof Tools): string[] => AGENTS.flatMap(({ tools }) => tools[kind]);

const PATCHED_PATH = /^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

/** Undefined for a call that changes nothing, or whose tool is not known. */
export function effectOf(tool: string, input: Record<string, unknown>, cwd: string): Effect | undefined {
  const isOurs = (name: string): boolean => ofAll('mcpPrefixes').some((prefix) => tool === prefix + name);
  const command = textOf(input.command) ?? '';
  const patched = (): string[] => [...command.matchAll(PATCHED_PATH)].map(([, path = '']) => resolve(cwd, path.trim()));

  // A claim that names no task resumes a handoff if it picks one.
  if (isOurs('resume') || (isOurs('claim') && input.task === undefined))
    return { kind: 'resume', paths: [resolve(cwd, textOf(input.cwd) ?? '.')], overMcp: true };
  if (ofAll('edit').includes(tool)) {
    const path = ofAll('pathFields')
      .map((field) => textOf(input[field]))
      .find(Boolean);
    const paths = path ? [resolve(cwd, expanded(path))] : patched();
    return { kind: 'change', paths: paths.length > 0 ? paths : [cwd] };
  }
  if (!ofAll('shell').includes(tool)) return undefined;
  const plain = readPlainCommand(command);
  if (!plain) return { kind: 'change', paths: [cwd, ...patched()] };
  const { verb, folder, agent, session } = plain;
  // `claim --ready` resumes a handoff if it picks one.
  return verb === 'resume' || (verb === 'claim' && command.includes('--ready'))
    ? { kind: 'resume', paths: [resolve(cwd, folder)], overMcp: false, agent, session }
    : undefined;
}

export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' && !value.includes('\0') ? value : undefined;
}

/** Pi's file tools drop a leading '@', and read '~' as the home folder. */
function expanded(path: string): string {
  return path.replace(/^@/, '').replace(/^~(?=$|[\\/])/, () => homedir());
}
