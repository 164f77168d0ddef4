// Worktrees whose files a confined program may write. Git outside the sandbox takes those files for data: it uses the real
// git folder whatever `.git` says, and starts no program that lies among them or that they name.
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { ifPresent, ignoring } from '../files.js';
import type { Environment } from './git.js';
import { hookSwitches } from './hooks.js';
import type { Repository } from './repository.js';

/** In the worktree's real git folder. That it exists marks the worktree as confined, for as long as the worktree lasts. */
const SANDBOX_FOLDER = 'handoff-sandbox';
const WORKTREE_OR_MODULE = /^(.*[\\/]worktrees[\\/][^\\/]+)([\\/]modules[\\/].*)?$/;
const PRIVATE_GIT_DIR = /^(.*?)[\\/]handoff-sandbox[\\/]open[\\/][^\\/]+[\\/]git([\\/]modules[\\/].*)?$/;

/** Settings under which git would start a program by a relative path, or go into a nested repository unasked. */
const CAUTIONS = [
  'core.fsmonitor=false',
  'submodule.recurse=false',
  'fetch.recurseSubmodules=false',
  'push.recurseSubmodules=no',
  'diff.ignoreSubmodules=dirty',
  'diff.submodule=short',
  'status.submoduleSummary=false',
];
/** The commands that git runs at the root of a worktree. */
const DRIVER = /^(filter\..*\.(clean|smudge|process)|merge\..*\.driver|diff\..*\.(textconv|command)|core\.sshcommand)$/;
/** These name one program, which no shell reads. */
const PROGRAM_SETTING = /^(core\.askpass|gpg\.(.*\.)?program)$/;
const PROGRAM_VARIABLES = ['GIT_ASKPASS', 'SSH_ASKPASS', 'GIT_SSH'];
const RELATIVE_PROGRAM = /^[\w.-]+\//;
const NAMES_RELATIVE_PATH = /(^|[\s'"=])[\w.-]+\//;
const GIT_LFS = /^\S*git[- ]lfs(\.exe)? /;

export function sandboxFolder(gitDir: string, ...names: string[]): string {
  return join(gitDir, SANDBOX_FOLDER, ...names);
}

export function markConfined(gitDir: string): void {
  mkdirSync(sandboxFolder(gitDir, 'open'), { recursive: true, mode: 0o700 });
}

/** The git folder of the confined worktree that has this git folder, as its own or as a submodule's. */
export function confinedOwnerOf(gitDir: string): string | undefined {
  const owner = WORKTREE_OR_MODULE.exec(gitDir)?.[1];
  return owner && existsSync(sandboxFolder(owner)) ? owner : undefined;
}

/** The private git folders of a worktree that are not closed yet. While there is one, a program may be writing its files. */
export function openSandboxes(gitDir: string): string[] {
  return ifPresent(() => readdirSync(sandboxFolder(gitDir, 'open'))) ?? [];
}

/** The real git folder that a private one stands in for. Inside the sandbox, which cannot read it, there is none. */
export function realGitDirOf(gitDir: string): string | undefined {
  const [, owner, module = ''] = PRIVATE_GIT_DIR.exec(gitDir) ?? [];
  return owner && ignoring([], () => readFileSync(join(owner, 'commondir'))) ? owner + module : undefined;
}

/** `repository` must be the confined worktree of `owner`, or lie inside it. */
export function asConfined(repository: Repository, owner: string): Repository {
  const drivers = [...repository.config]
    .filter(([key, command]) => DRIVER.test(key) && command !== '')
    .filter(([key, command]) => key !== 'core.sshcommand' || NAMES_RELATIVE_PATH.test(command))
    .map(([key, command]) => `${key}=${anchored(key, command, repository, owner)}`);
  const settings = [...CAUTIONS, ...hookSwitches(repository), ...drivers, ...loginSettings(repository, owner)];
  const args = settings.flatMap((each) => ['-c', each]);
  return { ...repository, confinedBy: owner, git: repository.git.with(args, loginVariables(repository, owner)) };
}

/** A program that asks for a password or signs is the person's copy too. */
function loginSettings(repository: Repository, owner: string): string[] {
  const programs = [...repository.config]
    .filter(([key, program]) => PROGRAM_SETTING.test(key) && RELATIVE_PROGRAM.test(program))
    .map(([key, program]) => `${key}=${resolve(personsFolder(dirname(dirname(owner))), program)}`);
  const helpers = repository.configEntries.filter(([key]) => /^credential\..*helper$/.test(key));
  if (!helpers.some(([, helper]) => /^!|\s/.test(helper))) return programs;
  // A helper's line may hold a password, so it is not repeated in our arguments. Git in the person's worktree is asked
  // instead, with this setting cut from those that it inherits.
  const relay = [
    `GIT_CONFIG_PARAMETERS=\${GIT_CONFIG_PARAMETERS%" 'credential.helper'='' "*}`,
    'case $1 in get) git credential fill;; store) git credential approve;; erase) git credential reject;; esac',
  ].join('; ');
  const helper = `!f() { ${anchored('credential.helper', relay, repository, owner)}; }; f`;
  return [...programs, 'credential.helper=', `credential.helper=${helper}`];
}

function loginVariables(repository: Repository, owner: string): Environment {
  const { env } = repository.git;
  const variables: Environment = {};
  for (const name of PROGRAM_VARIABLES) {
    const program = env[name] ?? '';
    if (RELATIVE_PROGRAM.test(program)) variables[name] = resolve(personsFolder(dirname(dirname(owner))), program);
  }
  const ssh = env.GIT_SSH_COMMAND ?? '';
  if (NAMES_RELATIVE_PATH.test(ssh)) variables.GIT_SSH_COMMAND = anchored('core.sshcommand', ssh, repository, owner);
  return variables;
}

/** The person's own worktree, or the repository's folder where it has none. */
export function personsFolder(commonDir: string): string {
  return basename(commonDir) === '.git' ? dirname(commonDir) : commonDir;
}

/** A driver runs in the person's own worktree, so a script that it names is the person's copy. */
function anchored(key: string, command: string, { git }: Repository, owner: string): string {
  const commonDir = dirname(dirname(owner));
  // git expands a percent sign in these commands, and in no others.
  const quote = (path: string): string =>
    `'${path.replaceAll("'", "'\\''").replaceAll('%', /\.(clean|smudge|driver)$/.test(key) ? '%%' : '%')}'`;
  const home = quote(personsFolder(commonDir));
  if (GIT_LFS.test(command)) {
    // Git LFS measures the file by its relative path, so it stays where it is, and only reads the person's .lfsconfig.
    const isOwner = `test "$(git rev-parse --absolute-git-dir)" -ef ${quote(owner)}`;
    return `${isOwner} && export GIT_DIR=${quote(commonDir)} GIT_WORK_TREE=${home} && unset GIT_INDEX_FILE; ${command}`;
  }
  const withFiles = key.startsWith('merge.') ? command.replace(/(["']?)%([OAB])\1/g, `${quote(git.cwd)}/%$2`) : command;
  return `cd ${home} || exit; unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; ${withFiles}`;
}
