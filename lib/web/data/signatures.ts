import type { Board } from '../../model/board.js';
import type { Signatures } from '../shapes.js';

export function signaturesOf(board: Board): Signatures {
  const keys = board.keys().sort((one, other) => Number(one.revoked) - Number(other.revoked));
  return {
    store: board.store.id,
    keys: keys.map(({ name, fingerprint, admin, revoked }) => ({
      name,
      fingerprint,
      role: revoked ? 'revoked' : admin ? 'admin' : 'writer',
    })),
  };
}
