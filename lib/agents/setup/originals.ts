// Taking our entries out nearly always gives a file back as it was. Where it would not, as with an empty list, an
// empty folder or a file on one line, set-up saves the difference here, and removal applies it.
import { createHash } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { savePrivateFile } from '../../files.js';
import { worktreesAround } from '../../git/on-disk.js';
import { privatePath } from '../../ledger/context.js';
import { baseOf, type Scope, textIn } from '../places.js';
import { realPathOf } from './part.js';

/** How many characters the two texts share at the start and at the end, and what the original has between. */
type Difference = [head: number, tail: number, middle: string];

export class Originals {
  readonly folder: string;

  constructor(scope: Scope) {
    const [clone] = scope.root ? worktreesAround(scope.root) : [];
    const home = baseOf({ ...scope, root: null });
    this.folder = realPathOf(clone ? privatePath(clone, 'setup') : join(home, '.git-handoff-setup'));
  }

  /** Notes that where removal leaves `bare` at this path, `original` was there. */
  save(realPath: string, bare: string | undefined, original: string | undefined): void {
    if (original === undefined || original === bare) this.forget(realPath, bare);
    else savePrivateFile(this.fileFor(realPath, bare), JSON.stringify(differenceOf(bare ?? '', original)));
  }

  /** Gives `bare` itself if nothing was noted, or if the user has changed the file since. */
  restore(realPath: string, bare: string | undefined): string | undefined {
    const noted = textIn(this.fileFor(realPath, bare));
    if (noted === '') return bare;
    const [head, tail, middle]: Difference = JSON.parse(noted);
    const text = bare ?? '';
    return text.slice(0, head) + middle + text.slice(text.length - tail);
  }

  /** Says whether there was a note. */
  forget(realPath: string, bare: string | undefined): boolean {
    const file = this.fileFor(realPath, bare);
    if (!existsSync(file)) return false;
    rmSync(file);
    return true;
  }

  /** The file that holds a saved difference. It is named after a relative path, so that a repository can be moved. */
  private fileFor(realPath: string, bare: string | undefined): string {
    const key = JSON.stringify([relative(this.folder, realPath), bare]);
    return join(this.folder, createHash('sha256').update(key).digest('hex'));
  }
}

/** Only the part that differs is kept, as settings may hold secrets. */
function differenceOf(bare: string, original: string): Difference {
  const shortest = Math.min(bare.length, original.length);
  let head = 0;
  let tail = 0;
  while (head < shortest && bare[head] === original[head]) head++;
  while (head + tail < shortest && bare.at(-1 - tail) === original.at(-1 - tail)) tail++;
  return [head, tail, original.slice(head, original.length - tail)];
}
