// What folding the envelopes produces. None of it is stored outside the cache.
import type { Annotations } from '../generated/annotation-types.js';
import type {
  Author,
  Block,
  CaptureStatement,
  Definition,
  Gate,
  GoalAnnotation,
  HandoffOrigin,
  HandoffStatus,
  Imported,
  LandingAnnotation,
  Operation,
  PullRequestAnnotation,
  PullRequestView,
  ScanStatement,
  ShareStatement,
  Stage,
  StateCounts,
  Statement,
  SubmissionAnnotation,
  TaskState,
} from '../generated/types.js';

export interface Store {
  id: string;
  format: number;
  /** The store that this one was refounded from. */
  predecessor: string | null;
  /** How many operations the ledger holds. */
  sequence: number;
  /** How many envelopes the ledger holds. */
  size: number;
  /** The latest trust envelope, which the next one must name. */
  trust: string;
  /** How reports replicate. Null until a home remote is named. */
  reports: ShareStatement['body']['reports'] | null;
  counts: StateCounts;
  /** Commits that have no effect, and that no admin has voided yet. */
  rejected: RejectedCommit[];
  /** The first commit after an `upgrade`. This program judges neither it nor any later one. */
  unread?: string;
}

export interface RejectedCommit {
  commit: string;
  /** An `invalid` commit was signed by a trusted key and stops writes. An `unauthenticated` one is only reported. */
  verdict: 'unauthenticated' | 'invalid';
  reason: string;
  /** The last valid commit before it. */
  after: string;
  /** It holds a format or a type of envelope that only a newer program knows. */
  newer?: true;
}

export interface TrustedKey {
  fingerprint: string;
  publicKey: string;
  name: string;
  admin: boolean;
  revoked: boolean;
}

export type Observation = CaptureStatement['body'] | ScanStatement['body'];

export interface Claim {
  /** The envelope that made the claim. Safety rests on this, never on the clock or the generation. */
  id: string;
  holder: Author;
  generation: number;
  branch: string | null;
  /** When it was made or last renewed. */
  renewedAt: string;
  /** When its holder last wrote to the task. */
  activeAt?: string;
  expiresAt: string;
}

/** A claim that has ended. */
export interface Run extends Pick<Claim, 'id' | 'holder' | 'generation' | 'branch'> {
  outcome: 'released' | 'yielded' | 'blocked' | 'done' | 'abandoned' | 'interrupted' | 'displaced' | 'set-aside';
}

export interface HandoffState {
  /** The envelope that holds the handoff. */
  id: string;
  origin: HandoffOrigin;
  status: HandoffStatus;
  from: string | null;
  to: string | null;
  worktree: string | null;
  time: string;
  next: string | null;
}

export interface ChildResult {
  /** The child's `done`, `block` or `abandon`. */
  envelope: string;
  delivered: boolean;
}

/** A commit that was offered for landing, and what has become of it. Only annotations change it. */
export interface Submission extends Omit<SubmissionAnnotation, 'gate'> {
  /** The `yield` that made it. */
  id: string;
  gate: Gate;
  /** Whoever submitted this round or an earlier one, this round's last. None of them may approve it. */
  authors: Author[];
  /** The notes that approved it, whether or not the gate counts them. */
  approvals: string[];
  stage: Stage;
  /** The envelope that set the stage. The stage holds only while this is still the task's `ownership`. */
  ownership: string;
  landing: LandingAnnotation | null;
}

export interface Task {
  /** The id of the envelope that created the task. */
  uid: string;
  /** The alias that users type. */
  name: string;
  state: TaskState;
  definition: Definition;
  revision: { id: string; number: number };
  /** The latest envelope that changed the state or the claim. */
  ownership: string;
  generation: number;
  branch: string | null;
  claim: Claim | null;
  /** The latest run of each command, and the latest scan, under the present claim. */
  observations: { envelope: string; observation: Observation }[];
  /** Set by `resume`: from then on, no holder finishes on someone else's word. */
  mustObserve: boolean;
  runs: Run[];
  handoff: HandoffState | null;
  block: Block | null;
  result: string | null;
  /** The latest one. `stageOf` says whether it still stands. */
  submission: Submission | null;
  /** The latest word on its pull request. */
  pullRequest?: PullRequestAnnotation;
  /** It is not offered before this time. */
  deferredUntil?: string;
  /** It is a goal, which no worker gets. */
  goal?: GoalAnnotation;
  /** An agent proposed it. `stageOf` says whether it still waits for a person. */
  wasProposed?: true;
  /** What the agents that were started on it have reported, without its parts. */
  costUsd?: number;
  /** The task during which it came to light. */
  foundDuring?: string;
  /** What a required scan must cover, and what the latest scan that named its repositories did cover. */
  scanRepositories?: string[];
  scanned?: { envelope: string; paths: string[] };
  children: string[];
  dependents: string[];
  results: ChildResult[];
  imported: Imported | null;
  /** The place in the ledger of the envelope that created it. */
  position: number;
  createdAt: string;
  updatedAt: string;
}

/** What lists need, kept beside each task so that they never load the whole of it. */
export type TaskSummary = Pick<
  Task,
  | 'uid'
  | 'name'
  | 'state'
  | 'claim'
  | 'handoff'
  | 'block'
  | 'children'
  | 'deferredUntil'
  | 'costUsd'
  | 'createdAt'
  | 'updatedAt'
> &
  Pick<Definition, 'title' | 'priority' | 'labels' | 'after' | 'parent'> & {
    stage: Stage | null;
    landed: LandingAnnotation | null;
    isGoal?: true;
    pullRequest?: PullRequestView;
  };

/** An envelope at its place in the ledger. */
export type Entry = Statement & {
  id: string;
  /** Its place among the envelopes, from 1. */
  position: number;
  /** Its operation's place among the operations, from 1. */
  sequence: number;
  author: Author;
  time: string;
  operation: Operation;
  /** What its `meta` holds that is known and well-formed. */
  annotations?: Annotations;
  /** Why it has no effect, if it was set aside. */
  setAside?: string;
};

export type EntryOf<Type extends Statement['type']> = Entry & { type: Type };
export type HandoffEntry = EntryOf<'yield' | 'recover' | 'offer'>;

export function isHandoff(entry: Entry): entry is HandoffEntry {
  return entry.type === 'yield' || entry.type === 'recover' || entry.type === 'offer';
}

export const UNFINISHED_STATES: TaskState[] = ['claimed', 'waiting', 'blocked', 'open'];
export const ALL_STATES: TaskState[] = [...UNFINISHED_STATES, 'done', 'abandoned'];

export function hasEnded(task: Pick<Task, 'state'>): boolean {
  return task.state === 'done' || task.state === 'abandoned';
}

export function hasExpired(claim: Claim, time: string): boolean {
  return claim.expiresAt <= time;
}

/** The identity of the task that an entry is about, or null if it is about the store. */
export function taskOf(entry: Entry): string | null {
  return entry.type === 'add' ? entry.id : entry.subject;
}
