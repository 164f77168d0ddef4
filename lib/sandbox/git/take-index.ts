// Makes the real index list what a private one lists. The file itself is never taken: git trusts an index, which could
// name a path outside the worktree, or vouch for a file that has changed.
import { type Git, splitNul } from '../../git/git.js';
import { type Files, writeFiles } from './state.js';
import type { Quarantine } from './take-objects.js';

/** For each path, its entries as a tag, a mode, an id and a stage. Paths are bytes, held as Latin-1. */
type Entries = Map<string, string[]>;

export class IndexChange {
  /** A path that is to go has no entries. */
  private readonly changed: Entries;

  private constructor(changed: Entries) {
    this.changed = changed;
  }

  /** Undefined if the private index is missing or damaged. */
  static async between(real: Git, quarantine: Quarantine, index: Files): Promise<IndexChange | undefined> {
    if (!index.has('index')) return undefined;
    writeFiles(quarantine.path, index);
    const [before, after] = await Promise.all([listEntries(real), listEntries(quarantine.git)]);
    if (!before || !after) return undefined;
    const paths = [...new Set([...before.keys(), ...after.keys()])];
    const changed = paths.filter((path) => String(before.get(path)) !== String(after.get(path)));
    return new IndexChange(new Map(changed.map((path) => [path, after.get(path) ?? []])));
  }

  get blobs(): string[] {
    const entries = [...this.changed.values()].flat();
    return entries.filter((entry) => !entry.startsWith('160000', 2)).map((entry) => entry.slice(9, 49));
  }

  /** git passes over any path that no tree may have. */
  async applyTo(real: Git): Promise<void> {
    const changed = [...this.changed];
    const update = (flags: string[], rows: string[]): Promise<unknown> =>
      real.bytes(['update-index', '-z', ...flags], { input: Buffer.from(`${rows.join('\0')}\0`, 'latin1') });
    const removals = changed.map(([path]) => `0 ${'0'.repeat(40)}\t${path}`);
    const additions = changed.flatMap(([path, entries]) => entries.map((entry) => `${entry.slice(2)}\t${path}`));
    if (changed.length > 0) await update(['--index-info'], [...removals, ...additions]);
    // Without this mark, the files that a sparse checkout leaves out would count as deleted.
    const skipped = changed.filter(([, [entry]]) => entry?.startsWith('S')).map(([path]) => path);
    if (skipped.length > 0) await update(['--skip-worktree', '--stdin'], skipped);
  }
}

async function listEntries(git: Git): Promise<Entries | undefined> {
  const { status, stdout } = await git.run(['ls-files', '-z', '-t', '--stage']);
  if (status !== 0) return undefined;
  const entries: Entries = new Map();
  for (const row of splitNul(stdout)) {
    const [, entry, path] =
      /^(\w (?:100644|100755|120000|160000) (?!0{40})\w{40} \d)\t(.+)$/s.exec(row.toString('latin1')) ?? [];
    if (entry && path) entries.set(path, [...(entries.get(path) ?? []), entry]);
  }
  return entries;
}
