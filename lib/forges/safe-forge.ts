// Makes every host's writes safe to repeat. Each first looks whether it is done, and looks again when its outcome is unknown.
import { refused } from '../errors.js';
import type { Client, Clock } from './client.js';
import type { Descriptor, HostApi, Post } from './descriptor.js';
import { hasCode, rateLimited, unreachable } from './failures.js';
import { readFeedback } from './feedback.js';
import type { Forge, ForgeKind, MergeOutcome, MergeWording, Proposal, PullRequest, Status, Thread } from './forge.js';
import { markIn, markOf, withMarker } from './markers.js';
import type { Unanswered } from './unanswered.js';

/** The least that any of the hosts allows. */
const LONGEST = { title: 250, body: 65_000, summary: 140 };

export class SafeForge implements Forge {
  readonly kind: ForgeKind;
  readonly webUrl: string;
  readonly tokenSource: string;
  private readonly api: HostApi;
  private readonly clock: Clock;
  private readonly issuePath: RegExp;
  private readonly mergeGapMs: number;
  private readonly unanswered: Unanswered;
  private turn: Promise<unknown> = Promise.resolve();
  private nextMergeAt = 0;

  constructor(descriptor: Descriptor, client: Client, page: URL, tokenSource: string, unanswered: Unanswered) {
    this.unanswered = unanswered;
    this.kind = descriptor.kind;
    this.webUrl = page.href;
    this.tokenSource = tokenSource;
    this.api = descriptor.open(client, page);
    this.clock = client.clock;
    this.issuePath = descriptor.issuePath;
    this.mergeGapMs = descriptor.pace(page).mergeMs;
  }

  access: Forge['access'] = () => this.api.access();
  protection: Forge['protection'] = (branch) => this.api.protection(branch);
  look: Forge['look'] = (numbers) => this.api.look(numbers);
  checks: Forge['checks'] = (commit) => this.api.checks(commit);
  jobLog: Forge['jobLog'] = async (check) => (check.job === null ? null : this.api.jobLog(check));
  feedback: Forge['feedback'] = (number) => readFeedback(this.api, number);

  async findPullRequest(branch: string, { endedAt }: { endedAt?: string } = {}): Promise<PullRequest | null> {
    const number = (await this.api.findNumber(branch)) ?? (endedAt ? await this.api.findEnded(branch, endedAt) : null);
    return number === null ? null : this.require(number);
  }

  openPullRequest(proposal: Proposal): Promise<PullRequest> {
    return this.writeOnce(
      `the pull request for '${proposal.branch}'`,
      () => this.findPullRequest(proposal.branch),
      async () => this.require(await this.api.create(withinLimits(proposal))),
    );
  }

  async updatePullRequest(number: number, changes: Partial<Omit<Proposal, 'branch'>>): Promise<void> {
    const { title, body, base } = withinLimits(changes);
    if ((title ?? body ?? base) !== undefined) await this.api.updatePullRequest(number, { title, body, base });
  }

  async closePullRequest(number: number): Promise<void> {
    if ((await this.require(number)).state === 'open') await this.api.closePullRequest(number);
  }

  async postStatus(commit: string, status: Status): Promise<void> {
    // GitHub refuses characters of four bytes here.
    const summary = cut(status.summary.replace(/[\s\u{10000}-\u{10ffff}]+/gu, ' ').trim(), LONGEST.summary);
    const posted = (await this.api.checks(commit)).find(({ name }) => name === status.name);
    // GitLab refuses a second `pending`, whatever its words.
    if (posted?.state === status.state && (posted.summary === summary || status.state === 'pending')) return;
    await this.api.postStatus(commit, { ...status, summary });
  }

  async comment(number: number, text: string, key: string): Promise<void> {
    const mark = markOf(key);
    await this.writeOnce(
      `comment ${mark} on #${number}`,
      async () => findMarked((await this.api.discussion(number)).posts, mark),
      () => this.api.comment(number, withMarker(cut(text, LONGEST.body), mark)).then(() => true),
    );
  }

