// A process that is killed outright cannot stop its children. The watchdog is one shell, outside our process group, that
// waits on a pipe from us. The system closes that pipe however we end, and the watchdog then stops what still runs.
import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { KILL_AFTER_MS } from './process-tree.js';

const IS_LINUX = process.platform === 'linux';

/** Prints the processes that are in the session of one of `roots`, or below one that is. */
const DESCENDANTS = `
  { parent[$1] = $2; if (index(" " roots " ", " " $3 " ")) found[$1] = 1 }
  END {
    do { grew = 0; for (pid in parent) if (!(pid in found) && parent[pid] in found) found[pid] = grew = 1 } while (grew)
    for (pid in found) print pid
  }`;

/** Prints the processes that have `$mark` among their variables. */
const MARKED = IS_LINUX
  ? 'grep -lsF "$mark" /proc/[0-9]*/environ | cut -d / -f 3'
  : `ps -AEww -o pid= -o args= | grep -F "$mark" | awk '{ print $1 }'`;

// Each line of input is "ROOTS:MARKS", and replaces the one before. The members are listed before the first signal too, as a
// process whose parent has ended can no longer be traced.
const SCRIPT = `
  while IFS=: read -r new_roots new_marks; do roots=$new_roots marks=$new_marks; done
  [ -n "$marks" ] || exit
  members() {
    ps -A -o pid= -o ppid= -o ${IS_LINUX ? 'sid' : 'pgid'}= | awk -v roots="$roots" '${DESCENDANTS}'
    for mark in $marks; do ${MARKED}; done
  }
  groups=; for root in $roots; do groups="$groups -$root"; done
  earlier=$(members)
  kill -s TERM -- $groups
  sleep ${KILL_AFTER_MS / 1000}
  kill -s KILL -- $groups $earlier $(members)`;

/** The root process of each launch, by its mark. */
const watched = new Map<string, number | undefined>();
let shell: ChildProcess | undefined;

/** Call it before the program starts, so that it is never unwatched, and again once its id is known. */
export function watch(mark: string, root?: number): void {
  watched.set(mark, root);
  tellWatchdog();
}

/** Leaves whatever still runs alone. */
export function unwatch(mark: string): void {
  watched.delete(mark);
  tellWatchdog();
}

/** Windows has no watchdog. */
function tellWatchdog(): void {
  if (process.platform === 'win32') return;
  shell ??= startShell();
  const roots = [...watched.values()].filter((root) => root !== undefined);
  shell.stdin?.write(`${roots.join(' ')}:${[...watched.keys()].join(' ')}\n`);
}

function startShell(): ChildProcess {
  const child = spawn('/bin/sh', ['-c', SCRIPT], { cwd: '/', stdio: ['pipe', 'ignore', 'ignore'], detached: true });
  // A watchdog that could not start, or was killed, is no reason to fail a command. The next launch starts another.
  const forget = (): void => {
    if (shell === child) shell = undefined;
  };
  child.on('error', forget).on('exit', forget).unref();
  (child.stdin as Socket | null)?.on('error', forget).unref();
  return child;
}
