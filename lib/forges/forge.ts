// What the rest of the program knows of a git host, whichever host it is. `connectForge` in connect.ts gives one.
//
// Every method may throw a HandoffError with one of these codes:
//   forge-unreachable   an outage, a time limit or a lost reply. The call is safe to repeat.
//   forge-rate-limited  the host asks for a pause. `data.retryAt` says until when, and nothing is sent before then.
//   forge-unauthorized  the host does not accept the token.
//   forge-forbidden     the token lacks a right, or does not see the repository.
//   forge-refused       the host understood the request and said no.
//
// Text is sent as it is given. Pass whatever a user or an agent wrote through `inertText` or `inertTitle` first.

export type ForgeKind = 'github' | 'gitlab' | 'gitea' | 'forgejo';

/** At this pace, fifty pull requests that do not change take less than a tenth of GitHub's hourly quota. */
export const LOOK_INTERVAL_MS = 30_000;

export interface Forge {
  readonly kind: ForgeKind;
  /** The repository's page, such as `https://github.com/owner/name`. */
  readonly webUrl: string;
  /** Where the token came from, such as `GH_TOKEN` or `gh`. Never the token itself. */
  readonly tokenSource: string;

  access(): Promise<Access>;
  protection(branch: string): Promise<Protection>;

  /**
   * The open pull request from this branch of the repository itself. A fork's branch of the same name is not one.
   * Failing that, one that was lately closed or merged with `endedAt` as its head.
   */
  findPullRequest(branch: string, options?: { endedAt?: string }): Promise<PullRequest | null>;
  /** Gives the branch's open pull request as it is, if there is one, so a repeat never opens a second. */
  openPullRequest(proposal: Proposal): Promise<PullRequest>;
  updatePullRequest(number: number, changes: Partial<Omit<Proposal, 'branch'>>): Promise<void>;
  closePullRequest(number: number): Promise<void>;
  /** The cheap way to poll. A number that the host does not know is left out. */
  look(numbers: number[]): Promise<Map<number, PullRequest>>;

  /** The newest result of each check and status on a commit, ours included. Empty if none has reported. */
  checks(commit: string): Promise<Check[]>;
  /** The end of a job's log, for `failingPart`. Null if the host has none, as for a status from another service. */
  jobLog(check: Check): Promise<string | null>;
  /** Does nothing if the commit has just that status already. */
  postStatus(commit: string, status: Status): Promise<void>;

  feedback(number: number): Promise<Feedback>;
  /** Posts once for each `key`, however often it is called. A key may be any text. */
  comment(number: number, text: string, key: string): Promise<void>;
  /** Posts once for each thread and `key`, and not at all in a thread that has been resolved. */
  reply(number: number, thread: Thread, text: string, key: string): Promise<void>;

  /** Merges `head` and no other commit, by a method that the repository allows, if it waits for nothing. Safe to repeat. */
  merge(number: number, head: string, wording?: MergeWording): Promise<MergeOutcome>;

  /** The N for `Closes #N`, if `url` is the page of an issue of this very repository. */
  issueNumber(url: string): number | null;
}

export type Connection =
  { forge: Forge } | { forge: null; why: 'unknown-host' | 'no-token'; message: string; hint: string };

export interface Access {
  /** The account that the token acts as. */
  login: string;
  /** What the token lacks for pull requests, each as a phrase such as "write access to the repository". */
  lacks: string[];
  defaultBranch: string;
}

export interface Protection {
  /** Some rule covers the branch, be it only against deletion. */
  isProtected: boolean;
  /** Whether this account may push straight to it. Null where the host does not tell. */
  mayPush: boolean | null;
  /** The rules that the host shows, each as a phrase such as "1 approval" or "signed commits". */
  rules: string[];
}

export interface Proposal {
  branch: string;
  base: string;
  title: string;
  body: string;
}

/**
 * What keeps the host from merging. `checking` means that it has not made up its mind yet. Gitea cannot tell that from a
 * conflict, so it has both: only a trial merge here shows which it is.
 */
export type Obstacle =
  | 'checking'
  | 'draft'
  | 'conflict'
  | 'behind'
  | 'ci-running'
  | 'ci-failed'
  | 'approval'
  | 'changes-requested'
  | 'threads'
  | 'queue'
  | 'rules';

export type CheckState = 'pending' | 'passed' | 'failed';

export interface PullRequest extends Proposal {
  number: number;
  url: string;
  state: 'open' | 'merged' | 'closed';
  /** The commit at the tip of its branch. A host may take some seconds to notice a push. */
  head: string;
  /** The commit that the base got, once it is merged. */
  mergeCommit: string | null;
  /** All checks of the head taken together, required or not. Null if none has reported. */
  ci: CheckState | null;
  /** Empty for an open one whose rules are met and whose checks have all passed, and for one that is not open. */
  waitsFor: Obstacle[];
  /** Changes with the head, its checks, the reviews and the comments. Until it does, `checks` and `feedback` need no call. */
  version: string;
}

export interface Check {
  name: string;
  /** A job that was skipped, or that is allowed to fail, has passed. */
  state: CheckState;
  /** It stays pending until a person starts or allows it. */
  isManual?: true;
  /** What the check says of itself. */
  summary: string;
  url: string | null;
  /** The host's id of the job, if it may have a log. */
  job: string | null;
}

export interface Status {
  name: string;
  state: CheckState;
  summary: string;
  url?: string;
}

export interface Author {
  login: string;
  /** Only what such an author wrote may reach an agent. */
  canWrite: boolean;
}

export interface Comment {
  id: string;
  author: Author;
  /** Without our hidden marker. */
  body: string;
  createdAt: string;
  /** A comment in a thread that came after a review by the same author has a greater one than that review. */
  order: number;
  url: string | null;
  /** This program posted it. The account alone does not tell, as its owner may comment by hand too. */
  isOurs: boolean;
}

export interface Review extends Comment {
  verdict: 'approved' | 'changes-requested' | 'commented';
  /** The commit that it judged. Null where the host does not tell. */
  commit: string | null;
}

export interface Thread {
  id: string;
  /** Null for a thread on the whole pull request. */
  path: string | null;
  /** In the new version of the file. Null for a thread on a whole file, or on a line that was taken away. */
  line: number | null;
  /** The commit on which it was started. */
  commit: string | null;
  /** Oldest first, and never empty. */
  comments: Comment[];
}

/** Each list is oldest first, and holds strangers' words too: see `Author.canWrite`. */
export interface Feedback {
  /** Without drafts, dismissed reviews, and verdicts since replaced. Requests for changes in a row all stand. */
  reviews: Review[];
  /** Only those that are not resolved. */
  threads: Thread[];
  /** The comments outside any thread. */
  comments: Comment[];
}

/** For the commit that a squash or a merge makes. A merge queue writes its own. */
export interface MergeWording {
  title: string;
  message: string;
}

export type MergeOutcome =
  | { outcome: 'merged'; commit: string }
  /** It is in the host's merge queue, and a later look tells what came of it. */
  | { outcome: 'queued' }
  | { outcome: 'head-moved' }
  /** The host will not merge it now. */
  | { outcome: 'refused'; reason: string };
