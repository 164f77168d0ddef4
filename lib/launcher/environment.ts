// The variables of a program that runs unattended.
import { createHash } from 'node:crypto';
import { chmodSync, existsSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { savePrivateFile } from '../files.js';
import type { Environment } from '../git/git.js';
import { type Repository, repeatedSetting, withoutLocation } from '../git/repository.js';
import { shellLine } from '../model/command-line.js';
import type { Checkouts } from './checkouts.js';
import { findProgram, searchPath, searchPathName } from './paths.js';
import { editableFolders, isPythonEnvironment } from './python.js';

/** No agent gets these without `allowApiKey`, as it may bill one instead of the user's subscription, and not say so. */
export const API_KEY = /(^|_)API_KEY$|^(ANTHROPIC_AUTH_TOKEN|AWS_BEARER_TOKEN_BEDROCK)$/i;
/** These log an agent in, and serve nothing else. */
const AGENT_LOGIN = /^(CLAUDE_CODE_OAUTH_TOKEN|ANTHROPIC_OAUTH_TOKEN|COPILOT_GITHUB_TOKEN)$/i;

/** What `npm run` and `npx` say about the package that started us. */
const PACKAGE_SCRIPT = /^(npm_(package_.*|lifecycle_.*|command|config_local_prefix)|INIT_CWD)$/;
const ACTIVATION = {
  VIRTUAL_ENV: /^(_OLD_)?VIRTUAL_|^(POETRY|PIPENV)_ACTIVE$/,
  CONDA_PREFIX: /^CONDA_(PREFIX|DEFAULT_ENV|PROMPT_MODIFIER|SHLVL)$/,
};
/** These say where settings, logins and temporary files are. They lead to none of the project's code, wherever they point. */
const SETTINGS =
  /^(HOME|TMPDIR|TE?MP|NODE_EXTRA_CA_CERTS|\w+_CA_BUNDLE)$|^(GIT|XDG|SSH|SSL|GH|AWS|GOOGLE|ANTHROPIC|CLAUDE|CODEX|COPILOT|CURSOR|GEMINI|OPENCODE|PI)_/;
/** `git handoff` needs these, and a project may have installed them in its checkout. */
const OUR_PROGRAMS = ['git-handoff', 'git', 'node'];

/** The variables that the user lets through to unattended programs as they are. */
export function passedVariables(repository: Repository): string[] {
  return repeatedSetting(repository, 'handoff.passEnv').flatMap((value) => value.split(/[\s,]+/));
}

export function unattendedEnvironment(
  parent: Environment,
  checkouts: Checkouts,
  { cwd, keepsSecrets }: { cwd: string; keepsSecrets?: boolean },
): Environment {
  const passed = passedVariables(checkouts.repository);
  const foreignPythons = pythonPrefixes(parent).filter(
    (prefix) => isPythonEnvironment(prefix) && leadsElsewhere(prefix, checkouts),
  );
  const withheld = [
    PACKAGE_SCRIPT,
    ...(keepsSecrets ? [] : [API_KEY, AGENT_LOGIN]),
    ...Object.entries(ACTIVATION).flatMap(([name, names]) => {
      const prefix = parent[name];
      return prefix && foreignPythons.includes(resolve(prefix)) ? names : [];
    }),
  ];
  const isForeign = (entry: string): boolean =>
    checkouts.areNamedIn(entry) ||
    (isAbsolute(entry) && [resolve(entry), dirname(resolve(entry))].some((path) => foreignPythons.includes(path)));

  const env: Environment = {};
  for (const [name, value] of Object.entries(withoutLocation(parent))) {
    if (value === undefined) continue;
    if (passed.includes(name)) env[name] = value;
    else if (withheld.some((names) => names.test(name))) continue;
    else if (SETTINGS.test(name)) env[name] = value;
    else if (name === searchPathName(parent)) env[name] = searchPathWithout(isForeign, parent, checkouts);
    else if (/(PATH|LIB|DIRS)$/i.test(name)) env[name] = listWithout(isForeign, value);
    else if (!isForeign(value)) env[name] = value;
  }
  return { ...env, PWD: cwd, PYTHONPATH: pythonPathFor(env, checkouts) };
}

function leadsElsewhere(prefix: string, checkouts: Checkouts): boolean {
  return checkouts.otherAround(prefix) !== undefined || editableFolders(prefix, checkouts).length > 0;
}

/** The folders under which a Python that the program could start may be installed. */
function pythonPrefixes(env: Environment): string[] {
  const programFolders = searchPath(env).filter((folder) => isAbsolute(folder));
  const prefixes = programFolders.map((folder) =>
    /^(bin|Scripts)$/.test(basename(folder)) ? dirname(folder) : folder,
  );
  const active = Object.keys(ACTIVATION).flatMap((name) => env[name] || []);
  return [...new Set([...active, ...prefixes].map((prefix) => resolve(prefix)))];
}

/** The system's and the user's own packages cannot be left out, so the program's checkout is put ahead of an editable one. */
function pythonPathFor(env: Environment, checkouts: Checkouts): string | undefined {
  const userBase = env.PYTHONUSERBASE ?? (env.HOME && join(env.HOME, '.local'));
  const prefixes = [...pythonPrefixes(env), ...(userBase ? [userBase] : [])];
  const folders = new Set(prefixes.flatMap((prefix) => editableFolders(prefix, checkouts)));
  if (folders.size === 0) return env.PYTHONPATH;
  return [...(env.PYTHONPATH ? [env.PYTHONPATH] : []), ...folders].join(delimiter);
}

function listWithout(isForeign: (entry: string) => boolean, list: string): string | undefined {
  const kept = list.split(delimiter).filter((entry) => !isForeign(entry));
  return kept.length > 0 ? kept.join(delimiter) : undefined;
}

function searchPathWithout(isForeign: (entry: string) => boolean, env: Environment, checkouts: Checkouts): string {
  const folders = searchPath(env);
  if (!folders.some(isForeign)) return folders.join(delimiter);
  const ours = OUR_PROGRAMS.flatMap((name) => findProgram(name, checkouts.own, env) ?? []);
  const standInsFor = (folder: string): string[] =>
    ours.filter((path) => dirname(path) === resolve(folder)).map((path) => standIn(path, checkouts.repository));
  return folders.flatMap((folder) => (isForeign(folder) ? standInsFor(folder) : folder)).join(delimiter);
}

export function standInsFolder({ commonDir }: Repository): string {
  return join(commonDir, 'handoff', 'programs');
}

/** A folder for PATH that offers one program, and none of its neighbours. */
function standIn(program: string, repository: Repository): string {
  const folder = join(standInsFolder(repository), createHash('sha256').update(program).digest('hex').slice(0, 16));
  const name = basename(program).replace(/\.(exe|cmd)$/i, '');
  const script = join(folder, name);
  if (!existsSync(script)) {
    if (process.platform === 'win32') savePrivateFile(`${script}.cmd`, `@"${program}" %*\r\n`);
    savePrivateFile(script, `#!/bin/sh\nexec ${shellLine([program])} "$@"\n`);
  }
  chmodSync(script, 0o700);
  return folder;
}
