import { unavailable } from '../errors.js';
import type { Author, TaskState } from '../generated/types.js';
import { DELETED, Overlay, type Records } from './records.js';
import type { Entry, Store, Task, TaskSummary, TrustedKey } from './state.js';

/**
 * The state of a store at one commit. Each read gives a fresh copy, and costs the same in a store of any size.
 *
 *     store                            Store
 *     key/FINGERPRINT                  TrustedKey
 *     task/UID                         Task
 *     name/NAME                        uid
 *     queue/STATE/ORDER                TaskSummary
 *     worktree/ID/UID                  uid
 *     goal/ended|unfinished/ORDER      uid
 *     entry/POSITION                   Entry
 *     commit/SEQUENCE                  commit id
 *     envelope/ID, operation/KEY       position
 *     INDEX/VALUE/POSITION             position, for each EntryIndex
 */
export class Board {
  readonly records: Records;

  constructor(records: Records) {
    this.records = records;
  }

  get store(): Store {
    return this.read<Store>('store') as Store;
  }

  key(fingerprint: string): TrustedKey | undefined {
    return this.read(`key/${fingerprint}`);
  }

  /** Every key that was ever trusted. */
  keys(): TrustedKey[] {
    return [...this.readAll<TrustedKey>('key/')];
  }

  trusts(fingerprint: string): boolean {
    return this.key(fingerprint)?.revoked === false;
  }

  task(uid: string): Task | undefined {
    return this.read(`task/${uid}`);
  }

  /** For a reader that has no use for the task's children, which a draft must first bring up to date. */
  outline(uid: string): TaskOutline | undefined {
    return this.read(`task/${uid}`);
  }

  /** A task that another part of the board names. Tasks are never removed, so a missing one is a bug, not bad input. */
  requireTask(uid: string): Task {
    const task = this.task(uid);
    if (!task) throw new Error(`the board has no task with the uid '${uid}'`);
    return task;
  }

  /** Several tasks, each of which must exist. */
  tasks(uids: Iterable<string>): Task[] {
    return [...uids].map((uid) => this.requireTask(uid));
  }

  /** Every task, whole, in no useful order. */
  allTasks(): Iterable<Task> {
    return this.readAll('task/');
  }

  uidNamed(name: string): string | undefined {
    return this.read(`name/${name}`);
  }

  uidsWithNamePrefix(prefix: string): Iterable<string> {
    return this.readAll(`name/${prefix}`);
  }

  /** Unfinished tasks come by priority and then age. Ended ones come latest first. */
  queue(state: TaskState): Iterable<TaskSummary> {
    return this.readAll(`queue/${state}/`);
  }

  /** The unfinished tasks that are claimed or handed off in a worktree, or whose claim there was displaced. */
  tasksIn(worktree: string): Task[] {
    return this.tasks(this.readAll<string>(`worktree/${worktree}/`));
  }

  entryAt(position: number): Entry | undefined {
    return this.read(`entry/${ordinal(position)}`);
  }

  entry(id: string): Entry | undefined {
    return this.entryVia(`envelope/${id}`);
  }

  *entriesWithIdPrefix(prefix: string): Iterable<Entry> {
    for (const position of this.readAll<number>(`envelope/${prefix}`)) yield this.entryAt(position) as Entry;
  }

  /** Every entry, oldest first. */
  entries(): Iterable<Entry> {
    return this.readAll('entry/');
  }

  *entriesNewestFirst(): Iterable<Entry> {
    for (let position = this.store.size; position > 0; position--) yield this.entryAt(position) as Entry;
  }

  /** The entries under one value of an index, oldest first. */
  entriesBy(index: EntryIndex, value: string): Entry[] {
    return [...this.entriesByPrefix(index, `${value}/`)];
  }

  /** Whether an index has any entry. */
  hasAny(index: EntryIndex): boolean {
    for (const _ of this.records.scan(`${index}/`)) return true;
    return false;
  }

  /** The values under which an index has any entry. */
  valuesOf(index: EntryIndex): Set<string> {
    return new Set(Array.from(this.records.scan(`${index}/`), ([key]) => key.split('/')[1] as string));
  }

  *entriesByPrefix(index: EntryIndex, prefix: string): Iterable<Entry> {
    for (const position of this.readAll<number>(`${index}/${prefix}`)) yield this.entryAt(position) as Entry;
  }

  /** All that was said about a task, with what was set aside. */
  history(uid: string): Entry[] {
    return this.entriesBy('history', uid);
  }

  /** A task's history without what was set aside. */
  effectiveHistory(uid: string): Entry[] {
    return this.history(uid).filter(({ setAside }) => !setAside);
  }

  /** The end of a task's history, and how many entries came before it. */
  recentHistory(uid: string, limit: number): { entries: Entry[]; earlier: number } {
    return this.recent('history', uid, limit);
  }

  recent(index: EntryIndex, value: string, limit: number): { entries: Entry[]; earlier: number } {
    const positions = [...this.readAll<number>(`${index}/${value}/`)];
    const earlier = Math.max(0, positions.length - limit);
    return { entries: positions.slice(earlier).map((position) => this.entryAt(position) as Entry), earlier };
  }

