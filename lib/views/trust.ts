import type { Board } from '../model/board.js';
import { shellLine } from '../model/command-line.js';

/** What an admin runs to let a key write. */
export function trustCommand(publicKey: string, name: string): string {
  return `git handoff trust add ${shellLine([publicKey])} --name ${shellLine([name])}`;
}

/**
 * A name for a key that is yet to be trusted: the one it had before, or else `wanted`. A person's second machine would
 * share that with their first, and `trust revoke NAME` could then not tell them apart, so it gets a number.
 */
export function keyName(board: Board, fingerprint: string, wanted: string): string {
  const known = board.key(fingerprint);
  if (known) return known.name;
  const taken = new Set(board.keys().map(({ name }) => name));
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = `${wanted}-${number}`;
  return name;
}

/** Every key ever trusted, in ssh-keygen's format, with its fingerprint as the principal. */
export function allowedSigners(board: Board): string {
  return board
    .keys()
    .map(({ fingerprint, publicKey }) => `${fingerprint} namespaces="git,git-handoff" ${publicKey}\n`)
    .join('');
}
