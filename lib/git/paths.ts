import { isUtf8 } from 'node:buffer';
import { realpathSync } from 'node:fs';

/**
 * An existing path as the system spells it, so that two paths can be compared as strings. Plain `realpathSync` keeps the
 * caller's spelling, such as `c:` for `C:` on Windows.
 */
export function realPath(path: string): string {
  return realpathSync.native(path);
}

/** A path's bytes as text, with nothing lost: backslashes, control characters and stray bytes become \xNN. */
export function pathLabel(path: Buffer): string {
  const byte = (char: string): string => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`;
  if (!isUtf8(path)) return path.toString('latin1').replace(/[^ -[\]-~]/g, byte);
  return path.toString().replace(/[\\\p{Cc}]/gu, (char) => Buffer.from(char).toString('latin1').replace(/./gs, byte));
}
