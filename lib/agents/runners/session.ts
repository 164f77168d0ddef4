// An agent at work, which its caller can follow, send a message to, and cancel. Few agents take input while they run, so a
// message stops the agent's process, and a new one continues the conversation with it. Each process is one turn.
// With `isLive`, an agent that can take input is given the message without being stopped.

import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import type { Repository } from '../../git/repository.js';
import { withScratchFolder } from '../../git/scratch.js';
import { passedVariables } from '../../launcher/environment.js';
import type { Context } from '../../ledger/context.js';
import { roundCost } from '../../model/cost.js';
import { LiveInput } from './live-input.js';
import { type Activity, type AgentRequest, type AgentRun, runAgent, storeFolders } from './run-agent.js';
import type { Runner, Usage } from './runner.js';
import { addUsage } from './transcript.js';

/** What a later turn gets when the earlier ones have spent the session's budget. Programs refuse a budget of zero. */
const LEAST_BUDGET_USD = 0.000001;

export interface SessionEvents {
  /** A process has started. Except on Windows, it leads a group of the same id. */
  started: [pid: number];
  /** The agent has printed something. It comes a few times a second at most, and its usage is the whole session's. */
  activity: [activity: Activity];
  /** A message waits in the agent's input, until its present request or tool call has ended. */
  queued: [message: string];
  /** The agent is being started with these messages, or has read them while it ran. */
  delivered: [messages: string[]];
}

export interface SessionRequest
  extends Omit<
    AgentRequest,
    'access' | 'isConfined' | 'folder' | 'writable' | 'passEnv' | 'spentMs' | 'onSpawn' | 'onActivity' | 'liveInput'
  > {
  /** `write` by default. */
  access?: AgentRequest['access'];
  /** Where to keep the log. Each later turn has a folder in it, named by its number. Without it, no log is kept. */
  folder?: string;
  /** Takes the place of a `prompt` that relies on the conversation, if that proves to be gone. */
  freshPrompt?: string;
}

export interface SessionResult extends AgentRun {
  /** The messages that were sent, but that the agent failed or was cancelled before it could be started with. */
  undelivered: string[];
}

/** Starts an agent on a prompt in one of the repository's worktrees. Call `assertReady` before anything is written for it. */
export function startAgent({ repository }: Context, runner: Runner, request: SessionRequest): AgentSession {
  return new AgentSession(repository, runner, request);
}

export class AgentSession extends EventEmitter<SessionEvents> {
  /** How the last turn ended, with the usage of all of them. Rejects with `cannot-run` if the program could not be started. */
  readonly result: Promise<SessionResult>;
  private readonly repository: Repository;
  private readonly runner: Runner;
  private readonly request: SessionRequest;
  private readonly cancellation = new AbortController();
  private readonly signal: AbortSignal;
  /** Stops the present turn, so that the next can bring a message. */
  private interruption = new AbortController();
  /** The input of the present turn, if it can bring a message. */
  private liveInput: LiveInput | undefined;
  private readonly waiting: string[] = [];
  private usage: Usage | null = null;
  private isOver = false;

  constructor(repository: Repository, runner: Runner, request: SessionRequest) {
    super();
    this.repository = repository;
    this.runner = runner;
    this.request = request;
    this.signal = AbortSignal.any([this.cancellation.signal, ...(request.signal ? [request.signal] : [])]);
    this.result = request.folder ? this.run(request.folder) : withScratchFolder((folder) => this.run(folder));
  }

  /** False if the session is over, or has a bound on its requests, which a further turn could not keep to. */
  send(message: string): boolean {
    if (this.isOver || this.signal.aborted || this.request.maxRequests) return false;
    this.waiting.push(message);
    if (this.interruption.signal.aborted || !this.liveInput?.send(message)) this.interruption.abort();
    else this.emit('queued', message);
    return true;
  }

  /** Ends the agent with all that it started. */
  cancel(): void {
    this.cancellation.abort();
  }

  private async run(logs: string): Promise<SessionResult> {
    const startedAt = performance.now();
    const everything = [this.request.freshPrompt ?? this.request.prompt];
    // What the conversation may lack, as the agent has not answered since it was given.
    let unanswered = [this.request.prompt];
    let { resume, fork } = this.request;
    try {
      for (let turn = 1; ; turn++) {
        const messages = this.waiting.splice(0);
        this.interruption = new AbortController();
        everything.push(...messages);
        unanswered.push(...messages);
        if (messages.length > 0) this.emit('delivered', messages);
        this.liveInput = new LiveInput({
          onDelivered: (message) => {
            this.waiting.shift();
            everything.push(message);
            unanswered.push(message);
            this.emit('delivered', [message]);
          },
          onUnreachable: () => this.interruption.abort(),
        });
        const run = await this.runTurn({
          // An agent that has no conversation to continue is told everything again. Its work so far is in the files.
          prompt: (resume ? unanswered : everything).join('\n\n'),
          resume,
          fork: resume ? undefined : fork,
          folder: turn === 1 ? logs : join(logs, String(turn)),
          spentMs: performance.now() - startedAt,
        });
        this.liveInput.close();
        if (run.usage) this.usage = addUsage(this.usage, run.usage);
        // An agent that was stopped early may not have saved the conversation that it announced.
        const startsAfresh = run.outcome === 'lost-session' && turn > 1;
        const isReachable = run.outcome === 'finished' || run.stopped === 'interrupted';
        if (this.signal.aborted || !(startsAfresh || (isReachable && this.waiting.length > 0)))
          return { ...run, usage: this.usage, undelivered: this.waiting };
        if (run.message !== '' || run.toolCalls > 0) unanswered = [];
        resume = startsAfresh ? null : (run.conversation ?? resume);
        if (startsAfresh) fork = undefined;
      }
    } finally {
      this.isOver = true;
      this.liveInput?.close();
    }
  }

  private runTurn(turn: Pick<AgentRequest, 'prompt' | 'resume' | 'fork' | 'folder' | 'spentMs'>): Promise<AgentRun> {
    const { repository, request } = this;
    return runAgent(this.runner, repository.git.env, {
      ...request,
      ...turn,
      access: request.access ?? 'write',
      budgetUsd:
        request.budgetUsd && Math.max(LEAST_BUDGET_USD, roundCost(request.budgetUsd - (this.usage?.costUsd ?? 0))),
      isConfined: request.confinement !== undefined,
      writable: storeFolders(repository),
      passEnv: passedVariables(repository),
      signal: AbortSignal.any([this.signal, this.interruption.signal]),
      liveInput: this.liveInput,
      onSpawn: (pid) => this.emit('started', pid),
      onActivity: (activity) => {
        const usage = activity.usage ? addUsage(this.usage, activity.usage) : this.usage;
        this.emit('activity', { ...activity, usage });
      },
    });
  }
}
