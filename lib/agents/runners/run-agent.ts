// One turn of an agent: its process, from the command line to what its output says of how it ended.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Assignment } from '../../actions/worktrees/start.js';
import { savePrivateFile } from '../../files.js';
import type { Environment } from '../../git/git.js';
import type { Repository } from '../../git/repository.js';
import { findProgram } from '../../launcher/paths.js';
import type { LogSink } from '../../ledger/logs/writer.js';
import { MINUTE } from '../../limits.js';
import { allowanceFor } from './allowance.js';
import { type Conclusion, conclude } from './conclude.js';
import { environmentFor } from './environment.js';
import type { LiveInput } from './live-input.js';
import type { AgentCommand, Driver, Runner, Transcript, TurnOptions, Usage } from './runner.js';
import { type AgentExit, type Controls, supervise } from './supervise.js';
import { addUsage, overrunOf, startReading } from './transcript.js';

/** What a later run needs to continue a session. It is plain JSON, and good only for the same runner and worktree. */
export interface Conversation {
  session: string;
  /** What its runs have used so far. */
  usage: Usage | null;
}

export type Activity = Pick<Transcript, 'session' | 'message' | 'tool' | 'usage' | 'trouble'>;

export interface AgentRequest extends Omit<TurnOptions, 'allowed' | 'resume' | 'outputFolder'>, Controls {
  cwd: string;
  /** For a confined agent, which cannot reach `folder`: one folder that it can read, and one that it can write. */
  exchange?: { given: string; left: string };
  /** Variables for this run, besides those that it inherits. */
  env?: Environment;
  /** The variables that `handoff.passEnv` lets through. */
  passEnv?: string[];
  /** The part of `timeoutMs` that earlier turns have used. */
  spentMs?: number;
  /** The task that it is to work on, whose required commands it may then run. */
  assignment?: Assignment;
  /** An earlier run's `conversation`. If the session is gone, the outcome is `lost-session`. */
  resume?: Conversation | null;
  /** How long the agent may wait for, or repeat, a failing model request. Two minutes by default. */
  patienceMs?: number;
  /** With `isLive`, it becomes the input of a program that can take messages. */
  liveInput?: LiveInput;
  /** Called when the agent has printed something, a few times a second at most. */
  onActivity?: (activity: Activity) => void;
  /** Is told what the agent says and does. */
  log?: LogSink;
}

export interface AgentRun
  extends Conclusion,
    Pick<Transcript, 'session' | 'requests' | 'message' | 'toolCalls'>,
    Omit<AgentExit, 'signal'> {
  /** What this run used, as far as the agent has said. */
  usage: Usage | null;
  /** Null where there is no session to continue. */
  conversation: Conversation | null;
}

/** A bound on requests is enforced from outside, and so needs quick reading. Otherwise many runs at once must cost little. */
const POLL_MS = { bounded: 25, unbounded: 250 };
const STDERR_TAIL_LENGTH = 2000;

/** How the agent would be started. It writes nothing and starts nothing. */
export async function planRun(
  runner: Runner,
  parentEnv: Environment,
  request: AgentRequest,
): Promise<AgentCommand & { words: string[]; env: Environment }> {
  // OpenCode takes its folder from PWD.
  const inherited = { ...environmentFor(runner, parentEnv, request.passEnv), PWD: request.cwd, ...request.env };
  const turn: TurnOptions = {
    ...request,
    folder: request.exchange?.given ?? request.folder,
    outputFolder: request.exchange?.left ?? request.folder,
    allowed: allowanceFor(runner, request.assignment),
    resume: request.resume?.session,
  };
  const command = (await runner.loadDriver()).commandFor(turn, runner.args, inherited);
  return { ...command, words: [...runner.command, ...command.args], env: { ...inherited, ...command.env } };
}

/**
 * Runs an agent once, and never again by itself. The request's folder keeps the log, in the files `prompt`, `stdout` and
 * `stderr`. Throws `cannot-run` if the program could not be started.
 */
