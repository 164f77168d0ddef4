// A process that is killed outright cannot stop its children. A watchdog is a shell, outside our process group, that
// waits on a pipe from us. The system closes that pipe however we end, and the watchdog then stops the child.
import { type ChildProcess, spawn } from 'node:child_process';
import { KILL_AFTER_MS, PROCESS_COLUMNS } from './process-tree.js';

export interface Watchdog {
  /** The child must have been spawned `detached`. */
  watch(child: ChildProcess): void;
  /** Ends the watchdog, and leaves the child alone. */
  dismiss(): void;
}

/** `descendantsOf`, in awk. */
const DESCENDANTS = `
  { parent[$1] = $2; if ($3 == root) found[$1] = 1 }
  END {
    do { grew = 0; for (pid in parent) if (!(pid in found) && parent[pid] in found) found[pid] = grew = 1 } while (grew)
    for (pid in found) print pid
  }`;

// The first line of input is the child's id, and a second line dismisses the watchdog. The descendants are listed before
// the first signal too, as a process whose parent has ended can no longer be traced.
const SCRIPT = `
  read -r root && [ -n "$root" ] || exit
  read -r _ && exit
  descendants() { ps -A ${PROCESS_COLUMNS.join(' ')} | awk -v root="$root" '${DESCENDANTS}'; }
  earlier=$(descendants)
  kill -s TERM -- "-$root"
  sleep ${KILL_AFTER_MS / 1000}
  kill -s KILL -- "-$root" $earlier $(descendants)`;

/** Start it before the child, so that the child is not left unwatched while a shell starts. Windows has none. */
export function startWatchdog(): Watchdog {
  if (process.platform === 'win32') return { watch: (): void => {}, dismiss: (): void => {} };
  const shell = spawn('/bin/sh', ['-c', SCRIPT], { cwd: '/', stdio: ['pipe', 'ignore', 'ignore'], detached: true });
  // A watchdog that could not start, or was killed, is no reason to fail the run.
  shell.on('error', () => {}).stdin?.on('error', () => {});
  return {
    watch: ({ pid }): void => void shell.stdin?.write(`${pid ?? ''}\n`),
    dismiss: (): void => void shell.stdin?.end('\n'),
  };
}
