// What the `run` of this clone is doing, as other processes can see it. The run keeps it in a private file.
import { readSavedJson, savePrivateFile } from '../files.js';
import type { RunStatus } from '../generated/types.js';
import type { Repository } from '../git/repository.js';
import { commandLineOf } from '../launcher/process-table.js';
import { isRunning } from '../launcher/process-tree.js';
import { privatePath } from '../ledger/context.js';

interface Saved {
  /** The run's command line, which tells it from a process that got the same id later. */
  command: string;
  /** The clone's git folder, since a copy of the clone has this file too. */
  clone: string;
  status: RunStatus;
}

export function runStatusPath(repository: Repository): string {
  return privatePath(repository, 'run', 'status');
}

/** Null unless a run is alive in this clone. The file that a killed run has left counts for nothing. */
export function readRunStatus(repository: Repository): RunStatus | null {
  const saved = readSavedJson<Partial<Saved>>(runStatusPath(repository));
  if (saved?.clone !== repository.commonDir || !saved.status) return null;
  const { pid } = saved.status;
  return pid > 0 && isRunning(pid) && commandLineOf(pid) === saved.command ? saved.status : null;
}

let ownCommand: string | undefined;

export function saveRunStatus(repository: Repository, status: RunStatus): void {
  ownCommand ??= commandLineOf(process.pid);
  const saved: Saved = { command: ownCommand, clone: repository.commonDir, status };
  savePrivateFile(runStatusPath(repository), JSON.stringify(saved), { durable: false });
}
