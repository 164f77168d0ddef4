// What an agent keeps for itself between sessions. It lives in the private folder, so no ref, push or handoff holds it.
import { readdirSync, readFileSync, statSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { requireText } from '../actions/task-write.js';
import { type HandoffError, invalid, refused } from '../errors.js';
import { ifPresent, savePrivateFile } from '../files.js';
import type { MemoryEntry, MemoryForgetReply, MemoryListReply, MemoryReadReply } from '../generated/types.js';
import { type Context, privatePath } from '../ledger/context.js';
import { sha256 } from '../signing/canonical.js';

/** A library belongs to one agent name in one clone. No request can name another's. */
export type MemoryOwner = Pick<Context, 'repository' | 'agent'>;

/** Lower case, so that two names stay two files on a disk that folds case. */
const NAME = /^[a-z0-9][a-z0-9._-]{0,99}$/;

export function listMemory(owner: MemoryOwner): MemoryListReply {
  const files = ifPresent(() => readdirSync(libraryOf(owner))) ?? [];
  const names = files.flatMap((file) => /^entry-(.+)\.md$/.exec(file)?.[1] ?? []).filter((name) => NAME.test(name));
  return { agent: owner.agent, entries: names.sort().flatMap((name) => describeEntry(owner, name) ?? []) };
}

export function readMemory(owner: MemoryOwner, { name }: { name: string }): MemoryReadReply {
  const text = ifPresent(() => readFileSync(entryFile(owner, name), 'utf8'));
  const entry = describeEntry(owner, name);
  if (text === undefined || !entry) throw notFound(owner, name);
  return { agent: owner.agent, entry, text };
}

/** Makes an entry, or corrects one by replacing all of it. */
export function writeMemory(owner: MemoryOwner, { name, text }: { name: string; text: string }): MemoryReadReply {
  savePrivateFile(entryFile(owner, name), requireText('the text', text));
  return readMemory(owner, { name });
}

export function forgetMemory(owner: MemoryOwner, { name }: { name: string }): MemoryForgetReply {
  const entry = describeEntry(owner, name);
  if (!entry) throw notFound(owner, name);
  ifPresent(() => unlinkSync(entryFile(owner, name)));
  return { agent: owner.agent, entry };
}

function libraryOf({ repository, agent }: MemoryOwner): string {
  return privatePath(repository, 'memory', sha256(agent).slice(0, 32));
}

/** The prefix keeps names such as 'con' from meaning a device on Windows. */
function entryFile(owner: MemoryOwner, name: string): string {
  if (NAME.test(name)) return join(libraryOf(owner), `entry-${name}.md`);
  throw invalid(
    'invalid-field',
    "name must be 1 to 100 lower-case letters, digits, '.', '_' or '-', and start with a letter or digit",
    { data: { field: 'name' } },
  );
}

function describeEntry(owner: MemoryOwner, name: string): MemoryEntry | undefined {
  const file = statSync(entryFile(owner, name), { throwIfNoEntry: false });
  return file && { name, bytes: file.size, updatedAt: file.mtime.toISOString() };
}

function notFound({ agent }: MemoryOwner, name: string): HandoffError {
  return refused('memory-not-found', `the memory of '${agent}' has no entry named '${name}'`, {
    data: { name },
    hint: "run 'git handoff memory list'",
  });
}
