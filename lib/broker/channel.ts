// The broker's side of the channel. A sandbox may put anything in requests/, so the broker makes no file there, follows no
// link, opens only regular files, and bounds how much it reads and how often it looks.
import {
  closeSync,
  constants,
  type FSWatcher,
  fstatSync,
  lstatSync,
  mkdirSync,
  opendirSync,
  openSync,
  readSync,
  rmSync,
  type Stats,
  unlinkSync,
  utimesSync,
  watch,
  writeFileSync,
} from 'node:fs';
import { invalid } from '../errors.js';
import { ignoring } from '../files.js';
import { assertBytesWithin } from '../limits.js';
import { every } from '../ticker.js';
import {
  BEAT_MS,
  type Frame,
  REQUEST_PARTS,
  type RequestPart,
  repliesIn,
  replyPath,
  requestId,
  requestPath,
  requestsIn,
} from './protocol.js';

/** One request and its reply. */
export interface Exchange {
  /** `name` is for errors. */
  read(part: RequestPart, name: string, limit: number): Buffer;
  send(frame: Frame): void;
  /** Aborted when the caller asks for a stop or goes away, or the channel closes. */
  signal: AbortSignal;
}

interface Tracked {
  stop: AbortController;
  /** When the client last touched its request. */
  touchedAt: number | undefined;
  missedBeats: number;
}

/** Further requests wait their turn. */
const MOST_AT_ONCE = 8;
const MOST_NAMES = 1024;
/** A client that was killed leaves its request behind, and stops touching it. */
const PATIENCE_BEATS = 15;
/** After a look, the broker rests this many times as long as the look took, so a flood gets a small share of its time. */
const REST_FACTOR = 10;

export class Channel {
  private readonly folder: string;
  private readonly answer: (exchange: Exchange) => Promise<void>;
  private readonly patience: number;
  private readonly requests: Stats;
  private readonly tracked = new Map<string, Tracked>();
  private readonly running = new Set<Promise<void>>();
  private readonly watcher: FSWatcher | undefined;
  private readonly stopBeating: () => void;
  private nextLook: NodeJS.Timeout | undefined;
  private restsUntil = 0;
  private isClosed = false;

  /** Makes `folder` afresh, and has `answer` reply to each request that comes. */
  constructor(folder: string, answer: (exchange: Exchange) => Promise<void>, patience: number = PATIENCE_BEATS) {
    this.folder = folder;
    this.answer = answer;
    this.patience = patience;
    rmSync(folder, { recursive: true, force: true });
    for (const each of [requestsIn(folder), repliesIn(folder)]) mkdirSync(each, { recursive: true, mode: 0o700 });
    this.requests = lstatSync(requestsIn(folder));
    // Where a container's writes raise no event, or the system has no watches left, each beat still looks.
    this.watcher = ignoring([], () => watch(requestsIn(folder), () => this.lookSoon()).on('error', () => {}));
    this.stopBeating = every(BEAT_MS, () => ignoring([], () => this.beat()));
  }

  /** Stops the commands that are running, and waits until every request that was begun has its reply. */
  async close(): Promise<void> {
    this.isClosed = true;
    this.watcher?.close();
    this.stopBeating();
    clearTimeout(this.nextLook);
    for (const { stop } of this.tracked.values()) stop.abort();
    await Promise.all(this.running);
    // What the sandbox has made impossible to delete goes with the private folder, and must not fail the run.
    for (const each of [repliesIn(this.folder), this.folder])
      ignoring([], () => rmSync(each, { recursive: true, force: true }));
  }

  private lookSoon(): void {
    if (this.isClosed) return;
    this.nextLook ??= setTimeout(
      () => {
        this.nextLook = undefined;
        const startedAt = performance.now();
        ignoring([], () => this.look());
        const now = performance.now();
        this.restsUntil = now + Math.min(REST_FACTOR * (now - startedAt), BEAT_MS);
      },
      Math.max(0, this.restsUntil - performance.now()),
    );
  }

