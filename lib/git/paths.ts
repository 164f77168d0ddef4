import { isUtf8 } from 'node:buffer';

/** A path's bytes as text, with nothing lost: backslashes, control characters and stray bytes become \xNN. */
export function pathLabel(path: Buffer): string {
  const byte = (char: string): string => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`;
  if (!isUtf8(path)) return path.toString('latin1').replace(/[^ -[\]-~]/g, byte);
  return path.toString().replace(/[\\\p{Cc}]/gu, (char) => Buffer.from(char).toString('latin1').replace(/./gs, byte));
}
