// Lets processes see who else is using something. Each puts a file of its own in a folder, and only then looks at the
// others', so of two that arrive together at least one sees the other. Unlike a lock, a presence is never taken over.
import { randomUUID } from 'node:crypto';
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { ignoring } from '../files.js';
import { HOUR } from '../limits.js';
import { sha256 } from '../signing/canonical.js';
import { isRunning } from './process-tree.js';

/** Whether a process in another container is alive cannot be asked, so its presence counts for this long. */
const FOREIGN_MS = 2 * HOUR;

const ownNames = new Set<string>();

export class Presence {
  private readonly folder: string;
  private readonly name: string;

  /** `label` is for the others to read, and holds no underscore. */
  constructor(folder: string, label = '') {
    this.folder = folder;
    this.name = [systemId(), process.pid, startOf(process.pid), label, randomUUID()].join('_');
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(folder, this.name), '');
    ownNames.add(this.name);
  }

  /**
   * The labels of the others that are there. What a dead process left is removed. With `touchedWithinMs`, one that has not
   * called `touch` for so long is passed over.
   */
  others(touchedWithinMs?: number): string[] {
    const names = readdirSync(this.folder).filter((name) => name !== this.name);
    const gone = names.filter((name) => !this.isAlive(name));
    for (const name of gone) rmSync(join(this.folder, name), { force: true });
    return names
      .filter((name) => !gone.includes(name) && (!touchedWithinMs || this.ageOf(name) < touchedWithinMs))
      .map((name) => name.split('_')[3] ?? '');
  }

  touch(): void {
    ignoring([], () => utimesSync(join(this.folder, this.name), new Date(), new Date()));
  }

  leave(): void {
    ownNames.delete(this.name);
    ignoring([], () => rmSync(join(this.folder, this.name)));
  }

  private isAlive(name: string): boolean {
    const [system, id, start] = name.split('_');
    const pid = Number(id);
    if (system === systemId())
      return pid === process.pid ? ownNames.has(name) : isRunning(pid) && startOf(pid) === start;
    return this.ageOf(name) < FOREIGN_MS;
  }

  private ageOf(name: string): number {
    const stats = statSync(join(this.folder, name), { throwIfNoEntry: false });
    return stats ? Date.now() - stats.mtimeMs : Infinity;
  }
}

/** Process ids mean the same only within one of these. */
function systemId(): string {
  return sha256(`${hostname()} ${ignoring([], () => readlinkSync('/proc/self/ns/pid'))}`).slice(0, 8);
}

/** Tells a process from a later one with the same id, on Linux. One that has ended and awaits its parent has none. */
function startOf(pid: number): string {
  const stat = ignoring([], () => readFileSync(`/proc/${pid}/stat`, 'utf8')) ?? '';
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return fields[0] === 'Z' ? 'ended' : (fields[19] ?? '');
}
