// Where our checkouts lie: beside the project, so that it behaves there as in a plain clone. Inside it, a check could pass
// on the person's own `node_modules`. Below a hidden folder, such as `.git` or `~/.cache`, test runners skip files and
// web servers refuse to serve them.
import { accessSync, constants, existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { ignoring } from '../files.js';
import type { Repository } from '../git/repository.js';
import { sha256 } from '../signing/canonical.js';

type Project = Pick<Repository, 'commonDir' | 'config' | 'git'>;

const SUBMODULE = /^(.*?)[\\/]\.git[\\/](?:worktrees[\\/][^\\/]+[\\/])?modules[\\/](.*)$/;

/** The folder of the worktrees in which agents work. */
export function worktreesFolder(repository: Project): string {
  const configured = repository.config.get('handoff.worktrees');
  return configured ? resolve(projectFolder(repository), configured) : defaultFolder(repository);
}

/** A checkout for checks bears the project's own name, since tools derive the names of packages and containers from it. */
export function checkCheckoutPath(repository: Project, slot: number | string): string {
  const { config, commonDir } = repository;
  const configured = config.get('handoff.scratch');
  const parent = configured
    ? resolve(dirname(commonDir), configured, cloneName(repository))
    : defaultFolder(repository);
  // No task's worktree has a dot in its name.
  return join(parent, `checks.${slot}`, basename(projectFolder(repository)));
}

function defaultFolder(repository: Project): string {
  const [, outer, inner] = SUBMODULE.exec(repository.commonDir) ?? [];
  const project = outer && inner ? `${outer}-${basename(inner)}` : projectFolder(repository);
  const beside = `${project}.worktrees`;
  if (isWritable(existsSync(beside) ? beside : dirname(beside))) return beside;
  return join(repository.git.env.HOME || homedir(), `${basename(project)}-${cloneName(repository)}.worktrees`);
}

/** `app`, for a git folder at `app/.git`, `app/.bare` or `app.git`. */
function projectFolder({ commonDir }: Project): string {
  return commonDir.replace(/[\\/]?\.git$|[\\/]\.bare$/, '');
}

function cloneName({ commonDir }: Project): string {
  return sha256(commonDir).slice(0, 16);
}

function isWritable(folder: string): boolean {
  return ignoring([], () => accessSync(folder, constants.W_OK) ?? true) ?? false;
}
