// Prepares text for the search for secrets.
import { stripVTControlCharacters } from 'node:util';

// Small enough that a text full of findings stays cheap. The overlap is longer than any rule's match.
const CHUNK = 512 * 1024;
const OVERLAP = 12 * 1024;

/** The source as plain text, in pieces that overlap. */
export function* chunksOf(source: string | Buffer): Iterable<string> {
  for (let start = 0; start < source.length; start += CHUNK) {
    const end = start + CHUNK + OVERLAP;
    yield plainText(typeof source === 'string' ? source.slice(start, end) : source.toString('latin1', start, end));
  }
}

/** Colours, UTF-16 and JSON's escapes would each hide where a token starts. */
export function plainText(text: string): string {
  const whole = text.replaceAll('\0', '');
  // A terminal does not show a link's address, but the report keeps it.
  const links = whole.match(/\]8;[!-~]+/g) ?? [];
  return [stripVTControlCharacters(whole), ...links].join('\n').replace(/\\[nrt]/g, '\n');
}
