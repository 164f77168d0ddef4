// Turns the files that a descriptor lists into the parts that set-up installs.
import { HOOK_FILES } from '../../generated/hooks.js';
import type { Agent, AgentFile, Fields } from '../descriptor.js';
import { filesOf, type Scope, textIn } from '../places.js';
import { AGENTS } from '../registry.js';
import { hookEntries, serverEntry } from './json-settings.js';
import { type Part, realPathOf, wholeFile } from './part.js';
import { withoutParts } from './plan.js';
import { serverTable } from './toml-settings.js';

export interface AgentPart extends Part {
  /** The other agents that read the same file, by its name or through a link. */
  sharedWith: Agent[];
}

/** The first part is the one that makes the agent run the hook. */
export function partsOf(agent: Agent, scope: Scope): AgentPart[] {
  const others = AGENTS.filter((other) => other !== agent).flatMap((other) =>
    filesOf(other, scope).map(({ path }) => ({ other, realPath: realPathOf(path) })),
  );
  return filesOf(agent, scope).map((file) => {
    const own = realPathOf(file.path);
    const sharedWith = others.filter(({ realPath }) => realPath === own).map(({ other }) => other);
    const isSharedServer = file.kind === 'json-server' && sharedWith.length > 0;
    return { ...partFor(isSharedServer ? { ...file, server: withoutAgent(file.server) } : file), sharedWith };
  });
}

/** Whether a file that is this agent's alone holds a part of its set-up. */
export function hasTraces(scope: Scope, agent: Agent): boolean {
  return [false, true]
    .flatMap((local) => partsOf(agent, { ...scope, local }))
    .some((part) => part.sharedWith.length === 0 && isInPlace(part));
}

/** Whether a part is installed. A file that does not parse counts only if it names us, and never makes this throw. */
export function isInPlace(part: Part): boolean {
  const text = textIn(part.path);
  try {
    return namesUs(text) && withoutParts(text, [part]) !== text;
  } catch {
    return true;
  }
}

export function namesUs(text: string): boolean {
  return /git[ -]handoff (hook|setup)|"handoff",\s*"mcp"/.test(text);
}

function partFor(file: AgentFile): Part {
  if (file.kind === 'copy') return wholeFile(file.path, file.what, HOOK_FILES[file.source]);
  if (file.kind === 'hooks') return hookEntries(file);
  return file.kind === 'json-server' ? serverEntry(file) : serverTable(file.path, file.server);
}

/** One entry cannot name two agents, so a server that they share tells them apart by their variables. */
function withoutAgent(server: Fields): Fields {
  return Array.isArray(server.args)
    ? { ...server, args: server.args.slice(0, server.args.indexOf('--agent')) }
    : server;
}
