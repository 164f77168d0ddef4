// Lining text up by the width that it takes in a terminal.
import stringWidth from 'string-width';

const GAP = '  ';
/**
 * Characters that are one column wide. Measuring any other loads Unicode tables, which takes longer than most commands.
 */
const NARROW = /^[ -~À-ž…→─│├└]*$/;

/** Rows with their columns lined up. To fit within `columns`, the widest are cut first. */
export function table(rows: string[][], indent = '', columns: number = Number.POSITIVE_INFINITY): string {
  const widths: number[] = [];
  for (const row of rows) {
    // Nothing lines up after a row's last cell, so it is measured only if it may have to be cut.
    const measured = Number.isFinite(columns) ? row : row.slice(0, -1);
    for (const [column, cell] of measured.entries()) widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
  }
  const widest = widestThatFits(widths, columns - indent.length - GAP.length * (widths.length - 1));
  const layOut = (cell: string, column: number, row: string[]): string => {
    const text = cut(cell, widest);
    if (column === row.length - 1) return text;
    return text.padEnd(text.length + Math.min(widths[column] as number, widest) - widthOf(text));
  };
  return rows.map((row) => `${indent}${row.map(layOut).join(GAP)}`.trimEnd()).join('\n');
}

/** Cuts each line to a terminal's width, and marks the cut. */
export function fit(text: string, columns: number): string {
  return text.replace(/^.+$/gm, (line) => cut(line, columns));
}

/** Narrow columns keep their width, and the others share what is left equally. */
function widestThatFits(widths: number[], room: number): number {
  let left = room;
  for (const [index, width] of widths.toSorted((one, other) => one - other).entries()) {
    const share = Math.floor(left / (widths.length - index));
    if (width > share) return Math.max(1, share);
    left -= width;
  }
  return Number.POSITIVE_INFINITY;
}

function cut(text: string, columns: number): string {
  if (!Number.isFinite(columns) || widthOf(text) <= columns) return text;
  if (NARROW.test(text)) return `${text.slice(0, columns - 1)}…`;
  let kept = '';
  let width = 0;
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    width += widthOf(segment);
    if (width >= columns) break;
    kept += segment;
  }
  return `${kept}…`;
}

function widthOf(text: string): number {
  return NARROW.test(text) ? text.length : stringWidth(text);
}
