// The hidden last line by which this program knows its own comments again.
import { sha256 } from '../signing/canonical.js';
import type { Post } from './descriptor.js';

const MARKER = /(?:^|\n)<!-- git-handoff ([0-9a-f]{32}) -->\s*$/;

export function markOf(key: string): string {
  return sha256(key).slice(-32);
}

export function withMarker(text: string, mark: string): string {
  return `${text}\n\n<!-- git-handoff ${mark} -->`;
}

/** Anyone can copy a marker, so it counts only in what our own account wrote. */
export function markIn({ isOwn, body }: Post): string | undefined {
  return isOwn ? MARKER.exec(body)?.[1] : undefined;
}

export function withoutMarker(body: string): string {
  return body.replace(MARKER, '').trimEnd();
}
