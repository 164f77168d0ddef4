// The home remote's host, with what it has last said. An answer is asked for again only when its pull request has changed.
import { HandoffError } from '../../errors.js';
import type { Check, Connection, Feedback, Forge, PullRequest, Status } from '../../forges/forge.js';
import type { Repository } from '../../git/repository.js';
import type { Context } from '../../ledger/context.js';
import { homeOf } from '../../ledger/sync/home.js';

interface Details {
  version: string;
  checks?: Check[];
  feedback?: Feedback;
}

export type NoHost = Exclude<Connection, { forge: Forge }>;

/** Null without a home remote. */
export async function connectHost(repository: Repository): Promise<Host | NoHost | null> {
  const home = homeOf(repository);
  if (!home) return null;
  const { connectForge } = await import('../../forges/connect.js');
  const connection = await connectForge(repository, home.remote);
  return connection.forge ? new Host(connection.forge) : connection;
}

export function noHostText({ message, hint }: NoHost): string {
  return `pull requests are neither opened nor followed, as ${message}; ${hint}`;
}

export function isHostError(error: unknown): error is HandoffError {
  return error instanceof HandoffError && error.code.startsWith('forge-');
}

/** Whether the same request may succeed later, with nobody's help. */
export function isHostOutage(error: unknown): boolean {
  return isHostError(error) && ['forge-unreachable', 'forge-rate-limited'].includes(error.code);
}

/** A token may lack this one right, and still serve for the rest. `url` is the pull request's. */
export function postStatus(
  context: Context,
  { forge }: Host,
  url: string,
  commit: string,
  status: Status,
): Promise<void> {
  return forge.postStatus(commit, status).catch((error: unknown) => {
    if (!isHostError(error) || error.code !== 'forge-forbidden') throw error;
    context.warn(`no status was posted on ${url}: ${error.message}`);
  });
}

export class Host {
  readonly forge: Forge;
  private readonly pullRequests = new Map<number, PullRequest>();
  private readonly details = new Map<number, Details>();

  constructor(forge: Forge) {
    this.forge = forge;
  }

  /** As of the last look. */
  latest(number: number | undefined): PullRequest | undefined {
    return number === undefined ? undefined : this.pullRequests.get(number);
  }

  remember(pullRequest: PullRequest): void {
    this.pullRequests.set(pullRequest.number, pullRequest);
  }

  async look(numbers: number[]): Promise<void> {
    if (numbers.length === 0) return;
    const found = await this.forge.look(numbers);
    for (const number of numbers) if (!found.has(number)) this.pullRequests.delete(number);
    for (const pullRequest of found.values()) this.remember(pullRequest);
  }

  /** For a decision that is about to be acted on, which must rest on nothing old. */
  async lookAfresh(number: number): Promise<void> {
    this.details.delete(number);
    await this.look([number]);
  }

  async checksOf(pullRequest: PullRequest): Promise<Check[]> {
    const details = this.detailsOf(pullRequest);
    details.checks ??= pullRequest.ci === null ? [] : await this.forge.checks(pullRequest.head);
    return details.checks;
  }

  async feedbackOn(pullRequest: PullRequest): Promise<Feedback> {
    const details = this.detailsOf(pullRequest);
    details.feedback ??= await this.forge.feedback(pullRequest.number);
    return details.feedback;
  }

  private detailsOf({ number, version }: PullRequest): Details {
    const known = this.details.get(number);
    const details = known?.version === version ? known : { version };
    this.details.set(number, details);
    return details;
  }
}
