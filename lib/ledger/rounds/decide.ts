// The decisions of a write that the home remote must accept. They are pure: lead.ts and follow.ts do the work.
//
// A round is one fetch and one push. The process that holds the clone's remote lock leads it, and those that wait for the
// lock follow: each adds its own commit to the leader's push. A write takes part in rounds until one settles it.
import { type Entry, taskOf } from '../../model/state.js';
import type { RoundEnd } from '../sync/group.js';

/** How a write goes into its next round. */
export interface Approach {
  /** It waits for the lock, and adds its commit to nobody else's push. */
  mustLead: boolean;
  /** It takes no followers. */
  mustPushAlone: boolean;
  /** If set, only the unpushed operations that bear on these tasks go along, so that the round is quick enough to win. */
  narrowTo: Set<string | null> | undefined;
}

/** What a write saw of a round that has ended. */
export type Round =
  | {
      role: 'leader';
      status: RoundEnd['status'];
      /** Followers' commits were in the push. */
      hadFollowers: boolean;
      /** The clone has many unpushed operations, which make its rounds slow. */
      hasBacklog: boolean;
      entries: Entry[];
    }
  | {
      role: 'follower';
      status: RoundEnd['status'];
      /** An `answer` is a refusal or an earlier receipt. It may rest on the commits before it, so it stands only if they do. */
      share: 'commit' | 'answer' | 'nothing';
    };

export type Verdict = 'confirm' | 'give-answer' | 'try-again' | 'report-declined' | 'report-unknown';

/** What a write must send before its commit. */
export interface SendAhead {
  /** It changes which reports may be shared, so those at the remote are brought into line first. */
  holdsBackReports: boolean;
  /** A waiting receiver checks a handoff's reports as soon as it sees the handoff, and would take it for degraded. */
  sharesReports: boolean;
}

const HANDOFF_TYPES = ['yield', 'recover', 'offer'];
const REPORT_RULE_TYPES = ['redact', 'share'];

/** Others must not wait for a write's slow work, and only the leader can move a branch in the same push. */
export function firstApproach({ isSlow, movesBranch }: { isSlow: boolean; movesBranch: boolean }): Approach {
  return { mustLead: isSlow || movesBranch, mustPushAlone: movesBranch, narrowTo: undefined };
}

export function afterRound(approach: Approach, round: Round): { verdict: Verdict; approach: Approach } {
  return { verdict: verdictOn(round), approach: nextApproach(approach, round) };
}

function verdictOn(round: Round): Verdict {
  const { status } = round;
  if (round.role === 'follower' && round.share !== 'commit')
    return status === 'accepted' && round.share === 'answer' ? 'give-answer' : 'try-again';
  if (status === 'accepted') return 'confirm';
  if (status === 'unknown') return 'report-unknown';
  // The host may have refused a shared push for any commit in it, so only a push of this write alone is a verdict on it.
  const wasAlone = round.role === 'leader' && !round.hadFollowers;
  return status === 'declined' && wasAlone ? 'report-declined' : 'try-again';
}

function nextApproach(approach: Approach, round: Round): Approach {
  const { status } = round;
  if (round.role === 'follower')
    return status === 'declined' || status === 'unsent' ? { ...approach, mustLead: true } : approach;
  if (status === 'declined' && round.hadFollowers) return { ...approach, mustLead: true, mustPushAlone: true };
  if (status === 'outrun' && round.hasBacklog)
    return { ...approach, narrowTo: new Set(round.entries.flatMap(tasksNamedBy)) };
  return approach;
}

/** A narrowed round lacks the rest of the backlog, so it can be trusted only about the tasks that it was narrowed to. */
export function staysWithin(narrowTo: Set<string | null>, entries: Entry[]): boolean {
  return entries.every((entry) => entry.type === 'add' || narrowTo.has(taskOf(entry)));
}

/** Only a leader can send anything ahead of its commit. */
export function needsToLead(entries: Entry[]): boolean {
  return hasAny(entries, [...HANDOFF_TYPES, ...REPORT_RULE_TYPES]);
}

export function whatGoesAhead(entries: Entry[]): SendAhead {
  const isForQueue = entries.some(({ annotations }) => annotations?.submission || annotations?.queued);
  return {
    holdsBackReports: hasAny(entries, REPORT_RULE_TYPES),
    sharesReports: hasAny(entries, HANDOFF_TYPES) && !isForQueue,
  };
}

function hasAny(entries: Entry[], types: string[]): boolean {
  return entries.some(({ type }) => types.includes(type));
}

function tasksNamedBy(entry: Entry): (string | null)[] {
  const { body } = entry;
  return [taskOf(entry), ...('definition' in body ? [...body.definition.after, body.definition.parent] : [])];
}
