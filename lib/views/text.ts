// Users' text, made safe to show. Each function returns something that can be read but cannot act.

// Control characters drive terminals, and the rest can reorder or hide the text around them.
const UNSAFE = /[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;

function escapeChar(char: string): string {
  const code = char.charCodeAt(0);
  return code < 0x100 ? `\\x${code.toString(16).padStart(2, '0')}` : `\\u${code.toString(16).padStart(4, '0')}`;
}

/** Keeps newlines and tabs, and spells out every other control character. */
export function printable(text: string): string {
  return text.replace(UNSAFE, (char) => (char === '\n' || char === '\t' ? char : escapeChar(char)));
}

/** One line, of at most `length` characters if that is given. A cut is marked. */
export function oneLine(text: string, length: number = Number.POSITIVE_INFINITY): string {
  const line = printable(
    text
      .slice(0, length * 4)
      .replace(/\s*[\r\n\t]\s*/g, ' ')
      .trim(),
  );
  if (line.length <= length && text.length <= length * 4) return line;
  return `${[...line].slice(0, length - 1).join('')}…`.toWellFormed();
}

/** Marks every line as someone else's words. */
export function quoted(text: string, indent = ''): string {
  return printable(text)
    .split('\n')
    .map((line) => `${indent}> ${line}`.trimEnd())
    .join('\n');
}

/** JSON that is also safe to print. */
export function printableJson(value: unknown): string {
  return JSON.stringify(value).replace(UNSAFE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** The first few of some names or paths, and a count of the rest. */
export function listOf(names: string[], shown = 8): string {
  return `${names.slice(0, shown).join(', ')}${names.length > shown ? ` and ${names.length - shown} more` : ''}`;
}

export function dollars(amount: number): string {
  return amount > 0 && amount < 0.005 ? '<$0.01' : `$${amount.toFixed(2)}`;
}

export function shortId(id: string): string {
  return id.slice(0, 12);
}

export function formatDuration(ms: number): string {
  const units: [string, number][] = [
    ['d', 86_400_000],
    ['h', 3_600_000],
    ['m', 60_000],
    ['s', 1000],
  ];
  const [unit, size] = units.find(([name, each]) => ms >= each * (name === 's' ? 1 : 2)) ?? ['ms', 1];
  return `${Math.round(ms / size)}${unit}`;
}

/** "3h ago" or "in 20m". */
export function relativeTime(time: string, now: Date): string {
  const ms = Date.parse(time) - now.getTime();
  if (Math.abs(ms) < 1000) return 'just now';
  return ms < 0 ? `${formatDuration(-ms)} ago` : `in ${formatDuration(ms)}`;
}

/** Joins lines, leaving out those that are false, null or undefined. */
export function lines(...parts: (string | false | null | undefined)[]): string {
  return parts.filter((part) => typeof part === 'string').join('\n');
}

/** A time of day in the local zone, with the date if it is more than twelve hours from now. */
export function clockTime(time: number): string {
  const date = new Date(time);
  const clock = date.toTimeString().slice(0, 8);
  return Math.abs(time - Date.now()) < 43_200_000 ? clock : `${date.toDateString().slice(0, 10)} ${clock}`;
}
