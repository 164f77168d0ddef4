import { accessSync, constants, statSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { ignoring } from '../files.js';
import type { Environment } from '../git/git.js';
import { realPath } from '../git/paths.js';

/** Whether `path` is `folder` or lies below it. Neither is looked up on disk. */
export function isWithin(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** An absolute path with its links followed, as far as it exists. */
export function followLinks(path: string): string {
  const real = ignoring([], () => realPath(path));
  if (real !== undefined || dirname(path) === path) return real ?? path;
  return join(followLinks(dirname(path)), basename(path));
}

/** Windows spells the variable in several ways. */
export function searchPathName(env: Environment): string {
  return (process.platform === 'win32' && Object.keys(env).find((name) => name.toUpperCase() === 'PATH')) || 'PATH';
}

export function searchPath(env: Environment): string[] {
  return (env[searchPathName(env)] ?? '').split(delimiter);
}

/** The file that a program of this name, or at this path, would be started from. */
export function findProgram(program: string, cwd: string, env: Environment): string | undefined {
  const folders = /[\\/]/.test(program) ? ['.'] : searchPath(env);
  const endings = process.platform === 'win32' ? [...(env.PATHEXT ?? '.EXE;.CMD').split(';'), ''] : [''];
  const isProgram = (path: string): boolean => {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  };
  return folders
    .flatMap((folder) => endings.map((ending) => resolve(cwd, folder, program + ending)))
    .find((path) => ignoring([], () => isProgram(path)));
}
