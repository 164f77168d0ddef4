// Reads this clone's logs. Each function reads a bounded amount, and starts no process.
import { closeSync, fstatSync, openSync, readFileSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { ignoring } from '../../files.js';
import { isRunning } from '../../launcher/process-tree.js';
import { printable } from '../../views/text.js';
import {
  type Clone,
  isLogId,
  type LogRecord,
  logIdsIn,
  partPath,
  partsIn,
  RECORD_FILE,
  taskLogsFolder,
} from './layout.js';

export interface LogInfo extends Omit<LogRecord, 'pid'> {
  id: string;
  /** False too if the process that wrote it was killed, which leaves no `endedAt`. */
  isRunning: boolean;
}

/** How far a reader has come in a log. */
export interface LogPosition {
  part: number;
  offset: number;
}

export const LOG_START: LogPosition = { part: 0, offset: 0 };
const DEFAULT_LINES = 200;
const LATEST_BYTES = 16 * 1024;

/** From the oldest to the newest. */
export function listLogs(clone: Clone, task: string): LogInfo[] {
  const folder = taskLogsFolder(clone, task);
  // Two names that differ only in a dot or a dash share a folder.
  return logIdsIn(folder).flatMap((id) => [infoOf(folder, id) ?? []].flat().filter((log) => log.task === task));
}

export function infoOf(taskFolder: string, id: string): LogInfo | undefined {
  try {
    const { pid, ...record }: LogRecord = JSON.parse(readFileSync(join(taskFolder, id, RECORD_FILE), 'utf8'));
    return { ...record, id, isRunning: record.endedAt === null && pid > 0 && isRunning(pid) };
  } catch {
    return undefined;
  }
}

/** The last lines of a log. It is empty for one that has been pruned. */
export function readLog(clone: Clone, task: string, id: string, { lines = DEFAULT_LINES } = {}): string {
  return lastLinesOf(readLogFrom(clone, task, id, LOG_START).text, lines);
}

/** The whole lines that a log has gained, each with its newline. */
export function readLogFrom(
  clone: Clone,
  task: string,
  id: string,
  from: LogPosition,
): { text: string; position: LogPosition } {
  const folder = join(taskLogsFolder(clone, task), id);
  let position = from;
  let text = '';
  for (const part of isLogId(id) ? partsIn(folder).filter((each) => each >= from.part) : []) {
    if (part > position.part + 1) text += '…\n';
    const offset = part === from.part ? from.offset : 0;
    const bytes = readFrom(partPath(folder, part), offset);
    const whole = bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
    text += whole.toString();
    position = { part, offset: offset + whole.length };
  }
  return { text: printable(text), position };
}

/** The last line of the task's agent or command that is running in this clone. */
export function latestWords(clone: Clone, task: string): { log: LogInfo; line: string } | null {
  const log = listLogs(clone, task).findLast((each) => each.isRunning);
  if (!log) return null;
  const folder = join(taskLogsFolder(clone, task), log.id);
  const end = readFrom(partPath(folder, partsIn(folder).at(-1) ?? 1), -LATEST_BYTES).toString();
  // A tool's result, and the further lines of its call, are indented.
  const lines = end.split('\n').filter((line) => line.trim() !== '');
  const line = (log.agent && lines.findLast((each) => !each.startsWith('  '))) || lines.at(-1);
  return { log, line: printable(line ?? '') };
}

/** A cut is marked. */
export function lastLinesOf(text: string, count: number): string {
  const lines = text.trimEnd().split('\n');
  return (lines.length > count ? ['…', ...lines.slice(lines.length - count)] : lines).join('\n');
}

/** A negative offset counts from the end. A file that cannot be read is empty. */
export function readFrom(path: string, offset: number): Buffer {
  const fd = ignoring([], () => openSync(path, 'r'));
  if (fd === undefined) return Buffer.alloc(0);
  try {
    const { size } = fstatSync(fd);
    const start = offset < 0 ? Math.max(0, size + offset) : Math.min(offset, size);
    const bytes = Buffer.allocUnsafe(size - start);
    return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, start));
  } finally {
    closeSync(fd);
  }
}
