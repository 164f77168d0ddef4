// Installs and removes an agent's integration. Every file is read and judged before any is written.
import { lstatSync, mkdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { invalid, isSystemError, unavailable } from '../../errors.js';
import { ignoring, readFileIfPresent, replaceFile } from '../../files.js';
import type { SetupChange, SetupReply } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { decodeText } from '../../workspace/input.js';
import type { Agent } from '../descriptor.js';
import { AGENT_NAMES, AGENTS, findAgent } from '../registry.js';
import { partsOf, type Scope, stepsAfter } from './layouts.js';
import { type Part, unparsable } from './part.js';

export interface SetupRequest {
  agent: string;
  remove?: boolean;
  /** Only say what would change. */
  dryRun?: boolean;
}

export interface Edit {
  part: Part;
  before: string | undefined;
  after: string | undefined;
}

const BOM = '\ufeff';
/** A skill lies deepest: .claude/skills/handoff/SKILL.md. */
const FOLDERS_MADE = 3;

export function setup(scope: Scope, { agent: name, remove = false, dryRun = false }: SetupRequest): SetupReply {
  const agent = requireAgent(name);
  const edits = remove ? planRemoval(scope, [agent]) : planSetup(scope, agent);
  if (!dryRun) applyAll(edits);
  return {
    agent: name,
    scope: scope.root ? 'project' : 'user',
    dryRun,
    changes: edits.map((edit) => describeEdit(scope, edit)),
    steps: remove ? [] : stepsAfter(agent, scope),
  };
}

export function requireAgent(name: string | undefined): Agent {
  const agent = findAgent(name);
  if (!agent) throw invalid('usage', `AGENT must be one of: ${AGENT_NAMES.join(', ')}`);
  return agent;
}

/** Undoes the set-up of every agent in this worktree, and never the user's own. Gives a line for each change. */
export function removeAllSetups({ repository: { root, git } }: Context): string[] {
  if (!root) return [];
  const scope = { root, env: git.env };
  const edits = planRemoval(
    scope,
    AGENTS.filter((agent) => hasTraces(scope, agent)),
  ).filter(({ before, after }) => before !== after);
  applyAll(edits);
  return edits.map(({ part }) => `${part.what} in ${relative(root, part.path)}`);
}

export function planSetup(scope: Scope, agent: Agent): Edit[] {
  return partsOf(agent, scope).map((part) => plan(part, part.add));
}

/** Whether a file that is this agent's alone names us. It need not parse, so another's broken settings stop nothing. */
export function hasTraces(scope: Scope, agent: Agent): boolean {
  return partsOf(agent, scope)
    .filter(({ path }) => !AGENTS.some((other) => other !== agent && pathsOf(scope, other).includes(path)))
    .some(({ path }) =>
      /git[ -]handoff (hook|setup)|"handoff",\s*"mcp"/.test(ignoring([], () => readFileSync(path, 'utf8')) ?? ''),
    );
}

/** A file that another agent's set-up also uses stays. */
function planRemoval(scope: Scope, agents: Agent[]): Edit[] {
  const staying = AGENTS.filter((other) => !agents.includes(other) && hasTraces(scope, other));
  const inUse = staying.flatMap((other) => pathsOf(scope, other));
  const parts = new Map(agents.flatMap((agent) => partsOf(agent, scope)).map((part) => [part.path, part]));
  return [...parts.values()].filter(({ path }) => !inUse.includes(path)).map((part) => plan(part, part.remove));
}

function pathsOf(scope: Scope, agent: Agent): string[] {
  return partsOf(agent, scope).map(({ path }) => path);
}

/** A part sees the text without its byte order mark, which is then put back. */
function plan(part: Part, change: Part['remove']): Edit {
  const bytes = readSettings(part.path);
  // Only to refuse what is not UTF-8: the line endings must stay as they are.
  if (bytes) decodeText(bytes, `'${part.path}'`);
  const before = bytes?.toString();
  const mark = before?.startsWith(BOM) ? BOM : '';
  const changed = change(before?.slice(mark.length));
  return { part, before, after: changed === undefined ? undefined : mark + changed };
}

function readSettings(path: string): Buffer | undefined {
  try {
    return readFileIfPresent(path);
  } catch (error) {
    throw isSystemError(error) ? unparsable(path, error.message) : error;
  }
}

/** If one file cannot be written, those before it are put back. */
function applyAll(edits: Edit[]): void {
  for (const [index, edit] of edits.entries()) {
    try {
      apply(edit);
    } catch (cause) {
      if (!isSystemError(cause)) throw cause;
      for (const { part, before, after } of edits.slice(0, index)) apply({ part, before: after, after: before });
      const { path } = edit.part;
      throw unavailable('unwritable-settings', `cannot write '${path}' (${cause.code}), so nothing was changed`, {
        data: { path },
        hint: "make it writable, or add the entries that '--dry-run' shows yourself",
        cause,
      });
    }
  }
}

function apply({ part: { path, entry }, before, after }: Edit): void {
  if (before === after) return;
  if (after === undefined && entry && lstatSync(path).isSymbolicLink()) {
    // Deleting the link would leave our entry in the file behind it.
    replaceFile(path, path.endsWith('.json') ? '{}\n' : '');
    return;
  }
  if (after === undefined) {
    rmSync(path);
    for (let folder = dirname(path), depth = 0; depth < FOLDERS_MADE; folder = dirname(folder), depth++) {
      if (/[\\/](\.claude|\.codex|\.agents|\.pi)([\\/]|$)/.test(folder)) ignoring([], () => rmdirSync(folder));
    }
    return;
  }
  mkdirSync(dirname(path), { recursive: true });
  replaceFile(path, after);
}

function describeEdit({ root }: Scope, { part, before, after }: Edit): SetupChange {
  const action =
    before === after ? 'keep' : before === undefined ? 'create' : after === undefined ? 'delete' : 'update';
  const path = root ? relative(root, part.path).replaceAll('\\', '/') : part.path;
  return { path, what: part.what, action, entry: part.entry ?? null };
}
