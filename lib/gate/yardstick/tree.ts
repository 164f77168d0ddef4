// The files of a commit, read from git only as they are asked for.
import { posix } from 'node:path';
import type { ReadObject } from '../../git/object-reader.js';

export interface Entry {
  mode: string;
  oid: string;
}

/** What the rules may ask about a commit's files. Paths are relative to the root, which is `.`. */
export interface Files {
  /** Undefined where there is no such file. */
  text(path: string): Promise<string | undefined>;
  /** The names in a folder. */
  list(folder: string): Promise<string[]>;
  /** The path of the file itself, after any symbolic links. Undefined where there is no such file. */
  resolve(path: string): Promise<string | undefined>;
}

export interface Difference {
  /** The exact bytes of the path. */
  rawPath: Buffer;
  before?: Entry;
  after?: Entry;
}

/** Keyed by a name's bytes as Latin-1, which loses nothing of a name that is not UTF-8. */
type Folder = Map<string, Entry>;

const FOLDER = '40000';
const LINK = '120000';
const SUBMODULE = '160000';
const MAX_LINKS = 8;

export class Tree implements Files {
  private readonly read: ReadObject;
  private readonly root: Entry;
  private readonly folders = new Map<string, Promise<Folder>>();

  constructor(read: ReadObject, oid: string) {
    this.read = read;
    this.root = { mode: FOLDER, oid };
  }

  async text(path: string): Promise<string | undefined> {
    const entry = await this.entry((await this.resolve(path)) ?? '..');
    return entry && this.textOf(entry);
  }

  async textOf({ mode, oid }: Entry): Promise<string> {
    return mode === SUBMODULE ? oid : (await this.read(oid)).toString();
  }

  async list(folder: string): Promise<string[]> {
    const names = (await this.folder(await this.entry(folder))).keys();
    return [...names].map((name) => Buffer.from(name, 'latin1').toString());
  }

  async resolve(path: string, links = 0): Promise<string | undefined> {
    const entry = await this.entry(path);
    if (!entry || entry.mode === FOLDER || links > MAX_LINKS) return undefined;
    if (entry.mode !== LINK) return posix.normalize(path);
    return this.resolve(posix.join(posix.dirname(path), await this.textOf(entry)), links + 1);
  }

  /** The files that differ in `after`. Folders that are the same in both are not read. */
  differences(after: Tree): Promise<Difference[]> {
    return this.compare('', this.root, after.root);
  }

  private async compare(path: string, before?: Entry, after?: Entry): Promise<Difference[]> {
    if (before?.oid === after?.oid && before?.mode === after?.mode) return [];
    const [old, now] = await Promise.all([this.folder(before), this.folder(after)]);
    const names = [...new Set([...old.keys(), ...now.keys()])].sort();
    const inner = await Promise.all(
      names.map((name) => this.compare(path ? `${path}/${name}` : name, old.get(name), now.get(name))),
    );
    const own: Difference = {
      rawPath: Buffer.from(path, 'latin1'),
      before: before?.mode === FOLDER ? undefined : before,
      after: after?.mode === FOLDER ? undefined : after,
    };
    return own.before || own.after ? [own, ...inner.flat()] : inner.flat();
  }

  private async entry(path: string): Promise<Entry | undefined> {
    let entry: Entry | undefined = this.root;
    for (const name of posix.normalize(path).split('/')) {
      if (name !== '.' && name !== '') entry = (await this.folder(entry)).get(Buffer.from(name).toString('latin1'));
    }
    return entry;
  }

  private async folder(entry: Entry | undefined): Promise<Folder> {
    if (entry?.mode !== FOLDER) return new Map();
    const folder = this.folders.get(entry.oid) ?? this.read(entry.oid).then((bytes) => parse(bytes, entry.oid));
    this.folders.set(entry.oid, folder);
    return folder;
  }
}

/** The ids in a tree object are as long as its own. */
function parse(bytes: Buffer, oid: string): Folder {
  const record = new RegExp(`0*(\\d+) ([^\\0]+)\\0([^]{${oid.length / 2}})`, 'gy');
  const folder: Folder = new Map();
  for (const [, mode = '', name = '', id = ''] of bytes.toString('latin1').matchAll(record)) {
    folder.set(name, { mode, oid: Buffer.from(id, 'latin1').toString('hex') });
  }
  return folder;
}
