// Descriptors for a program's input and output. Node gives a child sockets, on which opening /dev/stdin or /dev/stderr
// fails, as many scripts do. So these are real files and pipes, whose names are gone before the program starts.
import { execFileSync } from 'node:child_process';
import { constants, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export interface Pipe {
  reader: number;
  writer: number;
}

/** Only the program `mkfifo` can make a pipe, so one call of it serves this many commands. */
const PIPES_AT_ONCE = 8;
const sparePipes: Pipe[] = [];

/** The caller closes both ends. Windows has no such pipes. */
export function openPipe(): Pipe {
  if (sparePipes.length === 0) inPassingFolder(makePipes);
  return sparePipes.pop() as Pipe;
}

/** A descriptor that reads these bytes. The caller closes it. */
export function openInput(content: string | Uint8Array): number {
  return inPassingFolder((folder) => {
    const path = join(folder, 'input');
    writeFileSync(path, content);
    return openSync(path, 'r');
  });
}

function makePipes(folder: string): void {
  const paths = Array.from({ length: PIPES_AT_ONCE }, (_, index) => join(folder, String(index)));
  // With a pipe for its input, Codex's sandbox refuses the call.
  execFileSync('mkfifo', paths, { stdio: ['ignore', 'ignore', 'inherit'] });
  for (const path of paths) {
    const reader = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    sparePipes.push({ reader, writer: openSync(path, constants.O_WRONLY) });
  }
}

function inPassingFolder<Result>(use: (folder: string) => Result): Result {
  const folder = mkdtempSync(join(tmpdir(), 'git-handoff-'));
  try {
    return use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
