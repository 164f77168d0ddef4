import { randomUUID } from 'node:crypto';
import { readRef, swapRefs } from '../../git/refs.js';
import type { Board } from '../../model/board.js';
import { LOCAL_REFS } from '../../model/layout.js';
import type { Context } from '../context.js';
import { readLedger } from '../read.js';
import { fetchCode } from './fetch.js';
import type { Home } from './home.js';

/**
 * The board as the home remote has it now, or undefined if it has no ledger. This clone's own view stays as it was, so a
 * write that then stays local is still decided on what its author could see.
 */
export async function peekAtHome(context: Context, home: Home): Promise<Board | undefined> {
  const { git } = context.repository;
  const ref = `${LOCAL_REFS}peek/${randomUUID()}`;
  const tip = (await fetchCode(context, home, [`+${home.remoteRef('ledger')}:${ref}`])) && (await readRef(git, ref));
  if (!tip) return undefined;
  await swapRefs(git, { ref, from: tip, to: null });
  return (await readLedger(context, tip, { writeNothing: true })).board;
}
