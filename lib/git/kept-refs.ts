// A confined agent may move only its task's branch. Its other branches and its stash are kept in a record in the worktree's
// real git folder, from which its work is judged, and from which its next sandbox gets them back.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readFileIfPresent, savePrivateFile } from '../files.js';
import type { Git } from './git.js';
import type { ReflogEntry } from './reflog.js';
import { readRefs, swapRefs } from './refs.js';

const FILE = 'handoff-kept-refs';
/** Refs of this worktree alone, each named by its object, whose reflogs keep `git gc` from removing what the record names. */
const ANCHORS = 'refs/worktree/handoff-kept/';

export interface KeptRefs {
  /** The task's branch, as a full ref. */
  own: string | null;
  /** Another branch that HEAD is on inside. The real HEAD is then detached at its tip. */
  current: string | null;
  /** The refs that differ inside. `id` is null for a deleted one, and `real` is what the repository had meanwhile. */
  refs: Record<string, { id: string | null; real: string | null }>;
  /** The lines of the stash's reflog, oldest first. */
  stash: string[];
}

export function readKeptRefs(gitDir: string): KeptRefs {
  const bytes = readFileIfPresent(join(gitDir, FILE));
  return bytes ? JSON.parse(bytes.toString()) : { own: null, current: null, refs: {}, stash: [] };
}

export async function saveKeptRefs(git: Git, gitDir: string, kept: KeptRefs): Promise<void> {
  const anchored = objectsOf(readKeptRefs(gitDir));
  const added = [...objectsOf(kept)].filter((id) => !anchored.has(id));
  const input = added.map((id) => `update ${ANCHORS}${id} ${id}\n`).join('');
  if (input) await git.bytes(['update-ref', '--create-reflog', '--stdin'], { input, finishRegardless: true });
  savePrivateFile(join(gitDir, FILE), JSON.stringify(kept));
}

/** Whether removing the worktree would lose a branch or a stash. */
export function hasKeptWork(gitDir: string): boolean {
  return objectsOf(readKeptRefs(gitDir)).size > 0;
}

/** For a worktree that goes to another task. */
export async function forgetKeptRefs(git: Git, gitDir: string): Promise<void> {
  const anchors = hasKeptWork(gitDir) ? [...(await readRefs(git, ANCHORS))] : [];
  if (anchors.length > 0) await swapRefs(git, ...anchors.map(([ref, from]) => ({ ref, from, to: null })));
  rmSync(join(gitDir, FILE), { force: true });
}

/** The branches as this worktree's agent has left them. */
export async function readBranchesAsLeft(git: Git, gitDir: string): Promise<Map<string, string>> {
  const refs = await readRefs(git, 'refs/heads/');
  for (const [ref, { id }] of Object.entries(readKeptRefs(gitDir).refs)) {
    if (id) refs.set(ref, id);
    else refs.delete(ref);
  }
  return refs;
}

/** Oldest first. */
export async function readKeptStashes(git: Git, gitDir: string): Promise<ReflogEntry[]> {
  const { stash } = readKeptRefs(gitDir);
  if (stash.length === 0) return [];
  const input = stash.map((line) => `${line.slice(41, 81)}\n`).join('');
  const rows = await git.lines(['rev-list', '--no-walk', '--parents', '--ignore-missing', '--stdin'], { input });
  const parentsOf = new Map(rows.map((row) => [row.slice(0, 40), row.split(' ').slice(1)]));
  return stash.flatMap((line) => {
    const [, commit = '', time, action = ''] = /^\w+ (\w+) [^>]*> (\d+) \S+\t?(.*)$/s.exec(line) ?? [];
    const parents = parentsOf.get(commit);
    return parents?.length ? { commit, parents, time: Number(time), action } : [];
  });
}

function objectsOf({ refs, stash }: KeptRefs): Set<string> {
  return new Set([...Object.values(refs).flatMap(({ id }) => id ?? []), ...stash.map((line) => line.slice(41, 81))]);
}
