import type { Git } from '../../git/git.js';
import { readObjects } from '../../git/objects.js';

const LARGEST = 5 * 1024 * 1024;

/** By how its file starts. SVG is not among them, since it is text and its diff is shown. */
const TYPES: [start: RegExp, type: string][] = [
  [/^\x89PNG/, 'png'],
  [/^\xff\xd8\xff/, 'jpeg'],
  [/^GIF8/, 'gif'],
  [/^RIFF.{4}WEBP/s, 'webp'],
];

/** A blob as a data URL, or null if it is no picture or too large. */
export async function imageUrlOf(git: Git, blob: string): Promise<string | null> {
  const [object] = await readObjects(git, [blob]);
  if (object?.type !== 'blob' || object.bytes.length > LARGEST) return null;
  const start = object.bytes.toString('latin1', 0, 12);
  const type = TYPES.find(([pattern]) => pattern.test(start))?.[1];
  return type ? `data:image/${type};base64,${object.bytes.toString('base64')}` : null;
}
