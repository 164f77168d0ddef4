// Whether an agent could run now. Nothing here makes a model request, or runs a command that the user configured.
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import spawn from 'cross-spawn';
import { type HandoffError, refused } from '../../errors.js';
import { ignoring } from '../../files.js';
import type { Environment } from '../../git/git.js';
import { findAgent } from '../registry.js';
import { configCommand } from './choose.js';
import { environmentFor } from './environment.js';
import type { Ask, Login } from './logins.js';
import type { Runner } from './runner.js';

export interface Readiness {
  installed: boolean;
  login: Login;
  /** Why it must not be started, if so. */
  obstacle: HandoffError | null;
}

const ANSWER_WITHIN_MS = 30_000;

export function checkReadiness(runner: Runner, cwd: string, parentEnv: Environment): Readiness {
  const env = environmentFor(runner, parentEnv);
  const [program = '', ...leading] = runner.command;
  if (!isInstalled(program, cwd, env)) return { installed: false, login: 'unknown', obstacle: notInstalled(runner) };
  const ask: Ask = (args) => {
    const { status, stdout, stderr } = spawn.sync(program, [...leading, ...args], {
      cwd,
      env,
      stdio: ['ignore', 'pipe', 'pipe'],
      encoding: 'utf8',
      timeout: ANSWER_WITHIN_MS,
    });
    return { status, stdout: stdout ?? '', stderr: stderr ?? '' };
  };
  const agent = findAgent(runner.kind);
  if (!agent?.login) return { installed: true, login: 'unknown', obstacle: null };
  const login = agent.login(ask, runner.args, env);
  return { installed: true, login, obstacle: loginObstacle(runner, agent.program, login) };
}

export function assertReady(runner: Runner, cwd: string, parentEnv: Environment): void {
  const { obstacle } = checkReadiness(runner, cwd, parentEnv);
  if (obstacle) throw obstacle;
}

function notInstalled({ name, kind, command }: Runner): HandoffError {
  // A command with no type would be run as the user's own program, with none of an agent's bounds.
  const type = kind === 'command' ? '' : `${configCommand(name, 'type', kind)} && `;
  return refused('agent-not-installed', `cannot start '${name}': no program '${command[0]}' was found`, {
    data: { agent: name },
    hint: `install it, or say where it is: ${type}${configCommand(name, 'command', 'PROGRAM')}`,
  });
}

/** A login that cannot be confirmed may be an API key, so it needs the same consent. */
function loginObstacle({ name, kind, allowApiKey }: Runner, program: string, login: Login): HandoffError | null {
  if (login === 'account' || (allowApiKey && login !== 'none')) return null;
  const optIn = `\nor let it spend an API key: ${configCommand(name, 'allowApiKey', 'true')}`;
  const details = { data: { agent: name }, hint: `run '${program}' and log in${allowApiKey ? '' : optIn}` };
  return login === 'api-key'
    ? refused('api-key-not-allowed', `cannot start '${name}': it would use an API key`, details)
    : refused('agent-not-logged-in', `cannot start '${name}': ${kind} reports no login`, details);
}

function isInstalled(program: string, cwd: string, env: Environment): boolean {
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