  async reply(number: number, { id }: Thread, text: string, key: string): Promise<void> {
    const mark = markOf(`${id} ${key}`);
    let send = async (): Promise<void> => {};
    await this.writeOnce(
      `reply ${mark} on #${number}`,
      async () => {
        const thread = (await this.api.discussion(number)).threads.find((open) => open.id === id);
        if (!thread) return true;
        send = () => this.api.reply(number, thread, withMarker(cut(text, LONGEST.body), mark));
        return findMarked(thread.posts, mark);
      },
      () => send().then(() => true),
    );
  }

  async merge(number: number, head: string, wording?: MergeWording): Promise<MergeOutcome> {
    const before = await this.require(number);
    const known = outcomeOf(before, head);
    if (known) return known;
    // An administrator's token could merge past the rules, so they are not left to the host to enforce.
    if (before.waitsFor.length > 0)
      return { outcome: 'refused', reason: `it waits for: ${before.waitsFor.join(', ')}` };
    if (this.clock.now() < this.nextMergeAt) throw rateLimited(this.webUrl, this.nextMergeAt);
    try {
      const outcome = await this.api.merge(before, wording);
      this.nextMergeAt = this.clock.now() + this.mergeGapMs;
      return outcome ?? outcomeOf(await this.require(number), head) ?? { outcome: 'queued' };
    } catch (error) {
      if (!hasCode(error, 'forge-refused', 'forge-unreachable')) throw error;
      const after = outcomeOf(await this.require(number), head);
      if (after) return after;
      if (error.code === 'forge-unreachable') throw error;
      return { outcome: 'refused', reason: String(error.data.reason || error.message) };
    }
  }

  issueNumber(url: string): number | null {
    if (!URL.canParse(url)) return null;
    const { origin, pathname } = new URL(url);
    const address = (origin + pathname).toLowerCase();
    if (!address.startsWith(this.webUrl.toLowerCase())) return null;
    const number = this.issuePath.exec(address.slice(this.webUrl.length))?.[1];
    return number === undefined ? null : Number(number);
  }

  private async require(number: number): Promise<PullRequest> {
    const pullRequest = (await this.api.look([number])).get(number);
    if (pullRequest) return pullRequest;
    throw refused('forge-refused', `${this.webUrl} has no pull request ${number}`);
  }

  /** Calls `write` unless `find` shows that it is done, or an earlier one may still arrive. Such writes take turns. */
  private writeOnce<T>(subject: string, find: () => Promise<T | null>, write: () => Promise<T>): Promise<T> {
    const result = this.turn.then(async () => {
      const found = await find();
      if (found !== null) {
        this.unanswered.remove(subject);
        return found;
      }
      if (this.unanswered.mayArrive(subject, this.clock.now())) {
        throw unreachable(`${subject} was sent without an answer, and may still arrive`);
      }
      this.unanswered.add(subject, this.clock.now());
      try {
        const written = await write();
        this.unanswered.remove(subject);
        return written;
      } catch (error) {
        if (hasCode(error, 'forge-unreachable') && error.data.mayArrive) this.unanswered.add(subject, this.clock.now());
        else this.unanswered.remove(subject);
        if (!hasCode(error, 'forge-refused', 'forge-unreachable')) throw error;
        const arrived = await find();
        if (arrived === null) throw error;
        this.unanswered.remove(subject);
        return arrived;
      }
    });
    this.turn = result.catch(() => {});
    return result;
  }
}

/** What a merge of `head` comes to, if the pull request's state already tells. */
function outcomeOf(pullRequest: PullRequest, head: string): MergeOutcome | null {
  if (pullRequest.head !== head) return { outcome: 'head-moved' };
  if (pullRequest.mergeCommit !== null) return { outcome: 'merged', commit: pullRequest.mergeCommit };
  if (pullRequest.state === 'closed') return { outcome: 'refused', reason: 'it is closed' };
  return pullRequest.state === 'merged' || pullRequest.waitsFor.includes('queue') ? { outcome: 'queued' } : null;
}

function findMarked(posts: Post[], mark: string): true | null {
  return posts.some((post) => markIn(post) === mark) || null;
}

function withinLimits<T extends Partial<Proposal>>(proposal: T): T {
  const { title, body } = proposal;
  return { ...proposal, title: title && cut(title, LONGEST.title), body: body && cut(body, LONGEST.body) };
}

function cut(text: string, longest: number): string {
  return text.length <= longest ? text : `${text.slice(0, longest - 3).toWellFormed()}...`;
}
