// Where this clone keeps what its agents and checks have printed. Each has a folder in its task's, with a record of what it
// is and its readable text in numbered parts. Nothing here is shared unless `run --share-logs` asks for it.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ignoring } from '../../files.js';
import type { Repository } from '../../git/repository.js';
import { privatePath } from '../context.js';

export type LogKind = 'worker' | 'reviewer' | 'planner' | 'validator' | 'set-up' | 'check';

export interface LogSubject {
  /** The task's name. */
  task: string;
  kind: LogKind;
  /** Null for a command. */
  agent: string | null;
  /** The number of a worker's attempt. */
  attempt: number | null;
  /** The command line of a set-up or a check. */
  command: string | null;
}

export interface LogRecord extends LogSubject {
  startedAt: string;
  endedAt: string | null;
  /** How it ended, in our own words. */
  ending: string | null;
  /** The process that writes it. */
  pid: number;
}

export type Clone = Pick<Repository, 'commonDir'>;

export const RECORD_FILE = 'about.json';
/** A log's id starts with its time, so ids sort from the oldest to the newest. */
const LOG_ID = /^\d{8}T\d{6,9}Z-[\w-]+$/;
const PART_FILE = /^text\.(\d+)$/;

export function logsFolder(clone: Clone): string {
  return privatePath(clone, 'run', 'logs');
}

export function taskLogsFolder(clone: Clone, task: string): string {
  return join(logsFolder(clone), task.replace(/[./\\]/g, '-'));
}

export function isLogId(name: string): boolean {
  return LOG_ID.test(name);
}

export function logIdsIn(taskFolder: string): string[] {
  return namesIn(taskFolder).filter(isLogId).sort();
}

export function partPath(folder: string, part: number): string {
  return join(folder, `text.${part}`);
}

/** The numbers of the parts that are left, in order. */
export function partsIn(folder: string): number[] {
  const numbers = namesIn(folder).flatMap((name) => PART_FILE.exec(name)?.[1] ?? []);
  return numbers.map(Number).sort((one, other) => one - other);
}

export function namesIn(folder: string): string[] {
  return ignoring([], () => readdirSync(folder)) ?? [];
}
