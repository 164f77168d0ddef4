// An allowance as regular expressions, for an agent whose own rules cannot tell our commands from others.
import type { Allowance } from './runner.js';

/** Plain words, and quoted text in which a shell expands nothing. So no operator, redirection or substitution. */
const ARGUMENTS = String.raw`(?:[\w @%+=:,./-]|'[^']*'|"[^"$\x60\\]*")*`;

/** Valid in JavaScript and in RE2. */
export function literalPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** Matches a whole command line. */
export function allowedPattern({ prefixes, lines }: Allowance): string {
  const choices = [
    ...prefixes.map((prefix) => `${literalPattern(prefix)}(?: ${ARGUMENTS})?`),
    ...lines.map(literalPattern),
  ];
  return `^(?:${choices.join('|')})$`;
}
