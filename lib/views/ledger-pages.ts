import type { Board } from '../model/board.js';
import type { Entry } from '../model/state.js';
import { allowedSigners } from './trust.js';

/** The files of the ledger's tree that a command changes, besides its envelopes. The program never reads them. */
export function ledgerPages(board: Board, entries: Entry[]): Map<string, string> {
  const addsKey = entries.some(({ type }) => type === 'init' || type === 'trust-add');
  return new Map(addsKey ? [['allowed_signers', allowedSigners(board)]] : []);
}
