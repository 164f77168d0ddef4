import stringWidth from 'string-width';

/** Cuts each line of a table to a terminal's width, and marks the cut. */
export function fit(text: string, columns: number): string {
  if (columns === Number.POSITIVE_INFINITY) return text;
  return text.replace(/^.+$/gm, (line) => (widthOf(line) <= columns ? line : `${cut(line, columns - 1)}…`));
}

function cut(line: string, columns: number): string {
  let [kept, width] = ['', 0];
  for (const char of line) {
    width += widthOf(char);
    if (width > columns) break;
    kept += char;
  }
  return kept;
}

/** Measuring anything but ASCII loads Unicode tables, which takes longer than most commands do. */
function widthOf(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : stringWidth(text);
}
