import type { Unmapped, UnmappedKind } from '../generated/types.js';
import { oneLine } from '../views/text.js';

export interface Place {
  file: string;
  line: number;
}

const NAMED = 10;

/** Counts what an import guessed or could not map, by kind and with the places to look at. */
export class Tally {
  private readonly kinds = new Map<UnmappedKind, { line: number; name?: string }[]>();

  add(kind: UnmappedKind, at: number | Place, name?: string): void {
    const found = { line: typeof at === 'number' ? at : at.line, name };
    if (!this.kinds.get(kind)?.push(found)) this.kinds.set(kind, [found]);
  }

  linesOf(kind: UnmappedKind): Set<number> {
    return new Set(this.kinds.get(kind)?.map(({ line }) => line));
  }

  summary(isWanted: (kind: UnmappedKind, line: number) => boolean = () => true): Unmapped[] {
    return [...this.kinds].flatMap(([kind, found]) => {
      const all = found.filter(({ line }) => isWanted(kind, line));
      if (all.length === 0) return [];
      const names = [...new Set(all.flatMap(({ name }) => (name ? oneLine(name, 60) : [])))].slice(0, NAMED);
      const lines = [...new Set(all.map(({ line }) => line))].sort((one, other) => one - other).slice(0, NAMED);
      return { kind, count: all.length, lines, ...(names.length > 0 && { names }) };
    });
  }
}