  /** The entries that a key and agent wrote under an operation id. Empty if there is none. */
  operation(author: Pick<Author, 'key' | 'agent'>, id: string): Entry[] {
    const first = this.entryVia(operationKey(author, id));
    return first ? this.operationOf(first) : [];
  }

  /** The entries that anyone wrote under an operation id, grouped by author. */
  operationsNamed(id: string): Entry[][] {
    const positions = [...this.readAll<number>(`operation/${encodeURIComponent(id)}/`)];
    return positions.map((position) => this.operationOf(this.entryAt(position) as Entry));
  }

  /** All the entries of the operation that `entry` is part of. */
  operationOf({ position, operation }: Entry): Entry[] {
    const first = position - operation.part + 1;
    return Array.from({ length: operation.parts }, (_, index) => this.entryAt(first + index) as Entry);
  }

  /** The commit that holds an entry. Undefined for an unpushed one that a fetch has displaced, until a sync commits it again. */
  commitOf(entry: Entry): string | undefined {
    return this.read(`commit/${ordinal(entry.sequence)}`);
  }

  /** A copy to change. This board stays as it is. */
  draft(): Draft {
    return new Draft(new Overlay(this.records));
  }

  read<Value>(key: string): Value | undefined {
    const text = this.records.get(key);
    return text === undefined ? undefined : decode(text);
  }

  *readAll<Value>(prefix: string): Iterable<Value> {
    for (const [, text] of this.records.scan(prefix)) yield decode(text);
  }

  /** Decodes only the rows whose stored text matches. */
  *readMatching<Value>(prefix: string, pattern: RegExp): Iterable<Value> {
    for (const [, text] of this.records.scan(prefix)) if (pattern.test(text)) yield decode(text);
  }

  private entryVia(key: string): Entry | undefined {
    const position = this.read<number>(key);
    return position === undefined ? undefined : this.entryAt(position);
  }
}

/**
 * `history`: by task, or 'store'. `report`, `redacted`: by digest. `head`: evidence by the commit that it observed.
 * `content`: evidence, handoffs and `done` by the content that they observed. `aside`: what was set aside, by its author's key.
 * `submitted`, `landed`: submissions and landings, by commit. `usage`: the records of agents' starts, latest first.
 */
export type EntryIndex =
  'history' | 'report' | 'redacted' | 'head' | 'content' | 'aside' | 'submitted' | 'landed' | 'usage';

export type TaskOutline = Omit<Task, 'children'>;

type SaveTask = (board: Draft, task: Task) => void;

/** A board that the rules may change. */
export class Draft extends Board {
  declare readonly records: Overlay;
  /** By parent, the children that its rows do not list yet. */
  private readonly newChildren = new Map<string, { uids: string[]; save: SaveTask }>();

  /**
   * A parent's rows list all of its children, so to rewrite them for each one would make a long plan quadratic. They are
   * rewritten once: before they are next read, or when the draft is absorbed.
   */
  addChild(parent: string, uid: string, save: SaveTask): void {
    if (!this.newChildren.get(parent)?.uids.push(uid)) this.newChildren.set(parent, { uids: [uid], save });
  }

  override task(uid: string): Task | undefined {
    this.saveChildrenOf(uid);
    return super.task(uid);
  }

  override readAll<Value>(prefix: string): Iterable<Value> {
    this.saveChildren();
    return super.readAll(prefix);
  }

  override readMatching<Value>(prefix: string, pattern: RegExp): Iterable<Value> {
    this.saveChildren();
    return super.readMatching(prefix, pattern);
  }

  override draft(): Draft {
    this.saveChildren();
    return super.draft();
  }

  write(key: string, value: unknown): void {
    this.records.set(key, JSON.stringify(value));
  }

  index(name: EntryIndex, value: string, position: number): void {
    this.write(`${name}/${value}/${ordinal(position)}`, position);
  }

  remove(key: string): void {
    this.records.set(key, DELETED);
  }

  /** Takes over the changes of a draft that was made from this one. */
  absorb(draft: Draft): void {
    draft.saveChildren();
    for (const [key, value] of draft.records.changes) this.records.set(key, value);
  }

  updateStore(change: (store: Store) => void): void {
    const { store } = this;
    change(store);
    this.write('store', store);
  }

  recordCommit(commit: string): void {
    this.write(`commit/${ordinal(this.store.sequence)}`, commit);
  }

  private saveChildren(): void {
    for (const parent of this.newChildren.keys()) this.saveChildrenOf(parent);
  }

  private saveChildrenOf(parent: string): void {
    const added = this.newChildren.get(parent);
    if (!added) return;
    this.newChildren.delete(parent);
    const task = this.requireTask(parent);
    added.save(this, { ...task, children: task.children.concat(added.uids) });
  }
}

export function ordinal(position: number): string {
  return String(position).padStart(9, '0');
}

export function operationKey({ key, agent }: Pick<Author, 'key' | 'agent'>, id: string): string {
  return `operation/${encodeURIComponent(id)}/${encodeURIComponent(agent)}/${key}`;
}

function decode<Value>(text: string): Value {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw unavailable('cache-damaged', 'the cache is damaged', { hint: "run 'git handoff doctor --fix'", cause });
  }
}
