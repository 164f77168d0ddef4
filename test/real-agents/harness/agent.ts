import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { assertOnlyLoopback, LAUNCHER_ADVICE } from './isolation.js';
import { MockModel } from './mock-model.js';
import { type ProcessOptions, type ProcessResult, runProcess } from './process.js';
import { type AgentName, PROFILES } from './profiles.js';
import type { ModelRequest, Script } from './script.js';

type ExecOptions = Omit<ProcessOptions, 'env'> & { env?: Record<string, string> };

export interface RunOptions extends Omit<ExecOptions, 'input'> {
  script: Script;
  prompt?: string;
  /** Further arguments for the agent's program. */
  args?: string[];
  /** False shows what a user gets who has approved nothing. Codex remembers an earlier run's trust in HOME. */
  approved?: boolean;
}

export interface AgentRun extends ProcessResult {
  /** The agent's own JSON Lines output. */
  events: Record<string, unknown>[];
  sessionId: string | undefined;
  requests: ModelRequest[];
  /** The tool results in the last request: one for each tool step, after those of a resumed conversation. */
  toolResults: string[];
}

export interface Agent {
  name: AgentName;
  home: string;
  /** First on PATH. Holds the agent's program and `node`; put the program under test here too. */
  bin: string;
  /** A whole environment. Any program given it can start the agent by name, and the agent will talk to `model`. */
  env: Record<string, string>;
  model: MockModel;
  /** Runs any command in `env`. Call `model.play` first if it will start the agent. */
  exec(command: string, args: string[], options: ExecOptions): Promise<ProcessResult>;
  /** Runs one headless turn. Throws if the agent asks for more steps than the script has. */
  run(options: RunOptions): Promise<AgentRun>;
}

/** Gives a real agent a throwaway HOME and its own mock model. Call it inside a test; both go when the test ends. */
export async function createAgent(name: AgentName): Promise<Agent> {
  assertOnlyLoopback();
  const program = installedPrograms()[name];
  if (!program) throw new Error(`HANDOFF_TEST_AGENTS leaves out ${name}.`);
  const root = mkdtempSync(join(tmpdir(), `handoff-${name}-`));
  const profile = PROFILES[name];
  const model = await MockModel.start(profile.protocol);
  onTestFinished(async () => {
    await model.close();
    rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  });

  const [home, bin, tmp] = [join(root, 'home'), join(root, 'bin'), join(root, 'tmp')];
  for (const folder of [home, bin, tmp]) mkdirSync(folder);
  writeFiles(home, { '.gitconfig': GIT_CONFIG, ...profile.files(model.url) });
  writeFileSync(join(bin, name), `#!/bin/sh\nexec ${program.map(quote).join(' ')} "$@"\n`, { mode: 0o755 });
  symlinkSync(process.execPath, join(bin, 'node'));
  // Codex withholds its helper programs from a HOME inside the temporary folder, hence a TMPDIR beside it.
  const env = { HOME: home, TMPDIR: tmp, PATH: `${bin}:${SYSTEM_PATH}`, LANG: 'C.UTF-8', ...profile.env(model.url) };

  const exec: Agent['exec'] = (command, args, options) => {
    assertOnlyLoopback();
    return runProcess(command, args, { ...options, env: { ...env, ...options.env } });
  };

  const run: Agent['run'] = async ({ script, prompt = 'Go on.', args = [], approved = true, ...options }) => {
    model.play(script);
    const words = [...profile.headless, ...(approved ? profile.approvals : []), ...args];
    const result = await exec(name, words, { ...options, input: prompt });
    const { requests, faults } = model;
    if (faults.length > 0) throw faults[0];
    const events = parseEvents(result.stdout);
    const sessionId = events.map((event) => event[profile.sessionField]).find((id) => typeof id === 'string');
    return { ...result, events, sessionId, requests, toolResults: requests.at(-1)?.toolResults ?? [] };
  };

  return { name, home, bin, env, model, exec, run };
}

/** Writes files by relative path, with their folders. */
export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

const SYSTEM_PATH = '/usr/local/bin:/usr/bin:/bin';
const GIT_CONFIG = '[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n';

const quote = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

/** The words that start each agent that was installed for this run of the suite. */
export function installedPrograms(): Record<string, string[]> {
  const programs = process.env.HANDOFF_TEST_AGENT_PROGRAMS;
  if (!programs) throw new Error(`The agent programs are not installed. ${LAUNCHER_ADVICE}`);
  return JSON.parse(programs);
}

function parseEvents(stdout: string): AgentRun['events'] {
  // What follows the last newline is empty, or was cut short by a kill.
  const lines = stdout.split('\n').slice(0, -1);
  return lines.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line));
}
