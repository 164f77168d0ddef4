// What the failure of a job means for its tasks and for the run.

/** So many lasting failures in a row show a fault of the machine's, which would meet every task. */
export const MOST_FAILURES_IN_A_ROW = 5;

/** Only the way to the home remote failed. */
const OUTAGES = ['remote-unreachable', 'outcome-unknown', 'contended'];
/** Someone else moved the task, or the target, first. */
const LOST_RACES = [
  'ownership-changed',
  'claim-lost',
  'not-holder',
  'wrong-state',
  'handoff-changed',
  'not-submitted',
  'submission-changed',
  'being-landed',
  'queue-changed',
  'target-moved',
];
/** These concern one task, or the target. They say nothing of the machine, and a second try would meet them again. */
const OBSTACLES = [
  'work-missing',
  'cannot-stack',
  'setup-failed',
  'target-red',
  'bad-policy',
  'target-busy',
  'target-refused',
  'lfs-refused',
];

export type FailureKind = 'bug' | 'outage' | 'lost-race' | 'obstacle' | 'fault';

export interface JobFailure {
  kind: FailureKind;
  /** The run is being stopped, which makes jobs fail. */
  isStopping: boolean;
  /** The task's previous job failed too, and nothing about the task has changed since. */
  isRepeat: boolean;
  /** The task's jobs have met nothing but outages for longer than the run waits for its remote. */
  isOutageTooLong: boolean;
  /** How many tasks were put aside for a fault or an outage since an attempt last ran to its end. */
  failuresInARow: number;
}

/** `put-aside-and-count` also adds to the failures in a row. */
export type Response = 'try-again' | 'await-remote' | 'put-aside' | 'put-aside-and-count' | 'end-run';

/** `code` is undefined for an error that is not one of ours. */
export function failureKindOf(code: string | undefined): FailureKind {
  if (code === undefined) return 'bug';
  if (OUTAGES.includes(code)) return 'outage';
  if (LOST_RACES.includes(code)) return 'lost-race';
  return OBSTACLES.includes(code) ? 'obstacle' : 'fault';
}

export function responseTo({ kind, isStopping, isRepeat, isOutageTooLong, failuresInARow }: JobFailure): Response {
  if (kind === 'bug') return 'end-run';
  if (isStopping) return 'try-again';
  if (kind === 'obstacle') return 'put-aside';
  if (kind === 'outage' && !isOutageTooLong) return 'await-remote';
  // A second failure with the task unchanged is taken as lasting, so the job is not tried again.
  if (kind !== 'outage' && !isRepeat) return 'try-again';
  if (kind === 'lost-race') return 'put-aside';
  return failuresInARow + 1 >= MOST_FAILURES_IN_A_ROW ? 'end-run' : 'put-aside-and-count';
}
