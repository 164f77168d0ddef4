import { statSync } from 'node:fs';
import { HandoffError, invalid, unavailable } from '../../errors.js';
import { ignoring, savePrivateFile } from '../../files.js';
import type { Repository } from '../../git/repository.js';
import { isRejection } from '../../git/transport.js';
import { FETCHED_REFS, NOTES_REF } from '../../model/layout.js';
import { privatePath } from '../context.js';
import { withLock } from '../lock.js';

export const DEFAULT_PREFIX = 'refs/handoff/';
export const BRANCH_PREFIX = 'refs/heads/handoff/';
const DEFAULT_TIMEOUT_SECONDS = 60;
const MAX_TIMEOUT_SECONDS = 86_400;
const TIMER_SLACK_MS = 20;
const GLOBS = {
  ledger: ['ledger*', 'notes*'],
  attachments: ['reports*', 'work/*'],
  checkpoint: ['checkpoint*'],
  join: ['ledger*', 'notes*', 'checkpoint*'],
};
/** Its time is when the remote last failed to answer in time. */
export const HUNG_FILE = 'remote-hung';

/** Which of the store's refs to fetch. The notes go with the ledger, and attachments are reports and carried work. */
export type Scope = keyof typeof GLOBS | 'all';

/** The remote that decides the order of the ledger, and the names that the store's refs have there. */
export class Home {
  readonly remote: string;
  readonly prefix: string;
  private readonly stepMs: number;
  private deadline = Number.POSITIVE_INFINITY;

  constructor(
    { config }: Repository,
    remote: string,
    prefix: string = config.get('handoff.refprefix') ?? DEFAULT_PREFIX,
  ) {
    this.remote = remote;
    this.prefix = prefix.replace(/\/?$/, '/');
    // Pruning and fetching act on all that is under the prefix, so it must be a folder of our own.
    if (!/^refs\/(handoff|(?!handoff\/)[\w-]+(\/[\w-]+)+)\/$/.test(this.prefix)) {
      throw invalid(
        'invalid-config',
        `handoff.refPrefix is '${prefix}', which is not a folder such as '${BRANCH_PREFIX}'`,
      );
    }
    this.stepMs = durationSetting(config, 'handoff.timeout', DEFAULT_TIMEOUT_SECONDS);
  }

  /** The time allowed for the next fetch or push. */
  get timeoutMs(): number {
    return Math.max(1, Math.min(this.stepMs, this.deadline - performance.now()));
  }

  get hasDeadline(): boolean {
    return Number.isFinite(this.deadline);
  }

  /** Whether the deadline has come. A timer may fire a little ahead of the clock. */
  get isLate(): boolean {
    return performance.now() > this.deadline - TIMER_SLACK_MS;
  }

  /** The same remote, with `ms` for all its fetches and pushes together, or `handoff.timeout` if that is less. */
  within(repository: Repository, ms: number): Home {
    const bounded = new Home(repository, this.remote, this.prefix);
    bounded.finishWithin(Math.min(ms, this.timeoutMs));
    return bounded;
  }

  /** Bounds all later fetches and pushes together. */
  finishWithin(ms: number): void {
    this.deadline = performance.now() + ms;
  }

  /**
   * Lets one of this clone's processes at a time talk to the remote. The deadline also bounds the wait for that. When one
   * has waited out a remote that hangs, all who stood behind it fail with it, instead of each waiting again.
   */
  inTurn<Result>(
    repository: Repository,
    work: () => Promise<Result>,
    whileWaiting?: () => Promise<void>,
  ): Promise<Result> {
    const mark = privatePath(repository, HUNG_FILE);
    const since = performance.now();
    const markedAt = (): number | undefined => statSync(mark, { throwIfNoEntry: false })?.mtimeMs;
    const markBefore = markedAt();
    const assertNotHung = (): void => {
      if (markedAt() !== markBefore) throw this.unreachable('it did not answer the command that this one waited for');
    };
    const markIfHung = (error: unknown): never => {
      const timedOut =
        error instanceof HandoffError &&
        error.code === 'remote-unreachable' &&
        performance.now() - since >= this.stepMs;
      if (timedOut && !this.hasDeadline) ignoring([], () => savePrivateFile(mark, '', { durable: false }));
      throw error;
    };
    const inTurn = (): Promise<Result> => {
      assertNotHung();
      return work().catch(markIfHung);
    };
    return withLock(repository, 'remote', inTurn, () => {
      if (this.isLate) throw this.unreachable('another command is still waiting for it');
      assertNotHung();
      return whileWaiting?.();
    });
  }

