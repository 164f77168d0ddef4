// Says how a run ended, from what the agent printed and how its process ended. Exit 0 alone never means finished.
import { formatBytes, LIMITS } from '../../limits.js';
import { formatDuration } from '../../views/text.js';
import type { Driver, Transcript, TurnOptions } from './runner.js';
import type { AgentExit, Controls } from './supervise.js';
import { overrunOf } from './transcript.js';
import { resetTimeIn, type Trouble, troubleIn } from './trouble.js';

export interface Conclusion {
  /**
   * - `finished`: it ended its turn by itself. Only the ledger says whether the work is done.
   * - `usage-limit`, `outage`, `not-logged-in`: another task would fare no better with this agent.
   * - `failed`: any other failure.
   * - `killed`: it was ended before it said how its turn went.
   * - `lost-session`: the session to continue is gone, and it did nothing.
   */
  outcome: 'finished' | Trouble['kind'] | 'failed' | 'killed' | 'lost-session';
  /** The final reply, or else why there is none. The reason may quote the program, and so hold paths. */
  text: string;
  /** How it ended, in our own words. It quotes nothing, so it may leave this machine. */
  summary: string;
  /** When a usage limit ends, if the agent said. */
  resetsAt: Date | null;
}

type Request = Pick<TurnOptions, 'maxRequests'> & Controls & { continues: boolean };

/** `stderrTail` is the end of standard error. */
export function conclude(
  driver: Driver,
  request: Request,
  transcript: Transcript,
  exit: AgentExit,
  stderrTail: string,
): Conclusion {
  const { end, message } = transcript;
  const { stopped, signal, exitStatus } = exit;

  const overrun = overrunOf(driver, transcript, request.maxRequests);
  if (overrun) return concluded('failed', 'it reached its bound on model requests', overrun);
  if (stopped === 'overflow') return concluded('failed', `it printed more than ${formatBytes(LIMITS.report)}`);
  if (driver.reader ? end === 'finished' : exitStatus === 0 && !stopped)
    return concluded('finished', 'it finished', message);
  if (stopped === 'interrupted') return concluded('killed', 'it was interrupted');
  // An agent that ran out of time while it repeated a failing request is not at fault.
  if (stopped && transcript.trouble) return fromTrouble(transcript.trouble);
  if (stopped === 'timeout') return concluded('killed', `it timed out after ${formatDuration(request.timeoutMs ?? 0)}`);
  if (stopped === 'silence')
    return concluded('killed', `it printed nothing for ${formatDuration(request.silenceMs ?? 0)}`);
  if (stopped || signal) return concluded('killed', `${signal ?? 'SIGTERM'} ended it`);

  const error = end && end !== 'finished' ? end.error : undefined;
  const text = error ?? `it exited with status ${exitStatus}${stderrTail ? `: ${stderrTail}` : ', and no reply'}`;
  if (request.continues && driver.lostSession?.test(`${text}\n${stderrTail}`))
    return concluded('lost-session', 'its conversation is gone', text);
  const kind = driver.exits?.[exitStatus ?? 0];
  if (kind) return fromTrouble({ kind, message: text, resetsAt: resetTimeIn(`${text}\n${stderrTail}`) });
  const trouble = transcript.trouble ?? (driver.reader && !error ? troubleIn(fatalPart(stderrTail, transcript)) : null);
  return trouble
    ? fromTrouble(trouble)
    : concluded('failed', error ? 'it reported an error' : `it exited with status ${exitStatus}`, text);
}

function concluded(outcome: Conclusion['outcome'], summary: string, text = summary): Conclusion {
  return { outcome, summary, text, resetsAt: null };
}

function fromTrouble({ kind, message, resetsAt }: Trouble): Conclusion {
  return {
    outcome: kind,
    summary: `it cannot go on (${kind})`,
    text: message,
    resetsAt: kind === 'usage-limit' ? resetsAt : null,
  };
}

/** Once a session has begun, standard error also holds warnings, such as of an MCP server that is down. */
function fatalPart(stderrTail: string, { session }: Transcript): string {
  return /^\w*error\b[\s\S]*/im.exec(stderrTail)?.[0] ?? (session === null ? stderrTail : '');
}
