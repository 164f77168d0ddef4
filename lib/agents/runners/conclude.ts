// Says how a run ended, from what the agent printed and how its process ended. Exit 0 alone never means finished.
import { formatBytes, LIMITS } from '../../limits.js';
import { formatDuration } from '../../views/text.js';
import type { Driver, Transcript, Turn } from './runner.js';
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
  /** When a usage limit ends, if the agent said. */
  resetsAt: Date | null;
}

type Request = Pick<Turn, 'maxRequests'> & Controls & { continues: boolean };

/** `complaint` is the end of standard error. */
export function conclude(
  driver: Driver,
  request: Request,
  transcript: Transcript,
  exit: AgentExit,
  complaint: string,
): Conclusion {
  const { end, message } = transcript;
  const { stopped, signal, exitStatus } = exit;
  const as = (outcome: Conclusion['outcome'], text: string): Conclusion => ({ outcome, text, resetsAt: null });

  const overrun = overrunOf(driver, transcript, request.maxRequests);
  if (overrun) return as('failed', overrun);
  if (stopped === 'overflow') return as('failed', `it printed more than ${formatBytes(LIMITS.report)}`);
  if (driver.reader ? end === 'finished' : exitStatus === 0 && !stopped) return as('finished', message);
  if (stopped === 'interrupted') return as('killed', 'it was interrupted');
  // An agent that ran out of time while it repeated a failing request is not at fault.
  if (stopped && transcript.trouble) return fromTrouble(transcript.trouble);
  if (stopped === 'timeout') return as('killed', `it timed out after ${formatDuration(request.timeoutMs ?? 0)}`);
  if (stopped === 'silence') return as('killed', `it printed nothing for ${formatDuration(request.silenceMs ?? 0)}`);
  if (stopped || signal) return as('killed', `${signal ?? 'SIGTERM'} ended it`);

  const error = end && end !== 'finished' ? end.error : undefined;
  const text = error ?? `it exited with status ${exitStatus}${complaint ? `: ${complaint}` : ', and no reply'}`;
  if (request.continues && driver.lostSession?.test(`${text}\n${complaint}`)) return as('lost-session', text);
  const kind = driver.exits?.[exitStatus ?? 0];
  if (kind) return fromTrouble({ kind, message: text, resetsAt: resetTimeIn(`${text}\n${complaint}`) });
  const trouble = transcript.trouble ?? (driver.reader && !error ? troubleIn(fatalPart(complaint, transcript)) : null);
  return trouble ? fromTrouble(trouble) : as('failed', text);
}

function fromTrouble({ kind, message, resetsAt }: Trouble): Conclusion {
  return { outcome: kind, text: message, resetsAt: kind === 'usage-limit' ? resetsAt : null };
}

/** Once a session has begun, standard error also holds warnings, such as of an MCP server that is down. */
function fatalPart(complaint: string, { session }: Transcript): string {
  return /^\w*error\b[\s\S]*/im.exec(complaint)?.[0] ?? (session === null ? complaint : '');
}
