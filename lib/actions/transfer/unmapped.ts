import type { Unmapped, UnmappedKind } from '../../generated/types.js';

const NAMED_LINES = 10;

/** Counts what an import could not map, by kind and with the lines to look at. */
export class Tally {
  private readonly lines = new Map<UnmappedKind, number[]>();

  add(kind: UnmappedKind, line: number): void {
    const lines = this.lines.get(kind) ?? [];
    lines.push(line);
    this.lines.set(kind, lines);
  }

  summary(): Unmapped[] {
    return [...this.lines].map(([kind, lines]) => ({
      kind,
      count: lines.length,
      lines: [...new Set(lines)].sort((one, other) => one - other).slice(0, NAMED_LINES),
    }));
  }
}
