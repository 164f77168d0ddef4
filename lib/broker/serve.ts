// A broker: it stays outside a sandbox with the key, and carries out one task's verbs for the agent inside, under one name.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Streams } from '../agents/performer.js';
import { asHandoffError } from '../errors.js';
import type { AddReply, BrokerFields } from '../generated/types.js';
import type { RunRequest, RunResult } from '../launcher/run-command.js';
import { type Context, privatePath } from '../ledger/context.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { LIMITS } from '../limits.js';
import type { Task } from '../model/state.js';
import { sha256 } from '../signing/canonical.js';
import { SecretVariables } from '../workspace/secret-variables.js';
import { ADDRESS_FILE, type Address } from './address.js';
import { Channel, type Exchange } from './channel.js';
import { boundFields, type Mandate, parseRequest, rowFor } from './decide.js';
import { type Frame, REQUEST_BYTES, requestsIn } from './protocol.js';
import type { Row } from './served.js';

export interface BrokerOptions {
  /** For a worker, with the claim that the run has made for it. */
  task: Task;
  /** A reviewer's broker only reads. The submitted code runs in its sandbox too, and must not be able to approve itself. */
  role: Mandate['role'];
  /** Brings the sandbox's commits into the worktree's real git folder. Calls never overlap. */
  takeIn(): Promise<void>;
  /** Runs a captured command in a fresh sandbox, which has a check's environment and cannot reach this broker. */
  runConfined(request: RunRequest): Promise<RunResult>;
  /** Stops the commands that are being captured. */
  signal?: AbortSignal;
}

/** `holder` is the agent in the worktree's real git folder. Close the broker when the agent has ended. */
export function serveTask(holder: Context, options: BrokerOptions): Broker {
  return new Broker(holder, options);
}

export class Broker {
  /** What the agent's sandbox must be able to read, and to write. */
  readonly readable: string[];
  readonly writable: string[];
  private readonly holder: Context;
  private readonly options: BrokerOptions;
  private readonly mandate: Mandate & { added: Set<string> };
  private readonly address: Address;
  private readonly secrets: SecretVariables;
  private readonly channel: Channel;
  private takingIn: Promise<unknown> = Promise.resolve();

  constructor(holder: Context, options: BrokerOptions) {
    const { repository, agent } = holder;
    const { task, role } = options;
    // It is named by the worktree, so the next broker there clears what a killed run has left.
    const folder = privatePath(repository, 'channels', sha256(repository.gitDir).slice(0, 16));
    this.readable = [folder];
    this.writable = [requestsIn(folder)];
    this.holder = { ...holder, session: null, isAgent: true, isSandboxed: true };
    this.options = options;
    this.mandate = { role, agent, task, added: new Set() };
    this.address = { channel: folder, agent, task: task.name };
    this.secrets = new SecretVariables(repository.git.env);
    this.channel = new Channel(folder, (exchange) => this.answer(exchange));
  }

  /** Leaves the broker's address in the git folder that the sandbox sees. Call it before the agent starts. */
  announceIn(gitFolder: string): void {
    const path = join(gitFolder, ADDRESS_FILE);
    // An earlier agent may have left a link in its place.
    rmSync(path, { recursive: true, force: true });
    writeFileSync(path, JSON.stringify(this.address), { flag: 'wx' });
  }

  /** A write that has begun is finished first, so the ledger is final once this resolves. */
  close(): Promise<void> {
    return this.channel.close();
  }

  private async answer(exchange: Exchange): Promise<void> {
    exchange.send(await this.carryOut(exchange).then(resultFrame, (thrown) => this.failureFrame(thrown)));
  }

  private async carryOut(exchange: Exchange): Promise<object> {
    const request = parseRequest(exchange.read('json', 'the request', REQUEST_BYTES));
    const row = rowFor(request, this.mandate);
    const context: Context = {
      ...this.holder,
      repository: { ...this.holder.repository, folder: request.folder },
      privateReportsOf: row.changes === 'nothing' ? this.mandate.task.uid : undefined,
      warn: (message) => exchange.send({ type: 'warning', message: this.secrets.mask(message) }),
      progress: () => {},
    };
    const fields = await this.bind(row, request.fields);
    if (row.looksAtGit) await this.takeIn();
    const result = await row.action(context, fields as never, this.streamsOf(exchange));
    if (row.changes === 'new') this.noteAdded(result as AddReply);
    return result;
  }

  private async bind(row: Row, fields: BrokerFields): Promise<BrokerFields> {
    if (row.changes === 'nothing' || row.changes === 'memory') return fields;
    const { board } = await readSnapshot(this.holder, { quiet: true });
    return boundFields(row, fields, this.mandate, board);
  }

  /** A repeated operation may be another sandbox's, under the same agent's name. */
  private noteAdded({ task, receipt }: AddReply): void {
    if (!receipt.replayed) this.mandate.added.add(task.uid);
  }

  private takeIn(): Promise<void> {
    const taken = this.takingIn.then(() => this.options.takeIn());
    this.takingIn = taken.catch(() => {});
    return taken;
  }

  /** With these a capture never starts a command out here, and never opens a file that the request names. */
  private streamsOf(exchange: Exchange): Streams {
    const { signal, runConfined } = this.options;
    return {
      signal: AbortSignal.any([exchange.signal, ...(signal ? [signal] : [])]),
      run: runConfined,
      readFile: async () => exchange.read('file', 'the report', LIMITS.report),
      onStart: () => exchange.send({ type: 'start' }),
      onOutput: (chunk) => exchange.send({ type: 'output', bytes: chunk.toString('base64') }),
      onReport: (report) => exchange.send({ type: 'report', report }),
    };
  }

  /** An error may quote git or a hook, which ran with variables that the sandbox is not given. */
  private failureFrame(thrown: unknown): Frame {
    const error = asHandoffError(thrown);
    if (!error)
      return { type: 'bug', message: this.secrets.mask((thrown as Error | undefined)?.stack ?? String(thrown)) };
    const { kind, code, message, hint, data } = error;
    const text = JSON.stringify({ message, hint, data }, (_key, value) =>
      typeof value === 'string' ? this.secrets.mask(value) : value,
    );
    return { type: 'error', error: { kind, code, ...JSON.parse(text) } };
  }
}

function resultFrame(reply: object): Frame {
  const result: Record<string, unknown> = {};
  const bytes: Record<string, string> = {};
  for (const [field, value] of Object.entries(reply)) {
    if (Buffer.isBuffer(value)) bytes[field] = value.toString('base64');
    else result[field] = value;
  }
  return { type: 'result', result, bytes };
}
