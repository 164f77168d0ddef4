// Now and then a write starts git's own maintenance, and a checkpoint. Neither holds the write up.
import { spawn } from 'node:child_process';
import { invalid } from '../errors.js';
import { ignoring, readFileIfPresent, savePrivateFile } from '../files.js';
import { isEnabled, type Repository } from '../git/repository.js';
import { withoutMarks } from '../launcher/process-tree.js';
import type { Board } from '../model/board.js';
import { type Context, privatePath } from './context.js';

/** Holds the size that the ledger had at the last upkeep. */
export const UPKEEP_FILE = 'upkeep';
const EVERY = 100;
/** Each write leaves about a dozen loose objects, among them a tree of all its task's envelopes. git's own default is 6,700. */
const LOOSE_OBJECTS = 2000;

/** How many envelopes may follow the latest checkpoint. A fiftieth of a large ledger replays in a fiftieth of the time. */
export function checkpointInterval({ config }: Repository, size: number): number {
  const given = config.get('handoff.checkpointevery');
  if (given === undefined) return Math.max(1000, Math.floor(size / 50));
  if (/^[1-9]\d*$/.test(given)) return Number(given);
  throw invalid('invalid-config', `handoff.checkpointEvery is '${given}', which is not a number of envelopes`);
}

export function startUpkeepIfDue({ repository, program }: Context, board: Board, key: string): void {
  const { config, git, commonDir } = repository;
  const { size } = board.store;
  const path = privatePath(repository, UPKEEP_FILE);
  ignoring([], () => {
    if (Math.abs(size - (Number(readFileIfPresent(path)?.toString()) || 0)) < EVERY) return;
    savePrivateFile(path, String(size), { durable: false });
    const start = ([command = '', ...args]: string[]): void =>
      spawn(command, args, {
        cwd: commonDir,
        env: withoutMarks(git.env),
        stdio: 'ignore',
        detached: true,
        windowsHide: true,
      })
        .on('error', () => {})
        .unref();
    const threshold = `gc.auto=${config.get('gc.auto') ?? LOOSE_OBJECTS}`;
    if (isEnabled(repository, 'maintenance.auto', true))
      start(['git', '--git-dir=.', '-c', threshold, 'maintenance', 'run', '--auto', '--quiet']);
    if (program && size >= 1000 && board.key(key)?.admin) start([...program, 'prune', '--auto']);
  });
}
