import type { ScanStatement } from '../generated/types.js';

/** What `scan` exits with, which is also the exit status of its evidence. */
export function scanExitStatus(scan: Pick<ScanStatement['body'], 'coverage' | 'conclusion'>): 0 | 1 | 3 | 7 {
  if (scan.coverage === 'complete') return scan.conclusion === 'overlap' ? 1 : 0;
  return scan.coverage === 'partial' ? 3 : 7;
}
