// An allowance as regular expressions, for an agent whose own rules cannot tell our commands from others.
import type { Allowance } from './runner.js';

/** How a command line is written where it is matched. */
const NOTATIONS = {
  raw: {
    encode: (text: string): string => text,
    // Plain words, and quoted text in which a shell expands nothing. So no operator, redirection or substitution.
    argument: String.raw`[\w @%+=:,./-]|'[^']*'|"[^"$\x60\\]*"`,
  },
  json: {
    encode: (text: string): string => JSON.stringify(text).slice(1, -1),
    argument: String.raw`[\w @%+=:,./-]|'(?:[^'"\\]|\\[^u])*'|\\"(?:[^"$\x60\\]|\\[nt])*\\"`,
  },
};

/** Each must match a whole command line. They are valid in JavaScript and in RE2. */
export function commandPatterns({ prefixes, lines }: Allowance, notation: keyof typeof NOTATIONS): string[] {
  const { encode, argument } = NOTATIONS[notation];
  const literal = (text: string): string => encode(text).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return [...prefixes.map((prefix) => `${literal(prefix)}(?: (?:${argument})*)?`), ...lines.map(literal)];
}