  /** Returns whether any request is there. */
  private look(): boolean {
    const names = this.names();
    const ids = names.flatMap((name) => requestId(name) ?? []);
    const present = new Set(ids);
    for (const [id, { stop }] of this.tracked) {
      // A crowded folder is listed only in part, so a request that is missing from the list is looked for.
      if (!present.has(id) && !this.statOf(id)) this.forget(id);
      else if (!stop.signal.aborted && names.includes(`${id}.stop`)) stop.abort();
    }
    for (const id of ids) {
      if (this.running.size >= MOST_AT_ONCE || this.tracked.size >= MOST_NAMES) break;
      if (!this.tracked.has(id)) this.begin(id);
    }
    return ids.length > 0 || this.tracked.size > 0;
  }

  private beat(): void {
    for (const [id, tracked] of this.tracked) {
      const touchedAt = this.statOf(id)?.mtimeMs;
      tracked.missedBeats = touchedAt === tracked.touchedAt ? tracked.missedBeats + 1 : 0;
      tracked.touchedAt = touchedAt;
      if (tracked.missedBeats >= this.patience) this.drop(id, tracked);
    }
    const now = new Date();
    if (this.look()) utimesSync(repliesIn(this.folder), now, now);
  }

  private names(): string[] {
    if (!this.isIntact()) return [];
    const names: string[] = [];
    const folder = opendirSync(requestsIn(this.folder));
    try {
      for (let entry = folder.readSync(); entry && names.length < MOST_NAMES; entry = folder.readSync())
        names.push(entry.name);
    } finally {
      folder.closeSync();
    }
    return names;
  }

  /** Some sandboxes let the folder that they may write to be replaced, as by a link to another. */
  private isIntact(): boolean {
    const found = ignoring([], () => lstatSync(requestsIn(this.folder)));
    return found?.isDirectory() === true && found.ino === this.requests.ino && found.dev === this.requests.dev;
  }

  private statOf(id: string): Stats | undefined {
    return this.isIntact() ? ignoring([], () => lstatSync(requestPath(this.folder, id, 'json'))) : undefined;
  }

  private begin(id: string): void {
    const stop = new AbortController();
    const reply = openSync(replyPath(this.folder, id), 'wx', 0o600);
    this.tracked.set(id, { stop, touchedAt: undefined, missedBeats: 0 });
    let isOpen = true;
    const exchange: Exchange = {
      read: (part, name, limit) => readRegularFile(requestPath(this.folder, id, part), name, limit),
      send: (frame) => {
        if (isOpen) writeFileSync(reply, `${JSON.stringify(frame)}\n`);
      },
      signal: stop.signal,
    };
    const running: Promise<void> = Promise.resolve(exchange)
      .then(this.answer)
      // A reply that cannot be written, as on a full disk, is dropped, so that its client does not wait for ever.
      .catch(() => this.drop(id, { stop }))
      .finally(() => {
        isOpen = false;
        ignoring([], () => closeSync(reply));
        this.running.delete(running);
        this.lookSoon();
      });
    this.running.add(running);
  }

  /** The next look forgets it. One that cannot be deleted stays known, so that it is never answered twice. */
  private drop(id: string, { stop }: Pick<Tracked, 'stop'>): void {
    stop.abort();
    if (!this.isIntact()) return;
    for (const part of REQUEST_PARTS) ignoring([], () => unlinkSync(requestPath(this.folder, id, part)));
  }

  private forget(id: string): void {
    this.tracked.get(id)?.stop.abort();
    this.tracked.delete(id);
    ignoring([], () => unlinkSync(replyPath(this.folder, id)));
  }
}

function readRegularFile(path: string, name: string, limit: number): Buffer {
  const isPlain = (found: Stats | undefined): boolean => found?.isFile() === true && found.nlink === 1;
  const notPlain = (): Error => invalid('malformed-request', `${name} is not a regular file with a single name`);
  if (!isPlain(ignoring([], () => lstatSync(path)))) throw notPlain();
  // The file may be swapped after that look, so it is opened in a way that neither follows a link nor waits for a FIFO.
  const descriptor = ignoring([], () =>
    openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK),
  );
  if (descriptor === undefined) throw notPlain();
  try {
    const opened = fstatSync(descriptor);
    if (!isPlain(opened)) throw notPlain();
    assertBytesWithin(name, opened.size, limit);
    const bytes = Buffer.alloc(opened.size);
    let length = 0;
    for (let count = -1; count !== 0 && length < bytes.length; length += count)
      count = readSync(descriptor, bytes, length, bytes.length - length, length);
    return bytes.subarray(0, length);
  } finally {
    closeSync(descriptor);
  }
}
