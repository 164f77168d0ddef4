// One store, the machines and agents that share it, and a record of all that they attempted.
import { RELEASES } from '../../support/released.js';
import { Dice } from './dice.js';
import { Ledgers } from './ledgers.js';
import { Clone, Remote } from './places.js';
import { CURRENT, released } from './programs.js';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
/** An attempt's number is the seconds and milliseconds of its time, so each envelope can be traced to one attempt. */
export const MAX_ATTEMPTS = MINUTE;

export class World {
  /** By number. */
  attempts = [];
  /** One line for each move, with nothing in it that the seed does not decide. */
  story = [];
  /** From a rewind until it is mended for every clone. Only then may a confirmed command lose its effect. */
  rewound = false;
  /** The ids of the envelopes that the remote confirmed, and that must stay in effect there. */
  confirmed = new Set();
  /** Pushes that got no answer, and have yet to reach the remote. */
  inTransit = [];
  clock = Date.UTC(2030, 0, 1);

  constructor(root, seed, tally) {
    this.root = root;
    this.tally = tally;
    this.dice = new Dice(seed);
    this.reports = this.dice.pick(['plain', 'plain', 'sealed', 'private']);
    this.remote = new Remote(root);
    this.ledgers = new Ledgers(this);
  }

  /** Founds the store and has every clone join. Agent names repeat across machines, and one has two sessions. */
  async populate() {
    // Seeds count up from 1: first comes a world with each release, and then as many with none.
    const release = RELEASES[(this.dice.seed - 1) % (2 * RELEASES.length)];
    const programs = { b: release ? await released(release) : CURRENT };
    this.clones = ['a', 'b', 'c', 'd']
      .slice(0, this.dice.pick([2, 3, 3, 4]))
      .map((name) => new Clone(this.root, name, this.remote, programs[name] ?? CURRENT));
    this.admin = this.clones[0];
    if (release) this.tally.count('other events', `a clone runs the release ${release}`);

    const contexts = new Map();
    for (const clone of this.clones) {
      const context = await clone.connect();
      const { publicKey, fingerprint } = await clone.library.whoami(context);
      Object.assign(clone, { publicKey, fingerprint });
      contexts.set(clone, context);
    }
    const [admin, ...others] = this.clones;
    await admin.library.init(contexts.get(admin), { remote: 'origin', reports: this.reports, name: admin.name });
    const founder = await admin.connect();
    for (const { publicKey, name } of others) await admin.library.trustKey(founder, { publicKey, name });
    for (const clone of others) await clone.library.init(contexts.get(clone), { remote: 'origin' });
    this.ledgers.startAt(this.remote);

    this.workers = [];
    for (const clone of this.clones) {
      const context = await clone.connect();
      const [first, second] = [
        ['claude', 1],
        this.dice.pick([
          ['codex', 1],
          ['claude', 2],
        ]),
      ].map(([agent, session]) => {
        const name = `${clone.name}/${agent}${session}`;
        return { name, clone, agent, context: { ...context, agent, session: name } };
      });
      clone.owner = first;
      this.workers.push(first, second);
    }
  }

  /** What the worker is about to try, and the facts of that moment which the referee will need. */
  begin(worker, verb, request) {
    const number = this.attempts.length;
    const time = this.timeAt(worker.clone) + number;
    const attempt = { number, worker, verb, request, time, work: worker.clone.work };
    this.attempts.push(attempt);
    return attempt;
  }

  attemptAt(time) {
    return this.attempts[Date.parse(time) % MAX_ATTEMPTS];
  }

  timeAt(clone) {
    return this.clock + clone.skewMs;
  }

  tell(line) {
    this.story.push(line);
  }
}
