// The folders in which a confined agent keeps its settings, its login and its conversations. One agent has them for one
// task, so what it writes there never runs outside a sandbox, and reaches no other task and no reviewer.

import { existsSync, lstatSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { refused } from '../../../errors.js';
import { ignoring, removeTree } from '../../../files.js';
import type { AgentRole } from '../../../generated/types.js';
import type { Environment } from '../../../git/git.js';
import { passedVariables } from '../../../launcher/environment.js';
import { type Context, privatePath } from '../../../ledger/context.js';
import type { Placed } from '../../../sandbox/rules.js';
import { sha256 } from '../../../signing/canonical.js';
import { baseOf } from '../../places.js';
import { findAgent } from '../../registry.js';
import type { Runner } from '../runner.js';
import { LoginCopy } from './login-copy.js';
import { copyLoginFiles } from './login-files.js';
import { findLoginStore, readLogin } from './login-store.js';
import type { StateFolder } from './needs.js';
import { exactly, keptVariables, providerHosts, type Surroundings } from './reach.js';
import { copyOf, namesIn, readUserFiles, userFolder } from './user-settings.js';

/** What the agent's sandbox must be given. */
export interface AgentState {
  readable: string[];
  writable: string[];
  env: Environment;
  keepsVariables: RegExp[];
  links: Placed[];
  hosts: string[];
  /** The secrets of its login so far, as variables, so that a text can be checked for them. */
  secrets(): Environment;
  login: LoginCopy | undefined;
  /** Takes the login back. A worker's conversations stay for a later attempt. */
  close(): Promise<void>;
}

const LOGIN_RECORD = 'login.json';
/** Several agents look for skills here. */
const COMMON_SKILLS = '.agents/skills';

/** The folders that this process has opened. */
const inUse = new Set<string>();

/** `task` is the task's id. */
export async function openState(context: Context, runner: Runner, task: string, role: AgentRole): Promise<AgentState> {
  const { repository } = context;
  const { env } = repository.git;
  const needs = findAgent(runner.like)?.needs;
  const folders = needs?.folders ?? [];
  const isFresh = role === 'reviewer' || role === 'validator';
  const root = join(
    statesFolder(context, role === 'planner' ? 'plan' : 'run'),
    `${keyOf(task)}-${keyOf(`${role} ${runner.kind} ${runner.name}`)}`,
  );
  const placeOf = ({ variable, below = '' }: StateFolder): string => join(root, variable, below);
  const withLogin = folders.find((folder) => folder.login);
  const store = withLogin?.login && findLoginStore(withLogin.login, userFolder(withLogin, env), env);
  const surroundings: Surroundings = {
    env,
    allowApiKey: runner.allowApiKey,
    settings: [...folders.flatMap((folder) => readUserFiles(folder, env)).map(({ text }) => text), ...runner.args].join(
      '\n',
    ),
    logins: Object.keys((store && readLogin(store)) ?? {}),
  };
  const keepsVariables = [...keptVariables(needs, surroundings), ...runner.passEnv.map(exactly)];
  const passed = passedVariables(repository);
  const isKept = (name: string): boolean => passed.includes(name) || keepsVariables.some((names) => names.test(name));

  inUse.add(root);
  if (!(await returnLogin(context, LoginCopy.leftAt(join(root, LOGIN_RECORD)))))
    throw refused('cannot-run', `cannot start '${runner.name}': its refreshed login has not been saved`);
  if (isFresh) removeTree(root);
  const shown = folders.flatMap((folder) => [
    ...furnish(placeOf(folder), folder, env, isKept),
    ...linkNeighbours(join(root, folder.variable), folder, env),
  ]);
  const loginFiles = copyLoginFiles(runner, root, env);
  const file = withLogin?.login;
  const login =
    file && store && LoginCopy.make(join(root, LOGIN_RECORD), file, store, join(placeOf(withLogin), file.name));
  return {
    readable: needs ? [...shown, ...withLinkedEntries(join(baseOf({ root: null, env }), COMMON_SKILLS))] : [],
    writable: [...folders.map(placeOf), ...loginFiles.writable],
    env: { ...needs?.env, ...Object.fromEntries(folders.map(({ variable }) => [variable, join(root, variable)])) },
    keepsVariables,
    links: loginFiles.links,
    hosts: [...(needs ? providerHosts(needs, surroundings) : []), ...runner.network],
    secrets: () => ({ ...loginFiles.secrets, ...login?.asVariables() }),
    login,
    async close() {
      const isReturned = await returnLogin(context, login);
      if (isReturned && isFresh) removeTree(root);
      inUse.delete(root);
    },
  };
}

/**
 * Takes back the logins that a killed run has left, and removes the folders of all tasks but these. Call it only under the
 * lock of the command that owns them.
 */
export async function sweepStates(context: Context, liveTasks: string[], owner: 'run' | 'plan' = 'run'): Promise<void> {
  for (const name of namesIn(statesFolder(context, owner))) {
    const root = join(statesFolder(context, owner), name);
    if (inUse.has(root)) continue;
    const isReturned = await returnLogin(context, LoginCopy.leftAt(join(root, LOGIN_RECORD)));
    const isLive = inUse.has(root) || liveTasks.some((task) => name.startsWith(keyOf(task)));
    if (isReturned && !isLive) removeTree(root);
  }
}

function statesFolder({ repository }: Context, owner: 'run' | 'plan'): string {
  return privatePath(repository, owner, 'agents');
}

function keyOf(text: string): string {
  return sha256(text).slice(0, 12);
}

async function returnLogin(context: Context, login: LoginCopy | undefined): Promise<boolean> {
  try {
    await login?.close();
    return true;
  } catch (error) {
    context.warn(`cannot save an agent's refreshed login, so the next run will try again: ${(error as Error).message}`);
    return false;
  }
}

/** Puts the user's settings in place of whatever an earlier attempt left. Returns the user's paths that must be readable. */
function furnish(place: string, folder: StateFolder, env: Environment, isKept: (name: string) => boolean): string[] {
  if (!lstatSync(place, { throwIfNoEntry: false })?.isDirectory()) removeTree(place);
  mkdirSync(place, { recursive: true, mode: 0o700 });
  const patterns = [...(folder.settings ?? []).map(({ name }) => name), ...(folder.shown ?? [])];
  const isSetting = (name: string): boolean =>
    patterns.some((pattern) => (typeof pattern === 'string' ? pattern === name : pattern.test(name)));
  for (const name of namesIn(place).filter(isSetting)) removeTree(join(place, name));

  for (const file of readUserFiles(folder, env))
    writeFileSync(join(place, basename(file.path)), copyOf(file, isKept), { flag: 'wx', mode: 0o600 });
  const shown = (folder.shown ?? []).map((name) => join(userFolder(folder, env), name)).filter(existsSync);
  for (const path of shown) symlinkSync(path, join(place, basename(path)));
  return shown.flatMap(withLinkedEntries);
}

/** `parent` is the variable's value inside, which no sandbox can write. Returns the paths that must be readable. */
function linkNeighbours(parent: string, { usual, neighbours }: StateFolder, env: Environment): string[] {
  if (!neighbours) return [];
  for (const name of neighbours)
    ignoring(['EEXIST'], () => symlinkSync(join(baseOf({ root: null, env }), usual, name), join(parent, name)));
  return [parent];
}

/** A skill or a plugin is often a link to the place where it is really kept. */
function withLinkedEntries(folder: string): string[] {
  const entries = namesIn(folder).map((name) => join(folder, name));
  return [folder, ...entries.filter((path) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink())];
}
