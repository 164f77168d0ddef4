// How an agent's reply says that its stage ended. Models dress that line in Markdown, and sometimes misplace it.
import type { Disposition } from '../generated/types.js';

const MARKS = '*_`"\'';
const LABEL = String.raw`(?<![a-z-])Disposition[${MARKS}]*:[${MARKS}\s]*`;
const CLOSING_LINE = new RegExp(`^[${MARKS}# -]*${LABEL}(complete|question|decline|failure)[${MARKS}.]*$`, 'i');
const STOP_WORDS = new RegExp(`${LABEL}(?!complete)[a-z]+`, 'i');

/** Splits off the closing line. `disposition` is undefined where there is none. */
export function readAnswer(output: string): { text: string; disposition?: Disposition } {
  const answer = output.replaceAll('\r\n', '\n').toWellFormed().trim();
  const lastLine = answer.lastIndexOf('\n') + 1;
  const word = CLOSING_LINE.exec(answer.slice(lastLine))?.[1];
  if (!word) return { text: answer };
  return { text: answer.slice(0, lastLine).trimEnd(), disposition: word.toLowerCase() as Disposition };
}

/**
 * Finds words, outside quotations, which suggest that the stage is not complete. Callers then ask the user, because a
 * disposition cannot be changed once it is signed.
 */
export function doubtIn(text: string): string | undefined {
  return STOP_WORDS.exec(text.replace(/^ *>.*/gm, ''))?.[0];
}
