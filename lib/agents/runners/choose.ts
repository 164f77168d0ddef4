// Only this machine's git config says what runs. A task, a handoff or a peer can at most name an agent.
import { homedir } from 'node:os';
import { type HandoffError, invalid, refused } from '../../errors.js';
import type { Repository } from '../../git/repository.js';
import { shellLine, splitWords } from '../../model/command-line.js';
import { AGENTS, findAgent } from '../registry.js';
import { ownProgram } from './own-program.js';
import type { Driver, Runner } from './runner.js';

const ACP = 'acp';
const VARIABLE = /^[A-Za-z_]\w*$/;
const HOST = /^(\*\.)?[\w-]+(\.[\w-]+)*(:\d{1,5})?$/;

const knownKinds = (): string => AGENTS.flatMap(({ name, runner }) => (runner ? [name] : [])).join(', ');

/** The config key of one of an agent's settings. */
function runnerKey(name: string, setting: string): string {
  return `handoff.runner.${name}.${setting}`;
}

export function configCommand(name: string, setting: string, value: string): string {
  return shellLine(['git', 'config', runnerKey(name, setting), value]);
}

/** The runner for an agent. A known agent needs no setting under its own name. */
export function runnerFor(repository: Repository, name: string): Runner {
  const runner = findRunner(repository, name);
  if (runner) return runner;
  throw refused('no-runner', `no runner is configured for '${name}'`, {
    data: { agent: name },
    hint: `run: ${configCommand(name, 'type', 'claude')} (one of ${knownKinds()}, or ${ACP} with a command)\nor: ${configCommand(name, 'command', 'PROGRAM')}`,
  });
}

export function findRunner(repository: Repository, name: string): Runner | undefined {
  // git keeps the case of the middle of a key, and lowers the rest.
  const setting = (key: string): string | undefined => repository.config.get(runnerKey(name, key.toLowerCase()));
  const words = (key: string): string[] | undefined =>
    setting(key) ? splitWords(setting(key) as string, runnerKey(name, key)).map(withHome) : undefined;
  const withHome = (word: string): string => word.replace(/^~(?=\/)/, () => repository.git.env.HOME || homedir());
  // These settings give consent, so a misspelt value is an error.
  const isOn = (key: string): boolean => {
    const value = setting(key) ?? '';
    if (/^(false|no|off|0|)$/i.test(value)) return false;
    if (/^(true|yes|on|1)$/i.test(value)) return true;
    throw badSetting(name, key, `must be true or false, and is '${value}'`);
  };
  // A key may be repeated, and a value may have commas between its items.
  const list = (key: string, shape: RegExp, problem: string): string[] => {
    const values = repository.configEntries.filter(([each]) => each === runnerKey(name, key.toLowerCase()));
    const items = values.flatMap(([, value]) => value.split(',')).flatMap((item) => item.trim() || []);
    const bad = items.find((item) => !shape.test(item));
    if (bad !== undefined) throw badSetting(name, key, `${problem}, and has '${bad}'`);
    return items;
  };

  const program = words('command');
  const kind = setting('type') ?? (program ? 'command' : findAgent(name)?.runner ? name : undefined);
  if (kind === undefined) return undefined;
  const agent = findAgent(kind);
  const command = program ?? (agent && [agent.program]);
  const drivers: Record<string, Runner['loadDriver']> = {
    command: async (): Promise<Driver> => ownProgram,
    [ACP]: async (): Promise<Driver> =>
      (await import('./acp/driver.js')).acpDriver(name, setting('authMethod') || null),
  };
  const loadDriver = Object.hasOwn(drivers, kind) ? drivers[kind] : agent?.runner;
  if (kind === ACP && !command) throw badSetting(name, 'command', "must start the agent, such as 'opencode acp'");
  const like = setting('like') || undefined;
  if (like && !findAgent(like)?.runner) throw badSetting(name, 'like', `must be one of ${knownKinds()}`);
  if (!command || !loadDriver)
    throw badSetting(name, 'type', `must be one of ${knownKinds()}, ${ACP}, or else a command must be set`);
  const allow = (setting('allow') ?? '').split(',').flatMap((prefix) => prefix.trim() || []);
  if (allow.some((prefix) => !/^[\w @%+=:./-]+$/.test(prefix)))
    throw badSetting(name, 'allow', "must list the first words of commands, such as 'git add, git commit'");
  return {
    name,
    kind,
    like: agent?.name ?? like,
    loginFiles: list('loginFiles', /./, 'must list paths').map(withHome),
    passEnv: list('passEnv', VARIABLE, 'must list the names of variables'),
    network: list('network', HOST, 'must list hosts, such as api.example.com'),
    command,
    args: words('args') ?? [],
    allow,
    allowApiKey: isOn('allowApiKey'),
    relayTools: isOn('relayTools'),
    loadDriver,
  };
}

function badSetting(name: string, setting: string, problem: string): HandoffError {
  const field = runnerKey(name, setting);
  return invalid('invalid-config', `${field} ${problem}`, { data: { field } });
}
