import { spawnSync } from 'node:child_process';
import { expect } from 'vitest';

/** Waits for something that another process is bound to do. The limit only catches a hang. */
export function eventually(read) {
  return expect.poll(read, { timeout: 120_000, interval: 50 });
}

/** A process that nobody has reaped yet is as dead as one that is gone. */
export function isAlive(pid) {
  return /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid).trim()], { encoding: 'utf8' }).stdout.trim());
}

/** For a test of a program that a machine may lack. CI installs them all. */
export function isInstalled(program) {
  return spawnSync(program, ['--version']).error === undefined;
}
