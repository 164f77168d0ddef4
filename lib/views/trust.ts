import type { Board } from '../model/board.js';
import { shellLine } from '../model/command-line.js';

/** What an admin runs to let a key write. */
export function trustCommand(publicKey: string, name: string): string {
  return `git handoff trust add ${shellLine([publicKey])} --name ${shellLine([name])}`;
}

/** Every key ever trusted, in ssh-keygen's format, with its fingerprint as the principal. */
export function allowedSigners(board: Board): string {
  return board
    .keys()
    .map(({ fingerprint, publicKey }) => `${fingerprint} namespaces="git,git-handoff" ${publicKey}\n`)
    .join('');
}
