import { useEffect, useState } from 'preact/hooks';

/** How many lines are added to the page between two frames. */
const LINES_AT_ONCE = 600;

interface Waiter {
  lines: number;
  begin(): void;
}

const waiting = new Set<Waiter>();
let isScheduled = false;

function giveTurns(): void {
  let room = LINES_AT_ONCE;
  for (const waiter of waiting) {
    waiting.delete(waiter);
    waiter.begin();
    room -= waiter.lines;
    if (room <= 0) break;
  }
  isScheduled = waiting.size > 0;
  if (isScheduled) setTimeout(giveTurns, 16);
}

/** False until it is the turn of these lines to be rendered. A long diff thus fills in without stopping the page. */
export function useTurn(lines: number): boolean {
  const [hasTurn, setHasTurn] = useState(false);
  useEffect(() => {
    const waiter = { lines, begin: () => setHasTurn(true) };
    waiting.add(waiter);
    if (!isScheduled) setTimeout(giveTurns);
    isScheduled = true;
    return () => void waiting.delete(waiter);
  }, [lines]);
  return hasTurn;
}
