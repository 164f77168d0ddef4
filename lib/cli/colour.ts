// Colour is added last, to text whose control characters are already spelled out, so no stored text can supply its own.
import { styleText } from 'node:util';

type Style = Parameters<typeof styleText>[0];

const HIGHLIGHTS: [RegExp, Style][] = [
  [/^(error|problem):|^(fail|FAIL)(?= {2})/gm, 'red'],
  [/^warning:|^warn(?= {2})|^ *hint:/gm, 'yellow'],
  [/^ok(?= {2})/gm, 'green'],
  // A heading: a line of its own, with indented lines under it.
  [/(?<=^|\n\n)[^\s>][^\n]*(?=\n {2})/g, 'bold'],
  [/(?<=^ *)>(?= |$)/gm, 'dim'],
  // States and outcomes, where they start a column.
  [/(?<=\S {2,})(done|exit 0)(?= {2}|$)/gm, 'green'],
  [/(?<=\S {2,})claimed(?= by )/g, 'cyan'],
  [/(?<=\S {2,})waiting(?= for )/g, 'yellow'],
  [/(?<=\S {2,})(blocked|exit [1-9]\d*|timed out|overflowed)(?= {2}|,|$)/gm, 'red'],
];

export function colourize(text: string): string {
  return HIGHLIGHTS.reduce(
    (result, [pattern, style]) =>
      result.replace(pattern, (match) => styleText(style, match, { validateStream: false })),
    text,
  );
}
