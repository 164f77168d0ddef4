// One timer for all the work that is repeated at one interval. Waking up is most of what a waiting process costs, so sixteen
// agents should not wake it sixteen times.

interface Ticker {
  timer: NodeJS.Timeout;
  listeners: Set<() => void>;
}

const tickers = new Map<number, Ticker>();

/** Calls `listener` every `ms`, for the first time within that long, until the function returned is called. */
export function every(ms: number, listener: () => void): () => void {
  const ticker = tickers.get(ms) ?? startTicker(ms);
  ticker.listeners.add(listener);
  return () => {
    if (!ticker.listeners.delete(listener) || ticker.listeners.size > 0) return;
    clearInterval(ticker.timer);
    tickers.delete(ms);
  };
}

function startTicker(ms: number): Ticker {
  const listeners = new Set<() => void>();
  const timer = setInterval(() => {
    for (const listener of listeners) listener();
  }, ms);
  const ticker = { timer, listeners };
  tickers.set(ms, ticker);
  return ticker;
}
