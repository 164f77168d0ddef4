// Whether an agent could run now. Nothing here makes a model request, or runs a command that the user configured.
import { type HandoffError, refused } from '../../errors.js';
import type { Environment } from '../../git/git.js';
import { findProgram } from '../../launcher/paths.js';
import { probe } from '../../launcher/probe.js';
import { findAgent } from '../registry.js';
import { versionProblem } from '../version.js';
import { configCommand } from './choose.js';
import { listLoginFiles } from './confined/login-files.js';
import { confinedObstacle } from './confined/obstacle.js';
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

export function checkReadiness(
  runner: Runner,
  cwd: string,
  parentEnv: Environment,
  { isConfined = false } = {},
): Readiness {
  const env = environmentFor(runner, parentEnv);
  const [program = ''] = runner.command;
  if (!findProgram(program, cwd, env)) return { installed: false, login: 'unknown', obstacle: notInstalled(runner) };
  if (isConfined) listLoginFiles(runner, parentEnv);
  const agent = findAgent(runner.like);
  if (!agent?.login) return { installed: true, login: 'unknown', obstacle: null };
  // An adapter does not answer the questions that the agent's own program does.
  const asked = runner.kind === agent.name ? runner.command : [agent.program];
  const ask: Ask = (args) => probe({ words: [...asked, ...args], cwd, env, timeoutMs: ANSWER_WITHIN_MS });
  const login = agent.login(ask, runner.args, env);
  const inSandbox = isConfined ? confinedObstacle(runner.name, agent.needs, login, env) : null;
  if (inSandbox) return { installed: true, login, obstacle: inSandbox };
  const obstacle = loginObstacle(runner, agent.program, login);
  // An old program may not understand the question, so its age is the likelier cause.
  const tooOld = obstacle && login === 'unknown' && versionProblem(agent, ask(['--version']).stdout);
  return { installed: true, login, obstacle: tooOld ? outdated(runner, tooOld) : obstacle };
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

function outdated({ name }: Runner, problem: string): HandoffError {
  return refused('agent-not-logged-in', `cannot start '${name}': its login cannot be checked. ${problem}`, {
    data: { agent: name },
    hint: 'update it',
  });
}

/** A login that cannot be confirmed may be an API key, so it needs the same consent. */
function loginObstacle({ name, like, allowApiKey }: Runner, program: string, login: Login): HandoffError | null {
  if (login === 'account' || (allowApiKey && login !== 'none')) return null;
  const optIn = `\nor let it spend an API key: ${configCommand(name, 'allowApiKey', 'true')}`;
  const details = { data: { agent: name }, hint: `run '${program}' and log in${allowApiKey ? '' : optIn}` };
  return login === 'api-key'
    ? refused('api-key-not-allowed', `cannot start '${name}': it would use an API key`, details)
    : refused('agent-not-logged-in', `cannot start '${name}': ${like} reports no login`, details);
}
