// Keeps the logs within a bound on disk. The ignored files that a run has kept beside them may be somebody's work, and stay.
import { lstatSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { ignoring, removeTree, savePrivateFile } from '../../files.js';
import { DAY } from '../../limits.js';
import { type Clone, logIdsIn, logsFolder, namesIn } from './layout.js';
import { infoOf, readFrom } from './read.js';

const KEPT = {
  /** Of each stream that an agent's program printed, once it has ended. */
  rawBytes: 1024 * 1024,
  /** For each task. */
  agentLogs: 30,
  commandLogs: 20,
  /** For the whole clone. */
  bytes: 256 * 1024 * 1024,
  ageMs: 30 * DAY,
};
const RAW_FILES = ['stdout', 'stderr'];
/** A session's later turns have numbered folders in its log. */
const TURN_FOLDER = /^\d+$/;

export interface StoredLog {
  id: string;
  bytes: number;
  changedAt: number;
  isRunning: boolean;
}

export function trimRawOutput(folder: string): void {
  for (const path of filesOf(folder, (name) => RAW_FILES.includes(name)))
    if (sizeOf(path) > KEPT.rawBytes) savePrivateFile(path, readFrom(path, -KEPT.rawBytes), { durable: false });
}

export function pruneTaskLogs(taskFolder: string): void {
  const ids = logIdsIn(taskFolder);
  if (ids.length <= KEPT.commandLogs) return;
  const ended = ids.flatMap((id) => infoOf(taskFolder, id) ?? []).filter(({ isRunning }) => !isRunning);
  const agents = ended.filter(({ agent }) => agent !== null);
  const commands = ended.filter(({ agent }) => agent === null);
  for (const { id } of [...agents.slice(0, -KEPT.agentLogs), ...commands.slice(0, -KEPT.commandLogs)])
    removeTree(join(taskFolder, id));
}

/** Removes the clone's old logs, and then the oldest of the rest until they fit. */
export function pruneLogs(clone: Clone, now: number = Date.now()): void {
  const taskFolders = namesIn(logsFolder(clone)).map((name) => join(logsFolder(clone), name));
  const logs = taskFolders.flatMap((taskFolder) =>
    logIdsIn(taskFolder).map((id) => {
      const folder = join(taskFolder, id);
      const info = infoOf(taskFolder, id);
      const isRunning = info?.isRunning ?? false;
      const changedAt = ignoring([], () => lstatSync(folder).mtimeMs) ?? now;
      if (info && !isRunning && !info.endedAt) ignoring([], () => trimRawOutput(folder));
      const bytes = filesOf(folder, () => true).reduce((sum, path) => sum + sizeOf(path), 0);
      return { id, folder, bytes, changedAt, isRunning };
    }),
  );
  for (const { folder } of logsToRemove(logs, now)) ignoring([], () => removeTree(folder));
  for (const folder of taskFolders) if (isOld(folder, now)) ignoring([], () => rmdirSync(folder));
}

export function logsToRemove<Log extends StoredLog>(logs: Log[], now: number): Log[] {
  const newestFirst = logs.filter(({ isRunning }) => !isRunning).sort((one, other) => (one.id < other.id ? 1 : -1));
  let total = 0;
  return newestFirst.filter(({ bytes, changedAt }) => {
    total += bytes;
    return total > KEPT.bytes || now - changedAt > KEPT.ageMs;
  });
}

function isOld(folder: string, now: number): boolean {
  return now - (ignoring([], () => lstatSync(folder).mtimeMs) ?? now) > DAY;
}

/** It leaves out the folder that a confined agent can write, so that no link of the agent's is followed. */
function filesOf(folder: string, isWanted: (name: string) => boolean): string[] {
  return namesIn(folder).flatMap((name) => {
    const path = join(folder, name);
    if (TURN_FOLDER.test(name)) return filesOf(path, isWanted);
    return isWanted(name) ? [path] : [];
  });
}

function sizeOf(path: string): number {
  return ignoring([], () => lstatSync(path).size) ?? 0;
}
