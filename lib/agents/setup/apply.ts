// Writes a plan, so that removal leaves files and folders exactly as set-up found them.
import { existsSync, lstatSync, mkdirSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { isSystemError, unavailable } from '../../errors.js';
import { ignoring, replaceFile } from '../../files.js';
import { baseOf, type Scope } from '../places.js';
import { Originals } from './originals.js';
import { realPathOf } from './part.js';
import { type Edit, isChange, type Plan, withoutParts } from './plan.js';

/** An edit, with the file's text before and after as it would be without our parts. */
interface Change extends Edit {
  bareBefore: string | undefined;
  bareAfter: string | undefined;
}

/** Gives the edits as they were made, or would be. If one file cannot be written, those before it are put back. */
export function carryOut(plan: Plan, scope: Scope, dryRun = false): Edit[] {
  const writer = new Writer(scope);
  const edits = plan.edits.map((edit) => writer.withOriginal(edit));
  // Every change is worked out before the first write, because a part may refuse a file's text.
  const changes = edits.filter(isChange).map((edit): Change => {
    const bareBefore = withoutParts(edit.before, edit.parts);
    const bareAfter = withoutParts(edit.after, edit.parts);
    return { ...edit, bareBefore, bareAfter };
  });
  if (dryRun) return edits;
  for (const [index, edit] of changes.entries()) {
    try {
      writer.write(edit);
    } catch (cause) {
      if (!isSystemError(cause)) throw cause;
      for (const done of changes.slice(0, index).reverse()) writer.write(inverseOf(done));
      const [{ path }] = edit.parts;
      throw unavailable('unwritable-settings', `cannot write '${path}' (${cause.code}), so nothing was changed`, {
        data: { path },
        hint: "make it writable, or add the entries that '--dry-run' shows yourself",
        cause,
      });
    }
  }
  return edits;
}

function inverseOf({ before, after, bareBefore, bareAfter, ...file }: Change): Change {
  return { ...file, before: after, after: before, bareBefore: bareAfter, bareAfter: bareBefore };
}

class Writer {
  private readonly originals: Originals;
  /** The folders that stay even when they are empty. */
  private readonly lasting: Set<string>;

  constructor(scope: Scope) {
    this.originals = new Originals(scope);
    this.lasting = new Set([baseOf(scope), baseOf({ ...scope, root: null })].map(realPathOf));
  }

  withOriginal(edit: Edit): Edit {
    if (!isChange(edit)) return edit;
    const { realPath, parts } = edit;
    const after = this.originals.restore(realPath, edit.after);
    // Deleting settings that are kept elsewhere would leave a link that leads nowhere.
    const isLinked = after === undefined && parts.some(({ path, entry }) => entry && isLink(path));
    return { ...edit, after: isLinked ? (realPath.endsWith('.json') ? '{}\n' : '') : after };
  }

  write({ realPath, parts, before, after, bareBefore, bareAfter }: Change): void {
    if (bareBefore === before) this.originals.save(realPath, bareAfter, before);
    if (after === undefined) {
      rmSync(realPath);
      for (const { path } of parts) this.removeEmptyFolders(dirname(path));
    } else {
      this.makeFolder(dirname(parts[0].path));
      replaceFile(realPath, after);
    }
    if (bareAfter === after) this.originals.forget(realPath, bareBefore);
    this.removeEmptyFolders(this.originals.folder);
  }

  /** Makes a folder. If the nearest existing one is empty, that is recorded, so that removal leaves it in place. */
  private makeFolder(folder: string): void {
    let present = folder;
    while (!existsSync(present) && present !== dirname(present)) present = dirname(present);
    const realPath = realPathOf(present);
    if (!this.lasting.has(realPath) && isEmpty(present)) this.originals.save(realPath, undefined, '');
    mkdirSync(folder, { recursive: true });
  }

  private removeEmptyFolders(innermost: string): void {
    for (let folder = innermost; isEmpty(folder); folder = dirname(folder)) {
      const realPath = realPathOf(folder);
      if (this.originals.forget(realPath, undefined)) this.lasting.add(realPath);
      if (this.lasting.has(realPath) || isLink(folder)) return;
      ignoring([], () => rmdirSync(folder));
    }
  }
}

function isEmpty(folder: string): boolean {
  return ignoring([], () => readdirSync(folder))?.length === 0;
}

function isLink(path: string): boolean {
  return ignoring([], () => lstatSync(path).isSymbolicLink()) ?? false;
}
