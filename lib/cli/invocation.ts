import { isatty } from 'node:tty';
import { connect } from '../agents/connect.js';
import { type Action, type Performer, performerOf, type Verb } from '../agents/performer.js';
import { type FoundBroker, findBroker } from '../broker/address.js';
import type { Environment } from '../git/git.js';
import type { Context } from '../ledger/context.js';
import { parseJson } from '../shapes.js';
import { decodeText, readInput } from '../workspace/input.js';
import type { CommandTable } from './command.js';
import { identityFrom } from './identity.js';
import type { Output } from './output.js';

const INTERRUPTIONS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** Time to stop a command and record its run. */
const WIND_UP_MS = 15_000;
const PARENT_POLL_MS = 200;

/** What a command may take from the process that runs it. */
export class Invocation {
  readonly env: Environment = process.env;
  readonly cwd: string = process.cwd();
  /** Set in a task's sandbox, where the store is reached only through it. */
  readonly broker: FoundBroker | undefined = findBroker(this.cwd, this.env);
  readonly isUnderRun: boolean = this.broker !== undefined || this.env.GIT_HANDOFF_SLOT !== undefined;
  /** The command's latest write has not reached the home remote. */
  hasUnsharedWrite = false;
  readonly output: Output;
  readonly commands: CommandTable;
  private readonly command: string;
  private readonly parent: number = process.ppid;
  private readonly flags: { as?: string; session?: string };

  constructor(output: Output, command: string, flags: { as?: string; session?: string }, commands: CommandTable) {
    this.output = output;
    this.command = command;
    this.commands = commands;
    this.flags = flags;
  }

  /** Opens the repository. In a sandbox it refuses, so a command that a broker should serve uses `perform` instead. */
  async connect(): Promise<Context> {
    return (await this.performer()).direct();
  }

  /** Carries out one action, here or through the sandbox's broker. */
  async perform<Request extends object | undefined, Reply>(
    verb: Verb,
    action: Action<Request, Reply>,
    request: NoInfer<Request>,
  ): Promise<Reply> {
    return (await this.performer()).perform(verb, action, request);
  }

  /** `defaults` stand in for `--as` and `--session` where those were not given. A broker has its own. */
  async performer(defaults: { as?: string; session?: string } = {}): Promise<Performer> {
    const onWrite = (isUnshared: boolean): void => {
      this.hasUnsharedWrite = isUnshared;
    };
    if (!this.broker) return performerOf({ ...(await this.open(defaults)), onWrite });
    const { brokerPerformer } = await import('../broker/client.js');
    return brokerPerformer(this.broker, {
      agent: this.flags.as,
      command: `this use of 'git handoff ${this.command}'`,
      warn: (message) => this.output.warn(message),
    });
  }

  private async open(defaults: { as?: string; session?: string }): Promise<Context> {
    const { as = defaults.as, session = defaults.session } = this.flags;
    const context = await connect({
      cwd: this.cwd,
      // git asks for a password on the terminal even when standard input is not one.
      env: isatty(0) ? this.env : { GIT_TERMINAL_PROMPT: '0', ...this.env },
      mayBlock: true,
      ...identityFrom({ as, session }, this.env),
      warn: (message) => this.output.warn(message),
      progress: (activity, done, total) => this.output.progress(activity, done, total),
    });
    return { ...context, program: process.argv.slice(0, 2) };
  }

  /** `-` is standard input. `field` names the file in errors. */
  readBytes(path: string, field: string, limit: number): Promise<Buffer> {
    return readInput(path === '-' ? process.stdin : path, field, limit);
  }

  /** `limit` is for the text, which the caller checks. The file may be larger by its line endings and byte order mark. */
  async readText(path: string, field: string, limit: number): Promise<string> {
    return decodeText(await readInput(path === '-' ? process.stdin : path, field, limit, 2 * limit + 3), field);
  }

  async readJson(path: string, field: string, limit: number): Promise<unknown> {
    return parseJson(await this.readText(path, field, limit), field);
  }

  /**
   * From now on Ctrl+C and the like abort the returned signal, with their name as its reason, instead of ending us. One
   * key press arrives twice, from the terminal and from git, so further signals end us only after `windUpMs`.
   */
  interruptions(controller: AbortController = new AbortController(), windUpMs: number = WIND_UP_MS): AbortSignal {
    const interrupt = (name: NodeJS.Signals): void => {
      controller.abort(name);
      setTimeout(() => {
        for (const each of INTERRUPTIONS) process.off(each, interrupt);
      }, windUpMs).unref();
    };
    for (const name of INTERRUPTIONS) process.on(name, interrupt);
    // git sets GIT_EXEC_PATH for its subcommands. It cannot pass a SIGKILL on, so we watch for our parent to change.
    if (this.env.GIT_EXEC_PATH)
      setInterval(() => process.ppid !== this.parent && controller.abort('SIGTERM'), PARENT_POLL_MS).unref();
    return controller.signal;
  }
}
