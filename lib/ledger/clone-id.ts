// A clone's id tells its worktrees from those of every other clone. Copying a clone copies the id too, so the id is kept
// with a record of where it was made. A copy then takes a new id, and a clone that was only moved keeps its own.
import { randomBytes } from 'node:crypto';
import { readFileSync, statfsSync, statSync, utimesSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { ignoring, readFileIfPresent, savePrivateFile } from '../files.js';
import { sha256 } from '../signing/canonical.js';

/** Holds the id alone, for every version of the program. */
const ID_FILE = 'clone-id';
/** Holds the id and its place, after a checksum. It is true of this folder only, so no backup takes it. */
export const PLACE_FILE = 'clone-place';
/** Linux's numbers for ext2 to ext4, XFS and Btrfs, which two machines cannot have mounted at once. */
const LOCAL_DISKS = [0xef53, 0x58465342, 0x9123683e];

/** Where a clone's private folder is. */
interface Place {
  path: string;
  inode: string;
  /** When the folder was made. Null where the file system does not say. */
  birth: string | null;
  host: string;
  /** Linux's ids for the installation and for the running kernel. Containers share the second with their host. */
  machine: string | null;
  boot: string | null;
}

interface Recorded extends Place {
  id: string;
}

/** `relocated` is a folder that was made anew where its original is gone: a move between disks, or a last copy. */
type Kinship = 'same' | 'copy' | 'relocated';

/** The id of the clone whose private folder this is. Null until it first writes. A copy knows its new id before that. */
export function cloneId(folder: string): string | null {
  const recorded = readRecord(folder);
  if (!recorded) return readId(folder);
  const here = placeOf(folder);
  return kinshipOf(recorded, here) === 'copy' ? idOfCopy(recorded, here) : recorded.id;
}

/**
 * Makes the id if there is none, and brings both files up to date. A relocated clone might have siblings, so it keeps
 * its id only if `isInUse` says that there is work under it from before the time when this folder was made.
 */
export function settleCloneId(folder: string, isInUse: (id: string, madeAt: number) => boolean): void {
  const recorded = readRecord(folder);
  if (!recorded && !readId(folder)) {
    const isEmpty = readFileIfPresent(join(folder, ID_FILE)) !== undefined && !readId(folder);
    savePrivateFile(join(folder, ID_FILE), randomBytes(16).toString('hex'), { keepExisting: !isEmpty });
  }
  // In a container, the first change to a folder of the image makes the container's own copy, with a new birth time.
  ignoring([], () => utimesSync(folder, new Date(), new Date()));
  const here = placeOf(folder);
  const kinship = recorded && kinshipOf(recorded, here);
  const madeAt = here.birth ? Number(here.birth) / 1e6 : Date.now();
  const isNew = recorded && (kinship === 'copy' || (kinship === 'relocated' && !isInUse(recorded.id, madeAt)));
  const id = isNew ? idOfCopy(recorded, here) : (recorded?.id ?? (readId(folder) as string));
  const text = JSON.stringify({ ...here, id });
  if (text !== JSON.stringify(recorded)) savePrivateFile(join(folder, PLACE_FILE), `${sha256(text)}${text}`);
  if (id !== readId(folder)) savePrivateFile(join(folder, ID_FILE), id);
}

function kinshipOf(was: Recorded, here: Place): Kinship {
  const differs = (field: 'machine' | 'boot'): boolean => !!was[field] && !!here[field] && was[field] !== here[field];
  // A machine started from a snapshot has the very same files, and only the machine has changed.
  if (differs('machine') && differs('boot') && LOCAL_DISKS.includes(statfsSync(here.path).type)) return 'copy';
  const sameBirth = was.birth && here.birth ? was.birth === here.birth : undefined;
  if (was.inode === here.inode && sameBirth !== false) return 'same';
  if (was.path !== here.path && ignoring([], () => readId(was.path)) === was.id) return 'copy';
  // Some mounts number their files afresh each time.
  if (sameBirth) return 'same';
  return was.path === here.path || was.host !== here.host ? 'copy' : 'relocated';
}

/** A copy's new id is derived, not random, so that all the processes in one copy agree on it without a lock. */
function idOfCopy({ id }: Recorded, { path, inode, birth, host, machine }: Place): string {
  return sha256(JSON.stringify([id, path, inode, birth, host, machine])).slice(0, 32);
}

function placeOf(path: string): Place {
  const { ino, birthtimeNs } = statSync(path, { bigint: true });
  // Where Node cannot learn when files were made, it gives zero, or for every file its time of last change.
  const isDistinct = (file: string): boolean => {
    const stats = statSync(file, { bigint: true });
    return stats.birthtimeNs !== stats.ctimeNs;
  };
  const knowsBirth = birthtimeNs !== 0n && [path, join(path, '..'), join(path, '../..')].some(isDistinct);
  const systemId = (file: string): string | null => ignoring([], () => readFileSync(file, 'latin1').trim()) || null;
  return {
    path,
    inode: String(ino),
    birth: knowsBirth ? String(birthtimeNs) : null,
    host: hostname(),
    machine: systemId('/etc/machine-id'),
    boot: systemId('/proc/sys/kernel/random/boot_id'),
  };
}

function readId(folder: string): string | null {
  return readFileIfPresent(join(folder, ID_FILE))?.toString() || null;
}

/** Undefined if the record of the clone's place is missing or damaged. The id file then says who the clone is. */
function readRecord(folder: string): Recorded | undefined {
  const file = readFileIfPresent(join(folder, PLACE_FILE))?.toString() ?? '';
  const text = file.slice(64);
  return file.startsWith(sha256(text)) ? JSON.parse(text) : undefined;
}
