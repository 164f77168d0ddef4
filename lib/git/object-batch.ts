// isomorphic-git builds objects in memory, and they are stored as loose files, or by git where that will not do.
import { type PromiseFsClient, packObjects, readObject, writeBlob, writeCommit, writeTree } from 'isomorphic-git';
import type { Git } from './git.js';
import { type GitObject, writeLoose } from './loose-objects.js';
import { EMPTY_TREE, parseTree, readObjects, requireObjects, type TreeEntry } from './objects.js';

/** New bytes, a blob that git already has, or null to delete the file. */
export type FileEdit = string | Uint8Array | { oid: string } | null;

export interface CommitDraft {
  tree: string;
  parent: string | null;
  message: string;
  /** Without an address, each gets the one that this program commits under. */
  author: { name: string; email?: string };
  committer?: { name: string; email?: string };
  time: Date;
  /** Gives the armored signature of the commit's bytes. */
  sign?: (payload: Uint8Array) => string;
}

const FOLDER_MODE = '40000';
// Above this, one pack is cheaper than loose files. It is also where git's own fetch draws the line.
const UNPACK_LIMIT = 100;

/** Objects that are built in memory, then stored in one step. Until a ref names them they have no effect. */
export class ObjectBatch {
  private readonly git: Git;
  private readonly memory = { fs: memoryFileSystem(), gitdir: '/' };
  private readonly unsaved = new Set<string>();
  private readonly trees = new Map<string, TreeEntry[]>([[EMPTY_TREE, []]]);

  constructor(git: Git) {
    this.git = git;
  }

  /** The tree that `base` becomes with these files changed. Only the folders on their paths are read. */
  async editTree(base: string, edits: Map<string, FileEdit>): Promise<string> {
    await this.loadFolders(base, [...edits.keys()]);
    const pathEdits = [...edits].map(([path, edit]): PathEdit => ({ names: path.split('/'), edit }));
    return (await this.rewrite(base, pathEdits)) ?? this.keep(await writeTree({ ...this.memory, tree: [] }));
  }

  async commit({ tree, parent, message, author, committer = author, time, sign }: CommitDraft): Promise<string> {
    // UTC, so that a commit says nothing of where it was made.
    const when = { timestamp: Math.max(0, Math.floor(time.getTime() / 1000)), timezoneOffset: 0 };
    const { email } = this.git;
    const commit = {
      tree,
      parent: parent ? [parent] : [],
      message,
      author: { email, ...author, ...when },
      committer: { email, ...committer, ...when },
    };
    const unsigned = await writeCommit({ ...this.memory, commit });
    if (!sign) return this.keep(unsigned);
    const { object } = await readObject({ ...this.memory, oid: unsigned, format: 'content' });
    const gpgsig = sign(object as Uint8Array);
    return this.keep(await writeCommit({ ...this.memory, commit: { ...commit, gpgsig } }));
  }

  async save(): Promise<void> {
    if (this.unsaved.size === 0) return;
    const oids = [...this.unsaved];
    const isFew = oids.length <= UNPACK_LIMIT;
    const isStored = isFew && (await writeLoose(this.git, await Promise.all(oids.map((oid) => this.inMemory(oid)))));
    if (!isStored) {
      const { packfile } = await packObjects({ ...this.memory, oids });
      await this.git.bytes(isFew ? ['unpack-objects', '-q'] : ['index-pack', '--stdin'], { input: packfile });
    }
    this.unsaved.clear();
  }

  private async inMemory(oid: string): Promise<GitObject> {
    const { type, object } = await readObject({ ...this.memory, oid, format: 'content' });
    return { oid, type, bytes: Buffer.from(object as Uint8Array) };
  }

  private keep(oid: string): string {
    this.unsaved.add(oid);
    return oid;
  }

  /** Asks git, in one call, for every folder on these paths that is not in memory yet. */
  private async loadFolders(base: string, paths: string[]): Promise<void> {
    const wanted = new Set<string>();
    for (const path of paths) {
      const folders = path.split('/').slice(0, -1);
      let tree: string | undefined = base;
      let depth = 0;
      for (; tree && this.trees.has(tree); depth++) tree = subfolder(this.trees.get(tree) ?? [], folders[depth]);
      if (!tree) continue;
      for (let end = depth; end <= folders.length; end++) wanted.add(`${tree}:${folders.slice(depth, end).join('/')}`);
    }
    for (const object of await readObjects(this.git, [...wanted])) {
      if (object?.type === 'tree') this.trees.set(object.oid, parseTree(object.bytes));
    }
  }

  /** Undefined when the folder ends up empty. */
  private async rewrite(tree: string, edits: PathEdit[]): Promise<string | undefined> {
    // A folder that its parent names but that did not load is missing, never empty. This read says so.
    const old = this.trees.get(tree) ?? parseTree((await requireObjects(this.git, [tree]))[0]?.bytes as Buffer);
    const entries = new Map(old.map((entry) => [entry.name, entry]));
    const put = (name: string, mode: string, oid: string | undefined): void => {
      if (oid) entries.set(name, { name, mode, oid });
      else entries.delete(name);
    };
    const deeper = new Map<string, PathEdit[]>();
    for (const { names, edit } of edits) {
      const [name = '', ...rest] = names;
      if (rest.length === 0) put(name, '100644', await this.blob(edit));
      else if (deeper.has(name)) deeper.get(name)?.push({ names: rest, edit });
      else deeper.set(name, [{ names: rest, edit }]);
    }
    for (const [name, inner] of deeper)
      put(name, FOLDER_MODE, await this.rewrite(subfolder(old, name) ?? EMPTY_TREE, inner));
    if (entries.size === 0) return undefined;
    const listing = [...entries.values()];
    const typed = listing.map(({ name, mode, oid }) => ({
      path: name,
      mode,
      oid,
      type: mode === FOLDER_MODE ? ('tree' as const) : ('blob' as const),
    }));
    const oid = await writeTree({ ...this.memory, tree: typed });
    this.trees.set(oid, listing);
    return this.keep(oid);
  }

  private async blob(edit: FileEdit): Promise<string | undefined> {
    if (edit === null) return undefined;
    if (typeof edit === 'object' && 'oid' in edit) return edit.oid;
    return this.keep(await writeBlob({ ...this.memory, blob: typeof edit === 'string' ? Buffer.from(edit) : edit }));
  }
}

interface PathEdit {
  names: string[];
  edit: FileEdit;
}

function subfolder(entries: TreeEntry[], name: string | undefined): string | undefined {
  return entries.find((entry) => entry.name === name && entry.mode === FOLDER_MODE)?.oid;
}

/** The little of a file system that isomorphic-git needs to write loose objects and pack them. */
function memoryFileSystem(): PromiseFsClient {
  const files = new Map<string, Uint8Array>();
  const notFound = Object.assign(new Error('no such file'), { code: 'ENOENT' });
  const absent = (): Promise<never> => Promise.reject(notFound);
  const promises = {
    readFile: async (path: string): Promise<Uint8Array> => files.get(path) ?? absent(),
    writeFile: async (path: string, bytes: Uint8Array): Promise<void> => void files.set(path, bytes),
    stat: async (path: string): Promise<object> => (path === '/' ? { isDirectory: (): boolean => true } : absent()),
  };
  const unused = {
    lstat: absent,
    mkdir: absent,
    rmdir: absent,
    unlink: absent,
    readdir: absent,
    readlink: absent,
    symlink: absent,
  };
  return { promises: { ...promises, ...unused } };
}
