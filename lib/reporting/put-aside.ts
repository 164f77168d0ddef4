// The tasks that this clone's last run had to put aside. The cause lies in the machine, so it is kept in a private file.
import { ignoring, readSavedJson, savePrivateFile } from '../files.js';
import type { Need } from '../generated/types.js';
import type { Repository } from '../git/repository.js';
import { privatePath } from '../ledger/context.js';
import type { Board } from '../model/board.js';

interface Saved {
  need: Need;
  /** The task's ownership at that time. Once that has changed, someone has seen to the task. */
  ownership: string | undefined;
}

export function savePutAside(repository: Repository, board: Board, needs: Need[]): void {
  const saved = needs
    .filter(({ why }) => why === 'obstacle')
    .map((need): Saved => ({ need, ownership: ownershipOf(board, need) }));
  ignoring([], () => savePrivateFile(pathOf(repository), JSON.stringify(saved)));
}

export function readPutAside(repository: Repository, board: Board): Need[] {
  return (readSavedJson<Saved[]>(pathOf(repository)) ?? [])
    .filter(({ need, ownership }) => ownership === ownershipOf(board, need))
    .map(({ need }) => ({ ...need, detail: `in the last run, ${need.detail}` }));
}

function ownershipOf(board: Board, { id }: Need): string | undefined {
  return board.task(board.uidNamed(id) ?? '')?.ownership;
}

function pathOf(repository: Repository): string {
  return privatePath(repository, 'run', 'put-aside');
}
