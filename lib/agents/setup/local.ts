// A set-up for one person. It writes only files that git does not track, and hides them in the clone's exclude file.
// No commit carries it, so it goes into every worktree of the clone.
import { existsSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { worktreesAround } from '../../git/on-disk.js';
import type { Agent } from '../descriptor.js';
import { type Scope, textIn } from '../places.js';
import { type AgentPart, partsOf } from './layouts.js';
import { type Part, realPathOf } from './part.js';
import { otherWorktrees, trackedAmong, type WorktreeRoot } from './worktrees.js';

export interface LocalParts {
  worktree: WorktreeRoot;
  untracked: AgentPart[];
  tracked: AgentPart[];
}

/** The agent's parts in each worktree of the clone, starting with the given one. */
export function localPartsOf(agent: Agent, worktree: WorktreeRoot): [LocalParts, ...LocalParts[]] {
  return [localPartsIn(agent, worktree), ...otherWorktrees(worktree).map((other) => localPartsIn(agent, other))];
}

export function localPartsIn(agent: Agent, worktree: WorktreeRoot): LocalParts {
  const parts = partsOf(agent, { ...worktree, local: true });
  const names = trackedAmong(
    worktree,
    parts.flatMap((part) => nameIn(worktree, part) ?? []),
  );
  const tracked = parts.filter((part) => names.includes(nameIn(worktree, part) ?? ''));
  return { worktree, tracked, untracked: parts.filter((part) => !tracked.includes(part)) };
}

/** What git calls the part's file. Undefined where a link leads out of the worktree. */
export function nameIn({ root }: WorktreeRoot, { path }: Part): string | undefined {
  const name = relative(realPathOf(root), realPathOf(path)).replaceAll('\\', '/');
  return name.startsWith('../') || isAbsolute(name) ? undefined : name;
}

export function hasLocalSetup({ root }: Scope, agent: Agent): boolean {
  return root !== null && textIn(excludeFile(root)).includes(markerOf(agent));
}

/** The lines of the exclude file that hide these parts. A file of the user's own that git shows stays shown. */
export function exclusionOf(agent: Agent, worktrees: [LocalParts, ...LocalParts[]]): Part {
  const marker = markerOf(agent);
  const block = new RegExp(`^${marker}\\r?\\n[^]*?^${END}(\\r?\\n)?`, 'm');
  const patterns = worktrees.flatMap(({ worktree, untracked }) =>
    untracked.flatMap((part) => {
      const name = nameIn(worktree, part);
      return name ? [{ pattern: `/${name.replace(/[*?[\\]/g, '\\$&')}`, isNew: !existsSync(part.path) }] : [];
    }),
  );
  return {
    path: excludeFile(worktrees[0].worktree.root),
    what: 'the lines that hide these files from git',
    add(text = '') {
      const present = text.split(/\r?\n/);
      const hidden = patterns.filter(({ pattern, isNew }) => isNew || present.includes(pattern));
      const lines = `${[marker, ...new Set(hidden.map(({ pattern }) => pattern)), END].join('\n')}\n`;
      if (block.test(text)) return text.replace(block, () => lines);
      return text + (text === '' || text.endsWith('\n') ? '' : '\n') + lines;
    },
    remove: (text) => (text !== undefined && block.test(text) ? text.replace(block, '') || undefined : text),
  };
}

const END = '# End of git handoff setup';

function markerOf({ name }: Agent): string {
  return `# Installed by 'git handoff setup ${name} --local'`;
}

function excludeFile(root: string): string {
  const [clone] = worktreesAround(root);
  return join(clone?.commonDir ?? join(root, '.git'), 'info', 'exclude');
}
