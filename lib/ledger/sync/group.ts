// Group commit, with no daemon. Whichever process of a clone holds the remote lock leads a round: it fetches once, lets
// each process that waits add its own commit in turn, and pushes once. They talk through small files.
//
// A follower decides for itself, on the commits before its own, exactly as it would alone. The push is unforced, so the
// round counts only if nothing came between, and then every decision in it was made on the true ledger.
import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ignoring, savePrivateFile } from '../../files.js';
import type { Repository } from '../../git/repository.js';
import type { PushOutcome } from '../../git/transport.js';
import { isRunning } from '../../launcher/process-tree.js';
import { sha256 } from '../../signing/canonical.js';
import { privatePath } from '../context.js';

export const GROUP_FOLDER = 'group';

export interface Turn {
  /** The remote's tip, and the commit to build on. */
  base: string | null;
  tip: string;
}

/** How a round ended for a follower. `unsent` means that the leader left it out, or gave up before the push. */
export interface RoundEnd {
  status: PushOutcome['status'] | 'unsent';
  detail: string;
}

interface Messages {
  waits: Record<string, never>;
  turn: Turn;
  /** Null if this member of the group adds no commit. */
  built: { tip: string | null };
  end: RoundEnd;
}

const POLL_MS = 4;
/** A follower that takes longer is left for the next round, as rivals elsewhere are racing. */
const TURN_MS = 2000;
const MOST_FOLLOWERS = 32;

/** One process's place in one round. Its name sorts by age. */
export class Ticket {
  readonly name: string;
  private readonly repository: Repository;

  private constructor(repository: Repository, name: string) {
    this.repository = repository;
    this.name = name;
  }

  /** Undefined if the disk refuses. The process then simply waits for the lock. */
  static take(repository: Repository): Ticket | undefined {
    const ticket = new Ticket(repository, `${Date.now()}-${process.pid}-${randomUUID()}`);
    return ticket.say('waits', {}) ? ticket : undefined;
  }

  /** Also clears away what dead processes left. */
  static waiting(repository: Repository): Ticket[] {
    const files = ignoring([], () => readdirSync(privatePath(repository, GROUP_FOLDER))) ?? [];
    const tickets = [...new Set(files.map((file) => file.split('.')[0] as string))]
      .sort()
      .map((name) => new Ticket(repository, name));
    for (const ticket of tickets) if (!ticket.isAlive) ticket.discard();
    return tickets.filter((ticket) => ticket.hear('waits') && !ticket.hear('turn'));
  }

  get isAlive(): boolean {
    const pid = Number(this.name.split('-')[1]);
    return pid > 0 && isRunning(pid);
  }

  say<Kind extends keyof Messages>(kind: Kind, message: Messages[Kind]): boolean {
    const text = JSON.stringify(message);
    const save = (): true => {
      savePrivateFile(this.path(kind), `${sha256(text)}${text}`, { durable: false });
      return true;
    };
    return ignoring([], save) ?? false;
  }

  hear<Kind extends keyof Messages>(kind: Kind): Messages[Kind] | undefined {
    const file = ignoring([], () => readFileSync(this.path(kind), 'utf8')) ?? '';
    return file.startsWith(sha256(file.slice(64))) ? JSON.parse(file.slice(64)) : undefined;
  }

  discard(): void {
    for (const kind of ['waits', 'turn', 'built', 'end']) ignoring([], () => rmSync(this.path(kind)));
  }

  private path(kind: string): string {
    return privatePath(this.repository, GROUP_FOLDER, `${this.name}.${kind}`);
  }
}

/** Gives each waiting process its turn. `end` must be called, with the outcome of pushing `tip`. */
export async function gather(
  repository: Repository,
  start: Turn,
): Promise<{ tip: string; end(outcome: RoundEnd): void }> {
  const members: Ticket[] = [];
  const asked = new Set<string>();
  let { tip } = start;
  while (asked.size < MOST_FOLLOWERS) {
    const ticket = Ticket.waiting(repository).find(({ name }) => !asked.has(name));
    if (!ticket) break;
    asked.add(ticket.name);
    const deadline = ticket.say('turn', { ...start, tip }) ? performance.now() + TURN_MS : 0;
    while (!ticket.hear('built') && ticket.hear('waits') && ticket.isAlive && performance.now() < deadline)
      await sleep(POLL_MS);
    const built = ticket.hear('built');
    if (built) members.push(ticket);
    else ticket.say('end', { status: 'unsent', detail: '' });
    tip = built?.tip ?? tip;
  }
  const end = (outcome: RoundEnd): void => {
    for (const ticket of members) ticket.say('end', outcome);
  };
  return { tip, end };
}
