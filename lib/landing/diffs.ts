// The diffs of a review. No external diff program or text conversion runs, since a submission's attributes could choose one.
import { type Git, splitNul } from '../git/git.js';
import { formatBytes, LIMITS } from '../limits.js';
import { type ChangedFile, orderedDiff } from '../views/diff-text.js';
import { printable, shortId } from '../views/text.js';

export const SAFE_DIFF = ['diff', '--no-ext-diff', '--no-textconv', '--no-relative', '--ignore-submodules=none'];
const PATCH = ['--stat', '--patch', '--submodule=short', '--src-prefix=a/', '--dst-prefix=b/'];

export async function diffText(git: Git, from: string, to: string, { colour }: { colour?: boolean }): Promise<string> {
  const read = async (when: string): Promise<string> =>
    String(await git.bytes([...SAFE_DIFF, ...PATCH, `--color=${when}`, from, to, '--'], { network: true }));
  const plain = await read('never');
  // A file's own escape codes could hide text from the reviewer, and could not be told from git's.
  const hasEscapes = plain.includes('\x1b');
  const text = orderedDiff(colour && hasEscapes ? printable(plain) : colour ? await read('always') : plain);
  if (Buffer.byteLength(text) <= LIMITS.diff) return text;
  const diff = Buffer.from(text);
  const rest = `[Cut at ${formatBytes(LIMITS.diff)}. For all of it, run: git diff ${shortId(from)} ${shortId(to)}]`;
  return `${diff.toString('utf8', 0, diff.lastIndexOf(10, LIMITS.diff) + 1)}${rest}\n`;
}

export async function changedFiles(git: Git, from: string, to: string): Promise<ChangedFile[]> {
  const fields = splitNul(await git.bytes([...SAFE_DIFF, '--numstat', '-z', from, to, '--'], { network: true })).map(
    String,
  );
  const files: ChangedFile[] = [];
  for (let index = 0; index < fields.length; index++) {
    const [, added, removed, path] = /^(\S+)\t(\S+)\t(.*)$/s.exec(fields[index] as string) ?? [];
    const counts = added === '-' ? null : { added: Number(added), removed: Number(removed) };
    // A renamed file has no path in its own field, and the old and the new one in the next two.
    if (path) files.push({ path, from: null, counts });
    else files.push({ from: fields[++index] as string, path: fields[++index] as string, counts });
  }
  return files;
}
