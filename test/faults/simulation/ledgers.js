// Reads ledgers with stock git and none of the product, and has the referee judge each commit the first time it is seen.
import { FETCHED, LEDGER, VERIFIED } from './places.js';
import { judge, OPENING } from './referee.js';

const LOG = ['log', '--reverse', '--format=%x00%H %P', '-p', '-U0', '--no-renames', '--ignore-missing'];
const ADDED_ENVELOPE = /^\+\+\+ b\/.*\/(\w{64})(\.aside)?\.json\n@@.*\n\+(.*)/gm;

/** A ledger as of one commit. `state` is the referee's. */
class Ledger {
  constructor(tip, parent, envelopes, state) {
    Object.assign(this, { tip, parent, envelopes, state, length: (parent?.length ?? 0) + 1 });
  }

  /** Newest first, back to where the world began. */
  history() {
    const all = [];
    for (let ledger = this; ledger; ledger = ledger.parent) all.push(ledger);
    return all;
  }

  passesThrough(commit) {
    return this.history().some(({ tip }) => tip === commit);
  }

  /** Every envelope since the world began, by id. */
  contents() {
    return new Map(this.history().flatMap(({ envelopes }) => envelopes.map((envelope) => [envelope.id, envelope])));
  }
}

export class Ledgers {
  #known = new Map();
  #lastSeen = new Map();

  constructor(world) {
    this.world = world;
  }

  /** The commits that set the store up are taken as given. */
  startAt(remote) {
    const tip = remote.ref(LEDGER);
    this.opening = new Ledger(tip, null, [], OPENING);
    this.#known.set(tip, this.opening);
  }

  /** A remote whose ledger was deleted has nothing that the world did. */
  of(repository) {
    const ledger = this.#at(repository, repository.ref(LEDGER) ?? this.opening.tip);
    this.#lastSeen.set(repository, ledger.tip);
    return ledger;
  }

  /** In an order that does not depend on commit ids, which differ from run to run. */
  keptBy(clone) {
    const age = ({ envelopes }) => envelopes[0]?.attempt.number ?? -1;
    return clone
      .keptTips()
      .map((tip) => this.#at(clone, tip))
      .sort((one, other) => age(one) - age(other) || one.length - other.length);
  }

  /** Whether a fetch has brought commits that the clone's own ledger has yet to take in. */
  hasNews(clone) {
    const fetched = clone.ref(FETCHED);
    return fetched !== undefined && !this.of(clone).passesThrough(fetched);
  }

  /** Whether the remote has every commit that any clone has seen there. */
  isRemoteWhole() {
    const { remote, clones } = this.world;
    const seen = clones.flatMap((clone) => [clone.ref(VERIFIED), clone.ref(FETCHED)]);
    return remote.ref(LEDGER) !== undefined && seen.every((tip) => this.of(remote).passesThrough(tip));
  }

  #at(repository, tip) {
    if (this.#known.has(tip)) return this.#known.get(tip);
    const seen = [this.opening.tip, ...this.#lastSeen.values()];
    const log = repository.git(...LOG, tip, '--not', ...seen, '--', 'store/*.json', 'tasks/*.json');
    for (const text of log.split('\0').slice(1)) {
      const [commit, parent] = text.split(/\s/, 2);
      if (!this.#known.has(commit)) this.#known.set(commit, this.#extend(this.#known.get(parent), commit, text));
    }
    return this.#known.get(tip);
  }

  #extend(parent, commit, patch) {
    const envelopes = [...patch.matchAll(ADDED_ENVELOPE)]
      .map(([, id, aside, json]) => ({ id, setAside: aside !== undefined, ...JSON.parse(json).payload }))
      .sort((one, other) => one.operation.part - other.operation.part)
      .map(({ id, setAside, type, subject, time, preconditions, body }) => ({
        id,
        setAside,
        type,
        task: type === 'add' ? id : subject,
        report: body.report?.sha256,
        unclaimed: !preconditions.claim,
        definition: body.definition,
        expiresAt: Date.parse(body.expiresAt),
        // A merge of two edits is made in passing, and is no part of the request that was under way.
        attempt: body.reason?.startsWith('merges edit')
          ? { ...this.world.attemptAt(time), request: {} }
          : this.world.attemptAt(time),
      }));
    this.world.tally.count('checks', 'commits judged by the referee');
    return new Ledger(commit, parent, envelopes, judge(parent.state, envelopes));
  }
}
