// Answers an agent that asks whether it may use a tool. An agent need not ask, so only a sandbox enforces anything.
import { resolve } from 'node:path';
import type { PermissionOption, ToolCallUpdate } from '@agentclientprotocol/sdk';
import { followLinks, isWithin } from '../../../launcher/paths.js';
import type { Permissions } from './events.js';

const READING = ['read', 'search', 'think'];
const EDITING = ['edit', 'delete', 'move'];
/** The ways in which agents name a tool of the MCP server `handoff`. */
const OUR_TOOL = /^(?:Tool: )?(?:mcp(?:__|[._]))?handoff(?:__|[_./-])\w+$|^\w+ \(handoff MCP Server\)$/;

export function isPermitted({ level, commands }: Permissions, call: ToolCallUpdate, worktree: string): boolean {
  const kind = call.kind ?? 'other';
  if (level === 'all' || READING.includes(kind)) return true;
  if (level === 'read') return false;
  if (kind === 'execute') return new RegExp(commands).test(commandOf(call) ?? '\n');
  if (!EDITING.includes(kind)) return kind === 'other' && OUR_TOOL.test(call.name ?? call.title ?? '');
  const diffs = (call.content ?? []).flatMap((part) => (part.type === 'diff' ? part : []));
  const paths = [...(call.locations ?? []), ...diffs].map(({ path }) => followLinks(resolve(worktree, path)));
  const root = followLinks(worktree);
  return paths.length > 0 && paths.every((path) => isWithin(path, root) && !isWithin(path, resolve(root, '.git')));
}

/** An answer for good would be saved in the agent's own settings, so it is taken only where nothing else is offered. */
export function optionFor(options: PermissionOption[], isAllowed: boolean): PermissionOption | undefined {
  const kinds = isAllowed ? ['allow_once', 'allow_always'] : ['reject_once', 'reject_always'];
  return kinds.flatMap((wanted) => options.filter(({ kind }) => kind === wanted))[0];
}

/** An agent gives a command as a line, or as the words that start a shell on that line. */
export function commandOf({ rawInput }: ToolCallUpdate): string | undefined {
  const { command } = (rawInput ?? {}) as { command?: unknown };
  if (typeof command === 'string') return command;
  const isShell =
    Array.isArray(command) &&
    command.length === 3 &&
    /^(\/usr)?(\/bin\/)?(ba|z)?sh -l?c$/.test(`${command[0]} ${command[1]}`);
  return isShell ? String(command[2]) : undefined;
}
