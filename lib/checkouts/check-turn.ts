// Keeps one user's checks from meeting over a port or a database. Those of one project take turns, in whichever clone.
// Those of different projects run side by side, but a failure is confirmed with no other check running.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ignoring } from '../files.js';
import type { Repository } from '../git/repository.js';
import { Presence } from '../launcher/presence.js';
import { homeOf } from '../ledger/sync/home.js';
import { MINUTE } from '../limits.js';
import { sha256 } from '../signing/canonical.js';

/** Set for a check's commands. One that runs this program itself must not wait for its own turn to end. */
export const IN_CHECK = 'GIT_HANDOFF_CHECK';

const ALONE = 'alone';
const POLL_MS = 200;
/** A process that was suspended, or killed in another container, must not hold up every check on the machine. */
const SILENT_MS = 2 * MINUTE;

export interface TurnRequest {
  /** Wait for the checks of other projects too, and make them wait. */
  alone?: boolean;
  /** Called at each look while another check is in the way. It may throw, to give up. */
  whileWaiting(): void;
}

export async function inCheckTurn<Result>(
  repository: Repository,
  request: TurnRequest,
  work: () => Promise<Result>,
): Promise<Result> {
  const turn = repository.git.env[IN_CHECK] ? undefined : await awaitTurn(repository, request);
  const heartbeat = setInterval(() => turn?.touch(), SILENT_MS / 8);
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
    turn?.leave();
  }
}

/** Undefined where the user's cache folder cannot be written. Checks within one clone still take turns then. */
async function awaitTurn(repository: Repository, { alone, whileWaiting }: TurnRequest): Promise<Presence | undefined> {
  const { env } = repository.git;
  const folder = join(env.XDG_CACHE_HOME || join(env.HOME || homedir(), '.cache'), 'git-handoff', 'checks');
  const project = projectId(repository);
  const pause = async (): Promise<void> => {
    whileWaiting();
    await sleep(POLL_MS * (0.5 + Math.random()));
  };
  for (;;) {
    const presence = ignoring([], () => new Presence(folder, alone ? ALONE : project));
    if (!presence) return undefined;
    const mustYield = (): boolean =>
      presence.others(SILENT_MS).some((label) => label === ALONE || (!alone && label === project));
    try {
      // It stays present while it waits to be alone, so that no new check starts meanwhile.
      while (alone && !mustYield() && presence.others(SILENT_MS).length > 0) {
        presence.touch();
        await pause();
      }
      if (!mustYield()) return presence;
    } catch (error) {
      presence.leave();
      throw error;
    }
    presence.leave();
    await pause();
  }
}

function projectId(repository: Repository): string {
  const home = homeOf(repository);
  return sha256((home && repository.remotes.get(home.remote)?.url) || repository.commonDir).slice(0, 16);
}
