// What the server and an exported file give the app. Both sides import this file, so it holds types alone.
import type {
  AttemptView,
  MorningReport,
  Need,
  ProposalView,
  ReviewReply,
  ReviewRound,
  RunStatus,
  TaskState,
  TaskView,
} from '../generated/types.js';

export type Tone = 'attention' | 'active' | 'queued' | 'good' | 'bad' | 'ready' | 'plain';

/** The list in which a task stands. Each task is in exactly one. */
export type Group = 'needs' | 'running' | 'landing' | 'ready' | 'later' | 'blocked' | 'done' | 'abandoned';

export interface TaskRow {
  uid: string;
  name: string;
  title: string;
  group: Group;
  /** Where it stands, in the terminal's words. */
  status: string;
  tone: Tone;
  priority: number;
  labels: string[];
  updatedAt: string;
  awaitsReview: boolean;
  /** One line on why it stands there. */
  detail?: string;
  /** The detail says who holds the task, so that agent's live words may follow it. */
  namesHolder?: boolean;
  /** Only a row with its detail has it. */
  obstacle?: Obstacle;
}

/** Why a submission will not simply land. */
export interface Obstacle {
  /** Otherwise it waits. */
  goesBack: boolean;
  text: string;
}

/** The first of some rows, and how many there are. */
export interface Rows {
  rows: TaskRow[];
  total: number;
}

/** What the lists, the search and the graph know of each task. */
export interface IndexedTask {
  row: TaskRow;
  state: TaskState;
  isGoal: boolean;
  parent: string | null;
  after: string[];
  agents: string[];
  /** All that was written about it. */
  text: string;
}

export interface ListQuery {
  group?: string;
  search?: string;
  label?: string;
  agent?: string;
  /** Only the tasks below the one of this name. */
  under?: string;
  page?: string;
}

export interface Listing extends Rows {
  /** How many rows come before these. */
  offset: number;
  /** Of the tasks that pass the other filters. */
  counts: Record<Group, number>;
  labels: string[];
  agents: string[];
}

export interface GoalRow {
  name: string;
  title: string;
  status: string;
  tone: Tone;
  done: number;
  total: number;
  costUsd?: number | null;
}

export interface Graph {
  /** The goal, or the task whose neighbours are drawn. */
  subject: TaskRow;
  nodes: { row: TaskRow; isFound: boolean; isOutside: boolean }[];
  /** `to` waits for `from`, as its dependency or as its part. */
  edges: { from: string; to: string; isPart: boolean }[];
  total: number;
}

export interface Morning extends Pick<MorningReport, 'since' | 'agents' | 'costUsd'> {
  needs: Rows;
  running: Rows;
  landing: Rows;
  returned: Rows;
  stuck: Rows;
  landed: Rows;
  goals: GoalRow[];
  /** How many accepted tasks, other than goals, wait for a worker or for another task. */
  waiting: number;
  taskCount: number;
  /** The commits of the ledger that failed verification. */
  rejected: string[];
}

export interface Happening {
  id: string;
  time: string;
  agent: string;
  machine: string;
  what: string;
  tone: Tone;
  text: string;
  report?: string;
  /** What a handoff says, under each heading. */
  points?: [heading: string, texts: string[]][];
  setAside?: string;
}

export interface Attempt extends AttemptView {
  /** The report of the check that failed. */
  report: string | null;
}

export interface TaskDetail {
  row: TaskRow;
  /** Its `goal` is set only if it is one itself. */
  task: Omit<TaskView, 'notes' | 'evidence' | 'results' | 'setAside' | 'after' | 'parent' | 'children'>;
  /** The envelope that last changed its state. An action holds only while it is still this one. */
  ownership: string;
  need: Need | null;
  /** Why it is blocked, abandoned or sent back. */
  reason: string | null;
  requires: string[];
  proposal: ProposalView | null;
  /** From the top down to its parent. */
  above: TaskRow[];
  after: Rows;
  parts: Rows;
  dependents: Rows;
  standsOn: Rows;
  attempts: Attempt[];
  timeline: Happening[];
  /** How many envelopes come before the timeline's first. */
  earlier: number;
}

export interface Range {
  from: string;
  to: string;
}

export interface Review extends Omit<ReviewReply, 'diff' | 'previous' | 'concerns'> {
  row: TaskRow;
  diff: Range;
  previous: (Omit<ReviewRound, 'diff'> & { diff: Range | null }) | null;
  concerns: string[];
  /** Whether the person at this board made the work, or has an approval of it that counts. */
  part: 'author' | 'approver' | null;
}

export interface ChangedFile {
  path: string;
  /** Its name before a rename. */
  oldPath: string | null;
  status: 'added' | 'deleted' | 'renamed' | 'changed';
  kind: 'test' | 'source' | 'docs' | 'generated' | 'lockfile';
  /** In words, unless it is a plain file or an executable that stays one. */
  mode: string | null;
  added: number;
  removed: number;
  isBinary: boolean;
  /** The blobs of a binary file that is named like a picture. */
  images: { before: string | null; after: string | null } | null;
  /** Why it is not shown until it is asked for. Its `patch` is then null. */
  folded: string | null;
  patch: string | null;
}

export interface Change {
  range: Range;
  files: ChangedFile[];
}

export interface Report {
  sha256: string;
  size: string;
  /** Its start and its end, if it is long. */
  text: string;
  /** The latest runs that printed it. */
  runs: { envelope: string; task: string; label: string; outcome: string; passed: boolean; time: string }[];
}

export interface Signatures {
  store: string;
  keys: { name: string; fingerprint: string; role: string }[];
}

/** Each thing that the app can ask for, with what names it. */
interface Resources {
  morning: [{ since?: string }, Morning];
  tasks: [ListQuery, Listing];
  goals: [Record<never, never>, GoalRow[]];
  graph: [{ name: string; find?: string }, Graph];
  task: [{ name: string }, TaskDetail];
  report: [{ sha256: string }, Report];
  signatures: [Record<never, never>, Signatures];
  review: [{ name: string }, Review];
  /** Without `from`, the change starts where `to` left the target. */
  change: [{ from?: string; to: string }, Change];
  /** A file that git takes for binary is read as text. */
  patch: [Range & { index: string }, { patch: string }];
  image: [{ blob: string }, { url: string | null }];
  /** Without `log`, the latest words. */
  words: [{ name: string; log?: string }, { text: string }];
}

export type Resource = keyof Resources;
export type ParamsOf<Name extends Resource> = Resources[Name][0];
export type DataOf<Name extends Resource> = Resources[Name][1];

export interface Problem {
  code: string;
  message: string;
  hint: string | null;
}

export interface ActionResult {
  said: string;
  warnings: string[];
}

/** What the server says each second. */
export interface Pulse {
  /** It changes whenever a view may have. */
  version: string;
  agent: string;
  /** Null for a store that is local. */
  remote: { name: string; problem: string | null; lastSync: string | null } | null;
  run: RunStatus | null;
  /** By a task's identity, the last line of what runs for it in this clone. */
  saying: Record<string, string>;
}

interface CommonBoot {
  store: string;
  project: string;
}

export interface LiveBoot extends CommonBoot {
  kind: 'live';
  pulse: Pulse;
  resumeKey: string;
}

export interface ExportBoot extends CommonBoot {
  kind: 'export';
  madeAt: string;
  morning: Morning;
  index: IndexedTask[];
  /** The tasks that are here in full. */
  tasks: TaskDetail[];
  reports: Report[];
  signatures: Signatures;
}

export type Boot = LiveBoot | ExportBoot;