export async function runAgent(runner: Runner, parentEnv: Environment, request: AgentRequest): Promise<AgentRun> {
  const { folder, maxRequests, resume, fork, timeoutMs, spentMs = 0, patienceMs = 2 * MINUTE } = request;
  const driver = await runner.loadDriver();
  const {
    words,
    env,
    files = {},
    through = [],
    prompt = request.prompt,
    live,
    session: chosen,
  } = await planRun(runner, parentEnv, request);
  for (const [path, content] of Object.entries(files)) savePrivateFile(path, content, { durable: false });

  const { transcript, stdout, stderr } = startReading(driver, chosen, request.log);
  const isStuck = stuckAfter(patienceMs, transcript);
  const earlier = resume?.usage ?? null;
  const ownUsage = (): Usage | null =>
    transcript.usage && earlier && driver.countsWholeSession
      ? addUsage(transcript.usage, countedAgain(driver, transcript.usage, earlier), -1)
      : transcript.usage;
  let stderrTail = '';
  const exit = await supervise({
    ...request,
    words: [...through, ...(request.unattended ? withProgramFound(words, request.cwd, env) : words)],
    env,
    prompt,
    input: live && request.liveInput?.open(live, prompt),
    timeoutMs: timeoutMs === undefined ? undefined : timeoutMs - spentMs,
    pollMs: maxRequests ? POLL_MS.bounded : POLL_MS.unbounded,
    streams: {
      stdout,
      stderr(text) {
        stderrTail = (stderrTail + text).slice(-STDERR_TAIL_LENGTH);
        stderr(text);
      },
    },
    afterOutput() {
      const { session, message, tool, trouble } = transcript;
      request.liveInput?.follow(transcript);
      request.onActivity?.({ session, message, tool, trouble, usage: ownUsage() });
      if (overrunOf(driver, transcript, maxRequests)) return 'overrun';
      return isStuck() ? 'trouble' : undefined;
    },
  });
  // The last event may lack its newline.
  if (driver.reader) stdout('\n');
  request.liveInput?.follow(transcript);
  if (stderrTail && !stderrTail.endsWith('\n')) stderr('\n');
  transcript.usage = driver.readUsage?.(request.exchange?.left ?? folder) ?? transcript.usage;

  const conclusion = conclude(
    driver,
    { ...request, continues: Boolean(resume ?? fork) },
    transcript,
    exit,
    stderrTail.trim(),
  );
  const { session, requests, message, toolCalls } = transcript;
  const usage = ownUsage();
  const conversation =
    session && conclusion.outcome !== 'lost-session'
      ? { session, usage: usage ? addUsage(earlier, usage) : earlier }
      : null;
  return {
    ...conclusion,
    exitStatus: exit.exitStatus,
    stopped: exit.stopped,
    session,
    requests,
    message,
    toolCalls,
    usage,
    conversation,
  };
}

/** The part of a session's earlier usage that the agent's report includes. A cost that has fallen was counted anew. */
function countedAgain({ countsWholeSession }: Driver, reported: Usage, earlier: Usage): Usage {
  if (countsWholeSession !== 'cost') return earlier;
  const isCountedAnew = (reported.costUsd ?? 0) < (earlier.costUsd ?? 0);
  return { inputTokens: 0, outputTokens: 0, costUsd: isCountedAnew ? null : earlier.costUsd };
}

/** The runner's program may lie in the person's checkout, which the PATH of an unattended program does not lead into. */
function withProgramFound([program = '', ...args]: string[], cwd: string, env: Environment): string[] {
  return [findProgram(program, cwd, env) ?? program, ...args];
}

/**
 * Some agents wait out a usage limit, or repeat a request for ever. The function returned says whether this one has been
 * failing for longer than `patienceMs`, or will have been by its next try. It says so only when a request has just failed,
 * because an agent that is quiet after a failure may be getting its answer.
 */
function stuckAfter(patienceMs: number, transcript: Transcript): () => boolean {
  let lastSeen: Transcript['trouble'] = null;
  let failingSince = 0;
  let toolCalls = 0;
  return () => {
    const { trouble, end } = transcript;
    if (trouble === lastSeen) return false;
    // A tool call between two failures shows that a request got through.
    if (!lastSeen || toolCalls !== transcript.toolCalls) failingSince = Date.now();
    lastSeen = trouble;
    toolCalls = transcript.toolCalls;
    return trouble !== null && !end && (trouble.resetsAt?.getTime() ?? Date.now()) - failingSince > patienceMs;
  };
}

/** Enough for `git handoff` to write from inside a sandbox, without opening the repository's hooks or config. */
export function storeFolders({ commonDir }: Repository): string[] {
  return ['objects', 'handoff', 'refs/handoff', 'refs/handoff-local', 'refs/handoff-remotes', 'refs/notes']
    .map((name) => join(commonDir, name))
    .filter((path) => existsSync(path));
}
