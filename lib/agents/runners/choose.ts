// Only this machine's git config says what runs. A task, a handoff or a peer can at most name an agent.
import { homedir } from 'node:os';
import { type HandoffError, invalid, refused } from '../../errors.js';
import type { Repository } from '../../git/repository.js';
import { shellLine, splitWords } from '../../model/command-line.js';
import { claude } from './claude.js';
import { codex } from './codex.js';
import { pi } from './pi.js';
import type { Driver, Runner, RunnerKind } from './runner.js';

/** The user's own program. Its output is its reply, and only its exit status says that the reply is whole. */
const command: Driver = {
  bound: { exact: false, how: 'the command runs once, and is told the bound in GIT_HANDOFF_MAX_ROUNDS' },
  argsFor: (_turn, own) => own,
  envFor: ({ maxRequests }) => ({ GIT_HANDOFF_MAX_ROUNDS: maxRequests?.toString() }),
  read: () => ({ session: null, result: null, requests: null }),
};

export const DRIVERS: Record<RunnerKind, Driver> = { claude, codex, pi, command };

/** The config key of one of an agent's settings. */
function runnerKey(name: string, setting: string): string {
  return `handoff.runner.${name}.${setting}`;
}

export function configCommand(name: string, setting: string, value: string): string {
  return shellLine(['git', 'config', runnerKey(name, setting), value]);
}

/** The runner for an agent. `claude`, `codex` and `pi` need no setting. */
export function runnerFor(repository: Repository, name: string): Runner {
  const runner = findRunner(repository, name);
  if (runner) return runner;
  throw refused('no-runner', `no runner is configured for '${name}'`, {
    data: { agent: name },
    hint: `run: ${configCommand(name, 'type', 'claude')} (or codex, or pi)\nor: ${configCommand(name, 'command', 'PROGRAM')}`,
  });
}

export function findRunner(repository: Repository, name: string): Runner | undefined {
  // git keeps the case of the middle of a key, and lowers the rest.
  const setting = (key: string): string | undefined => repository.config.get(runnerKey(name, key.toLowerCase()));
  const words = (key: string): string[] | undefined =>
    setting(key) ? splitWords(setting(key) as string, runnerKey(name, key)).map(withHome) : undefined;
  const withHome = (word: string): string => word.replace(/^~(?=\/)/, () => repository.git.env.HOME || homedir());
  // Each of these gives consent, so a slip of the hand must not count as yes.
  const isOn = (key: string): boolean => {
    const value = setting(key) ?? '';
    if (/^(false|no|off|0|)$/i.test(value)) return false;
    if (/^(true|yes|on|1)$/i.test(value)) return true;
    throw badSetting(name, key, `must be true or false, and is '${value}'`);
  };

  const program = words('command');
  const kind = setting('type') ?? (program ? 'command' : isKind(name) && name !== 'command' ? name : undefined);
  if (kind === undefined) return undefined;
  if (!isKind(kind) || (kind === 'command' && !program))
    throw badSetting(name, 'type', 'must be claude, codex or pi, or else a command must be set');
  return {
    name,
    kind,
    command: program ?? [kind],
    args: words('args') ?? [],
    allowApiKey: isOn('allowApiKey'),
    relayTools: isOn('relayTools'),
    driver: DRIVERS[kind],
  };
}

function badSetting(name: string, setting: string, problem: string): HandoffError {
  const field = runnerKey(name, setting);
  return invalid('invalid-config', `${field} ${problem}`, { data: { field } });
}

function isKind(name: string): name is RunnerKind {
  return Object.hasOwn(DRIVERS, name);
}
