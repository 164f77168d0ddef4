import { setFlagsFromString } from 'node:v8';

/**
 * V8 lets its heap grow by over 50 MB when much text passes through, as when agents print a lot, and keeps that memory. A
 * process that runs all night collects more often instead.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=30');
}
