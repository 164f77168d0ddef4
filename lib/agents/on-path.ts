import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { ignoring } from '../files.js';
import type { Environment } from '../git/git.js';

/** Whether a program of this name, or at this path, could be started. It is not run. */
export function isInstalled(program: string, cwd: string, env: Environment): boolean {
  const folders = /[\\/]/.test(program) ? ['.'] : (env.PATH ?? env.Path ?? '').split(delimiter);
  const endings = ['', ...(process.platform === 'win32' ? (env.PATHEXT ?? '.EXE;.CMD').split(';') : [])];
  const isProgram = (path: string): boolean => {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  };
  return folders.some((folder) =>
    endings.some((ending) => ignoring([], () => isProgram(resolve(cwd, folder, program + ending)))),
  );
}
