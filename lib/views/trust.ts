import type { Board } from '../model/board.js';
import { shellLine } from '../model/command-line.js';

/** What an admin runs to let a key write. */
export function trustCommand(publicKey: string, name: string): string {
  return `git handoff trust add ${shellLine([publicKey])} --name ${shellLine([name])}`;
}

/**
 * A name for a key that is yet to be trusted: the one it had before, or else `wanted` with the start of its fingerprint.
 * A person's machines would otherwise share a name, also where they join at the same time.
 */
export function keyName(board: Board, fingerprint: string, wanted: string): string {
  return (
    board.key(fingerprint)?.name ?? `${wanted.slice(0, 190)}-${fingerprint.replace(/^SHA256:|\W/g, '').slice(0, 6)}`
  );
}

/** Every key ever trusted, in ssh-keygen's format, with its fingerprint as the principal. */
export function allowedSigners(board: Board): string {
  return board
    .keys()
    .map(({ fingerprint, publicKey }) => `${fingerprint} namespaces="git,git-handoff" ${publicKey}\n`)
    .join('');
}
