// Reading objects. Each function starts at most one git process, however many objects it reads.
import { type HandoffError, unavailable } from '../errors.js';
import { complaintOf, type Git } from './git.js';
import { type GitObject, hashObject, readLoose } from './loose-objects.js';
import { readPacked } from './packed-objects.js';

export { type GitObject, hashObject };

export interface TreeEntry {
  mode: string;
  name: string;
  oid: string;
}

export interface RawCommit {
  tree: string;
  /** The first parent, as the object states it, whatever a shallow clone pretends. */
  parent: string | null;
  isMerge: boolean;
  signature: string | null;
  /** The bytes that the signature covers. */
  signed: Buffer;
}

export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

/** git reads more names than this in less time than we do. */
const FEW_NAMES = 64;
/** An id, perhaps followed by `^{tree}` or by a colon and a path. */
const SIMPLE_NAME = /^([0-9a-f]{40})(?:(\^\{tree\})|:(.*))?$/;

const DAMAGE =
  /corrupt|inflate|unable to (unpack|parse)|garbage at end|bad object header|header for \w+ too long|failed to (read|unpack|apply) /i;

/** `names` are ids or `REV:PATH`. A name that leads nowhere gives undefined. */
export async function readObjects(git: Git, names: string[]): Promise<(GitObject | undefined)[]> {
  const onDisk = peekObjects(git, names);
  if (onDisk) return onDisk;
  const result = await git.run(['cat-file', '--batch', '--buffer'], { input: `${names.join('\n')}\n` });
  if (DAMAGE.test(result.stderr)) {
    const oid = /\b[0-9a-f]{40}\b/.exec(result.stderr.replace(/objects\/([0-9a-f]{2})\//g, ' $1'))?.[0];
    throw damagedObject(oid ?? null, complaintOf(result));
  }
  if (result.status !== 0) throw missingObjects(complaintOf(result));
  return parseBatch(result.stdout, names.length);
}

/** What `readObjects` would give, if small objects in the repository's own files settle it. It starts no process. */
export function peekObjects(git: Git, names: string[]): (GitObject | undefined)[] | undefined {
  if (names.length > FEW_NAMES) return undefined;
  const objects: (GitObject | undefined)[] = [];
  const files = new ObjectFiles(git);
  for (const name of names) {
    const object = peekObject(files, name);
    if (!object) return undefined;
    objects.push(object === 'absent' ? undefined : object);
  }
  return objects;
}

/** 'absent' means that the tree has no such path, and undefined that only git can say. */
function peekObject(files: ObjectFiles, name: string): GitObject | 'absent' | undefined {
  const [, oid, peelsToTree, path] = SIMPLE_NAME.exec(name) ?? [];
  let object = oid ? files.read(oid) : undefined;
  if (!peelsToTree && path === undefined) return object;
  if (object?.type === 'commit') object = files.read(parseCommit(object.bytes).tree);
  if (object?.type !== 'tree') return undefined;
  for (const part of path ? path.split('/') : []) {
    if (object?.type !== 'tree' || /^\.{0,2}$/.test(part)) return undefined;
    const entry: TreeEntry | undefined = files.entriesOf(object).find((each) => each.name === part);
    if (!entry) return 'absent';
    object = files.read(entry.oid);
  }
  return object;
}

/** Reads and parses each object once, as the paths of one request pass through the same folders. */
class ObjectFiles {
  private readonly git: Git;
  private readonly objects = new Map<string, GitObject | undefined>();
  private readonly trees = new Map<string, TreeEntry[]>();

  constructor(git: Git) {
    this.git = git;
  }

  read(oid: string): GitObject | undefined {
    if (!this.objects.has(oid)) this.objects.set(oid, readLoose(this.git, oid) ?? readPacked(this.git, oid));
    return this.objects.get(oid);
  }

  entriesOf({ oid, bytes }: GitObject): TreeEntry[] {
    const entries = this.trees.get(oid) ?? parseTree(bytes);
    this.trees.set(oid, entries);
    return entries;
  }
}

/** The tree of the commit that a ref names. Undefined if the ref names something else. */
export async function treeOfTip(git: Git, commit: string): Promise<string | undefined> {
  const [object] = await readObjects(git, [commit]);
  return object?.type === 'commit' ? parseCommit(object.bytes).tree : undefined;
}

/** Like `readObjects`, for objects that must be there. */
export async function requireObjects(git: Git, names: string[]): Promise<GitObject[]> {
  return (await readObjects(git, names)).map((object, index) => {
    if (!object) throw missingObjects(`${names[index]} is not here`, names[index]);
    return object;
  });
}

export function parseBatch(output: Buffer, count: number): (GitObject | undefined)[] {
  const objects: (GitObject | undefined)[] = [];
  for (let offset = 0; objects.length < count; ) {
    const newline = output.indexOf(10, offset);
    if (newline < 0) throw missingObjects('git cat-file ended early');
    const [, oid, type, size] = /^([0-9a-f]{40}) (\w+) (\d+)$/.exec(output.toString('latin1', offset, newline)) ?? [];
    offset = newline + 1;
    if (!oid || !type) {
      objects.push(undefined);
      continue;
    }
    const end = offset + Number(size);
    if (end >= output.length) throw missingObjects('git cat-file ended early');
    objects.push({ oid, type, bytes: output.subarray(offset, end) });
    offset = end + 1;
  }
  return objects;
}

/** git does not check an object's id when it reads one, so a changed file on disk would pass for a forgery. */
export function assertUndamaged({ oid, type, bytes }: GitObject): void {
  if (hashObject(type, bytes) !== oid) throw damagedObject(oid, 'its bytes do not match its id');
}

export function missingObjects(detail: string, object?: string): HandoffError {
  return unavailable('missing-objects', `part of the store is missing from this clone: ${detail}`, {
    hint: "after a shallow or partial fetch, run 'git handoff sync'",
    data: { object: object ?? null },
  });
}

function damagedObject(oid: string | null, detail: string): HandoffError {
  return unavailable('damaged-object', `git object ${oid ?? 'data'} is damaged: ${detail}`, {
    hint: "run 'git fsck', and take a good copy from another clone or a backup",
    data: { object: oid },
  });
}

export function parseTree(bytes: Buffer): TreeEntry[] {
  const entries: TreeEntry[] = [];
  for (let offset = 0; offset < bytes.length; ) {
    const space = bytes.indexOf(32, offset);
    const nul = bytes.indexOf(0, space);
    if (space < 0 || nul < 0 || nul + 21 > bytes.length) throw damagedObject(null, 'a tree is malformed');
    const mode = bytes.toString('latin1', offset, space);
    const name = bytes.toString('utf8', space + 1, nul);
    entries.push({ mode, name, oid: bytes.toString('hex', nul + 1, nul + 21) });
    offset = nul + 21;
  }
  return entries;
}

export function parseCommit(bytes: Buffer): RawCommit {
  const text = bytes.toString('latin1');
  const headers = text.slice(0, text.indexOf('\n\n') + 1);
  const [, tree = '', parent = null, secondParent] =
    /^tree (\w{40})\n(?:parent (\w{40})\n(parent )?)?/.exec(text) ?? [];
  const header = /(?<=\n)gpgsig ([^\n]*\n(?: [^\n]*\n)*)/.exec(headers);
  return {
    tree,
    parent,
    isMerge: secondParent !== undefined,
    signature: header?.[1]?.replaceAll('\n ', '\n') ?? null,
    signed: header
      ? Buffer.concat([bytes.subarray(0, header.index), bytes.subarray(header.index + header[0].length)])
      : bytes,
  };
}
