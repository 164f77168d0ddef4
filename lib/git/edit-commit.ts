// Makes a variant of a commit with one git process. It uses no index and moves no ref, so no hook or filter runs.
import { storageError } from '../errors.js';
import type { Git } from './git.js';
import type { CodeCommit } from './revisions.js';

export interface PathEdit {
  /** The exact bytes of the path. */
  path: Buffer;
  /** An object that git already has, new text, or null to delete the file. */
  to: { mode: string; oid: string } | { mode: string; text: string } | null;
}

// fast-import builds every commit on a branch. One that is reset before the input ends is never written.
const UNWRITTEN_REF = 'refs/handoff-unwritten';

/** A child of `parent` with these edits. Its date is fixed, so the same edits always give the same commit. */
export async function editCommit(git: Git, parent: string, edits: PathEdit[], subject: string): Promise<CodeCommit> {
  const script = [
    `commit ${UNWRITTEN_REF}`,
    'mark :1',
    `committer git-handoff <${git.email}> 0 +0000`,
    data(`${subject}\n`),
    `from ${parent}`,
    // Deletions go first, as a file may take the place of a folder.
    ...edits.filter(({ to }) => to === null).map(command),
    ...edits.filter(({ to }) => to !== null).map(command),
    '',
    'get-mark :1',
    'ls :1 ""',
    `reset ${UNWRITTEN_REF}`,
    '',
  ];
  const args = ['-c', 'core.ignoreCase=false', 'fast-import', '--quiet'];
  const output = await git.text(args, { input: script.join('\n') });
  const [, commit, tree] = /^(\w+)\n040000 tree (\w+)\t/.exec(output) ?? [];
  if (!commit || !tree) throw storageError('git fast-import failed: it named no commit');
  return { commit, tree };
}

function command({ path, to }: PathEdit): string {
  const octal = (char: string): string => `\\${char.charCodeAt(0).toString(8).padStart(3, '0')}`;
  const quoted = `"${path.toString('latin1').replace(/[^\w./-]/g, octal)}"`;
  if (to === null) return `D ${quoted}`;
  return 'oid' in to ? `M ${to.mode} ${to.oid} ${quoted}` : `M ${to.mode} inline ${quoted}\n${data(to.text)}`;
}

function data(text: string): string {
  return `data ${Buffer.byteLength(text)}\n${text}`;
}