  /** `name` is 'ledger', 'reports', 'notes' or 'work/…'. */
  remoteRef(name: string): string {
    return name === 'notes' && this.prefix === DEFAULT_PREFIX ? NOTES_REF : `${this.prefix}${name}`;
  }

  fetchedRef(name: string): string {
    return `${FETCHED_REFS}${this.remote}/${name}`;
  }

  /** Globs, as an exact refspec for a ref that is missing would fail the user's `git fetch`. */
  get refspecs(): string[] {
    const all = `+${this.prefix}*:${this.fetchedRef('*')}`;
    return this.prefix === DEFAULT_PREFIX ? [all, `+${NOTES_REF}*:${this.fetchedRef('notes*')}`] : [all];
  }

  refspecsFor(scope: Scope): string[] {
    if (scope === 'all') return this.refspecs;
    return GLOBS[scope].map(
      (glob) => `+${glob === 'notes*' ? `${this.remoteRef('notes')}*` : this.remoteRef(glob)}:${this.fetchedRef(glob)}`,
    );
  }

  unreachable(detail: string): HandoffError {
    return unavailable('remote-unreachable', `cannot reach '${this.remote}': ${detail}`, {
      data: { remote: this.remote },
      hint: "try again later; a change of ownership can be made provisionally by adding '--offline'",
    });
  }

  declined(ref: string, detail: string): HandoffError {
    if (!isRejection(detail)) return this.unreachable(detail);
    const wayRound = `if it has no store yet and takes only branches, run 'git config handoff.refPrefix ${BRANCH_PREFIX}' and then 'git handoff init --remote ${this.remote}'`;
    return unavailable('remote-declined', `'${this.remote}' refused ${ref}: ${detail}`, {
      data: { remote: this.remote, ref },
      hint: [
        "to see what the host accepts, run 'git handoff doctor --probe'",
        "if a rule there wants your address on commits, run 'git config handoff.email ADDRESS'",
        ...(this.prefix === DEFAULT_PREFIX ? [wayRound] : []),
        "where you may not push, add '--offline', and hand a bundle to a clone that may, for 'git handoff sync --from'",
      ].join('\n'),
    });
  }
}

/** A setting that is given in seconds, as milliseconds. */
export function durationSetting(config: Repository['config'], key: string, fallback: number): number {
  const given = config.get(key.toLowerCase());
  const seconds = Number(given ?? fallback);
  if (seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS) return seconds * 1000;
  throw invalid(
    'invalid-config',
    `${key} is '${given}', which is not a number of seconds up to ${MAX_TIMEOUT_SECONDS}`,
    {
      hint: `run 'git config ${key} ${fallback}'`,
    },
  );
}

export function homeOf(repository: Repository): Home | null {
  const remote = repository.config.get('handoff.remote');
  return remote ? new Home(repository, remote) : null;
}

export function requireHome(repository: Repository): Home {
  const home = homeOf(repository);
  if (home) return home;
  throw unavailable('no-home-remote', 'this store is shared, but this clone does not say which remote is its home', {
    hint: "run 'git handoff init --remote NAME', or add '--offline' for a provisional change",
  });
}

export function recordSync(repository: Repository): void {
  ignoring([], () => savePrivateFile(privatePath(repository, 'last-sync'), '', { durable: false }));
}

export function lastSync(repository: Repository): Date | null {
  return statSync(privatePath(repository, 'last-sync'), { throwIfNoEntry: false })?.mtime ?? null;
}
