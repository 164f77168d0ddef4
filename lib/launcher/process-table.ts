// What the system says about its processes. Linux has it in /proc, which costs no process; elsewhere `ps` is asked.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { ignoring } from '../files.js';

export interface ProcessRow {
  pid: number;
  parent: number;
  /** The process that leads its session or, where `ps` shows no sessions, its group. */
  leader: number;
  /** When it started, in the system's clock ticks. Zero where that is not known. */
  startedAt: number;
  /** The variables that it started with, as one text. Undefined if they may not be read. */
  environment(): string | undefined;
  /** Its working folder. Undefined where that is not known. */
  folder(): string | undefined;
}

const HAS_PROC = process.platform === 'linux';

/** The live processes. Empty on Windows, and where the system refuses to list them. */
export function listProcesses(): ProcessRow[] {
  if (process.platform === 'win32') return [];
  if (!HAS_PROC) return listWithPs();
  const names = ignoring([], () => readdirSync('/proc')) ?? [];
  return names.filter((name) => /^\d+$/.test(name)).flatMap((name) => rowInProc(Number(name)) ?? []);
}

/** When a process started, as `ProcessRow.startedAt` gives it. It is known until the process has been waited for. */
export function startTimeOf(pid: number): number {
  return HAS_PROC ? Number(statusFields(pid)?.[START_TIME] ?? 0) : 0;
}

/** A process's program and arguments. Empty where they cannot be read. */
export function commandLineOf(pid: number): string {
  if (!HAS_PROC) return ps('-ww', '-o', 'args=', '-p', String(pid)).trim();
  return (readProc(pid, 'cmdline') ?? '').replaceAll('\0', ' ').trim();
}

// Places in /proc/PID/stat, counted from the field after the program's name.
const STATE = 0;
const PARENT = 1;
const SESSION = 3;
const START_TIME = 19;

function rowInProc(pid: number): ProcessRow | undefined {
  const fields = statusFields(pid);
  if (!fields || fields[STATE] === 'Z') return undefined;
  return {
    pid,
    parent: Number(fields[PARENT]),
    leader: Number(fields[SESSION]),
    startedAt: Number(fields[START_TIME]),
    environment: () => readProc(pid, 'environ'),
    folder: () => ignoring([], () => readlinkSync(`/proc/${pid}/cwd`)),
  };
}

function statusFields(pid: number): string[] | undefined {
  const status = readProc(pid, 'stat');
  return status?.slice(status.lastIndexOf(')') + 2).split(' ');
}

function readProc(pid: number, name: string): string | undefined {
  return ignoring([], () => readFileSync(`/proc/${pid}/${name}`, 'utf8'));
}

function listWithPs(): ProcessRow[] {
  const showVariables = process.platform === 'darwin' ? '-E' : '-e';
  const columns = ['pid=', 'ppid=', 'pgid=', 'state=', 'args='].flatMap((column) => ['-o', column]);
  const lines = ps('-A', '-ww', showVariables, ...columns).matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* (.*)$/gm);
  return [...lines].map(([, pid, parent, leader, rest]) => ({
    pid: Number(pid),
    parent: Number(parent),
    leader: Number(leader),
    startedAt: 0,
    environment: () => rest,
    folder: () => undefined,
  }));
}

function ps(...args: string[]): string {
  // Codex's sandbox refuses a synchronous child whose standard input is a pipe.
  const listing = spawnSync('ps', args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'], maxBuffer: 1 << 28 });
  return listing.stdout ?? '';
}
