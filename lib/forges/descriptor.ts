// What differs from one kind of host to the next. safe-forge.ts adds what is the same for all.
import type { Environment } from '../git/git.js';
import type { Client } from './client.js';
import type {
  Forge,
  ForgeKind,
  MergeOutcome,
  MergeWording,
  Proposal,
  PullRequest,
  Review,
  Status,
  Thread,
} from './forge.js';

export interface Descriptor {
  kind: ForgeKind;
  name: string;
  /** The hosts that are of this kind for certain. */
  publicHosts: RegExp;
  /** The host names that suggest this kind. */
  likelyHosts: RegExp;
  /** Where the API of the repository with this page is. The token is sent to that origin alone. */
  apiUrl(page: URL): string;
  headers: Record<string, string>;
  /** The host's advice on the time between two writes, and between two merges. */
  pace(page: URL): { writeMs: number; mergeMs: number };
  tokenVariables(env: Environment, page: URL): TokenVariable[];
  /** The host's own program, which prints the token that it keeps for a host. */
  tokenCommand?(host: string): string[];
  /** Whether the API takes a login and password. Otherwise what git has as the password is sent as a token. */
  takesPassword: boolean;
  /** The way to get a token, as a hint. */
  loginHint(page: URL): string;
  /** What follows the repository's page in the address of an issue. The one group is its number. */
  issuePath: RegExp;
  open(client: Client, page: URL): HostApi;
}

export interface TokenVariable {
  name: string;
  /** The host that the variable is meant for, as a name or an address. Undefined if nothing says. */
  host: string | undefined;
}

/** One host's calls. A write is sent at most once, and makes no check for an earlier one. */
export interface HostApi
  extends Pick<
    Forge,
    'access' | 'protection' | 'updatePullRequest' | 'closePullRequest' | 'look' | 'checks' | 'jobLog'
  > {
  findNumber(branch: string): Promise<number | null>;
  /** Looks only among the latest that were closed or merged. */
  findEnded(branch: string, head: string): Promise<number | null>;
  /** Gives the new number. */
  create(proposal: Proposal): Promise<number>;
  postStatus(commit: string, status: Status): Promise<void>;
  discussion(number: number): Promise<Discussion>;
  canWrite(account: Account, number: number): Promise<boolean>;
  comment(number: number, text: string): Promise<void>;
  reply(number: number, thread: PostedThread, text: string): Promise<void>;
  /** Null if the reply does not tell what came of it. Throws `forge-refused` if the host says no. */
  merge(
    pullRequest: PullRequest,
    wording?: MergeWording,
  ): Promise<Extract<MergeOutcome, { outcome: 'merged' | 'queued' }> | null>;
}

export interface Account {
  login: string;
  /** What the host knows its rights by. Null for one that can have none, such as a deleted account. */
  id: string | null;
}

/** A comment as the host has it. */
export interface Post {
  id: string;
  account: Account;
  /** The token's own account wrote it. */
  isOwn: boolean;
  body: string;
  createdAt: string;
  /** As in `Comment`. Without it, the time decides. */
  order?: number;
  url: string | null;
}

export interface PostedReview extends Post {
  verdict: Review['verdict'] | 'dismissed';
  commit: string | null;
}

export interface PostedThread extends Omit<Thread, 'comments'> {
  /** The line in the old version of the file, for a host whose replies must name it. */
  oldLine?: number;
  posts: Post[];
}

export interface Discussion {
  reviews: PostedReview[];
  /** Only those that are not resolved. */
  threads: PostedThread[];
  posts: Post[];
}
