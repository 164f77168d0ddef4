// Allows one `run` at a time in a clone. Each takes over the clone's idle claims and worktrees, so two would collide.
// `plan` has a lock of the same kind, for its checkout.
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { objectIn } from '../agents/runners/runner.js';
import { refused } from '../errors.js';
import { readFileIfPresent, savePrivateFile } from '../files.js';
import type { Environment } from '../git/git.js';
import type { Repository } from '../git/repository.js';
import { commandLineOf } from '../launcher/process-table.js';
import { isRunning, killProcessesWith } from '../launcher/process-tree.js';
import { privatePath } from '../ledger/context.js';
import { withLock } from '../ledger/lock.js';

interface Owner {
  pid: number;
  /** Its command line, which tells it from a process that got the same id after a reboot. */
  command: string;
  id: string;
  /** The clone's git folder. A copy of the clone has this file too, and must not take it for its own. */
  clone: string;
}

export interface RunLock {
  /** For every program that the run starts. By this, the next run finds what a killed one left, wherever it has gone. */
  env: Environment;
  /** How many processes of an earlier run this one ended. */
  ended: number;
  release(): void;
}

const MARK = 'GIT_HANDOFF_RUN';
const heldHere = new Set<string>();

export function lockRun(repository: Repository, command: 'run' | 'plan' = 'run'): Promise<RunLock> {
  const path = privatePath(repository, command, 'owner');
  const clone = repository.commonDir;
  return withLock(repository, 'local', async () => {
    const found = objectIn<Owner>(readFileIfPresent(path)?.toString() ?? '');
    const earlier = found?.clone === clone && found.pid > 0 ? found : undefined;
    if (earlier && isAlive(earlier)) {
      throw refused('already-running', `another '${command}' is at work in this clone, as process ${earlier.pid}`, {
        data: { pid: earlier.pid },
        hint: `${command === 'run' ? 'give one run all the agents' : 'wait for it'}, or start the other in a second clone`,
      });
    }
    const ended = earlier ? killProcessesWith(`${MARK}=${earlier.id}`) : 0;
    const owner: Owner = { pid: process.pid, command: commandLineOf(process.pid), id: randomUUID(), clone };
    savePrivateFile(path, JSON.stringify(owner));
    heldHere.add(owner.id);
    const release = (): void => {
      heldHere.delete(owner.id);
      rmSync(path, { force: true });
    };
    return { env: { [MARK]: owner.id }, ended, release };
  });
}

function isAlive({ pid, command, id }: Owner): boolean {
  return pid === process.pid ? heldHere.has(id) : isRunning(pid) && commandLineOf(pid) === command.trim();
}
