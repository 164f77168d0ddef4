import { setFlagsFromString } from 'node:v8';

const FLAGS = [
  { name: 'semi-space-growth-factor', small: 1, usual: 2 },
  { name: 'heap-growing-percent', small: 30, usual: 0 },
];

/**
 * V8 lets its heap grow by 100 MB when much text passes through, as when agents print a lot. A process that runs all night
 * collects more often instead.
 */
export function keepHeapSmall(): void {
  for (const { name, small } of FLAGS) setFlagsFromString(`--${name}=${small}`);
  // The program saves its bytecode on exit, and V8 accepts that only under the flags that it was saved with.
  process.prependListener('exit', () => {
    for (const { name, usual } of FLAGS) setFlagsFromString(`--${name}=${usual}`);
  });
}
