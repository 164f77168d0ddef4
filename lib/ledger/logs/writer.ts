// Writes the readable log of one agent's session or one command, within a bound on memory and on disk. A log is only a help,
// so a failure to write its text never fails the work.
import { appendFileSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ignoring, savePrivateFile } from '../../files.js';
import { type Clone, type LogRecord, type LogSubject, partPath, RECORD_FILE, taskLogsFolder } from './layout.js';
import { Backlog, LONGEST_LINE, type PassageKind } from './passages.js';
import { pruneTaskLogs, trimRawOutput } from './prune.js';

/** What a reader of a program's output tells its log. */
export interface LogSink {
  /** A whole passage. */
  add(kind: PassageKind, text: string): void;
  /** The next piece of a stream of words, which may end in the middle of a line. */
  append(text: string, stream?: string): void;
}

const WRITE_AFTER_MS = 200;
const PART_BYTES = 256 * 1024;
const PARTS_KEPT = 4;

export class LogWriter implements LogSink {
  /** It names no path and quotes nothing, so it may go into the ledger. */
  readonly id: string;
  readonly folder: string;
  /** Replaces the values of secrets. */
  mask: (text: string) => string;
  /** The agent's worktree. Paths in it are shown from its root. */
  worktree: string | undefined;
  private readonly record: LogRecord;
  private readonly taskFolder: string;
  private readonly backlog = new Backlog();
  /** By stream, a line that has not ended. It waits, because it may end in the first half of a secret. */
  private readonly unfinished = new Map<string, string>();
  private timer: NodeJS.Timeout | undefined;
  private part = 1;
  private partBytes = 0;

  constructor(clone: Clone, subject: LogSubject, mask: (text: string) => string) {
    const startedAt = new Date().toISOString();
    const label = (subject.agent ?? subject.kind).replace(/\W/g, '-');
    this.taskFolder = taskLogsFolder(clone, subject.task);
    mkdirSync(this.taskFolder, { recursive: true, mode: 0o700 });
    this.folder = mkdtempSync(join(this.taskFolder, `${startedAt.replace(/[-:.]/g, '')}-${label}-`));
    this.id = basename(this.folder);
    this.mask = mask;
    this.record = { ...subject, startedAt, endedAt: null, ending: null, pid: process.pid };
    this.saveRecord();
  }

  add(kind: PassageKind, text: string): void {
    this.finishLines();
    if (text.trim() !== '') this.queue(kind, text.trimEnd());
  }

  append(text: string, stream = ''): void {
    const start = this.unfinished.get(stream) ?? '';
    const end = text.lastIndexOf('\n');
    if (end >= 0) this.queue('words', start + text.slice(0, end));
    const rest = end >= 0 ? text.slice(end + 1) : start.length < LONGEST_LINE ? start + text : start;
    this.unfinished.set(stream, rest);
  }

  /** `ending` says how it ended, and quotes nothing that the program printed. */
  close(ending: string): void {
    if (this.record.endedAt) return;
    this.finishLines();
    this.write();
    this.record.endedAt = new Date().toISOString();
    this.record.ending = ending;
    this.saveRecord();
    ignoring([], () => trimRawOutput(this.folder));
    ignoring([], () => pruneTaskLogs(this.taskFolder));
  }

  private finishLines(): void {
    for (const line of this.unfinished.values()) if (line !== '') this.queue('words', line);
    this.unfinished.clear();
  }

  private queue(kind: PassageKind, text: string): void {
    this.backlog.add({ kind, text });
    this.timer ??= setTimeout(() => this.write(), WRITE_AFTER_MS).unref();
  }

  private write(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const { mask, worktree } = this;
    const text = this.backlog.take((each) => (worktree ? mask(each).replaceAll(`${worktree}/`, '') : mask(each)));
    if (text === '') return;
    ignoring([], () => {
      if (this.partBytes >= PART_BYTES) {
        this.part++;
        this.partBytes = 0;
        rmSync(partPath(this.folder, this.part - PARTS_KEPT), { force: true });
      }
      appendFileSync(partPath(this.folder, this.part), text, { mode: 0o600 });
      this.partBytes += Buffer.byteLength(text);
    });
  }

  private saveRecord(): void {
    const path = join(this.folder, RECORD_FILE);
    ignoring([], () => savePrivateFile(path, JSON.stringify(this.record), { durable: false }));
  }
}
