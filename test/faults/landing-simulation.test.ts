// Seeded worlds in which two machines submit, review, land and run at random, beside the released programs. The referee knows
// only what each worker submitted and who approved it, and reads the target with plain git.
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { fleet } from '../support/agents.js';
import { commitFiles, REQUIRE } from '../support/landing.js';
import { buildRelease, RELEASES } from '../support/released.js';

const WORLDS = Number(process.env.LANDING_WORLDS ?? 3);
const MOVES_PER_WORLD = 40;
const DRAFT = "a person's uncommitted edit\n";

/** The releases take turns, across the worlds. */
let withdrawals = 0;

class Referee {
  /** By name: the files of the present submission, and its state. */
  tasks = new Map();
  byHand = [];

  inState(number, ...states) {
    const names = [...this.tasks].filter(([, { state }]) => states.includes(state)).map(([name]) => name);
    return names[number % names.length];
  }

  set(name, state) {
    this.tasks.get(name).state = state;
  }

  /** Only what was approved may come back from `land`, and nothing twice. */
  hear({ landed, returned }) {
    for (const [names, state] of [
      [landed, 'landed'],
      [returned, 'free'],
    ]) {
      for (const { task } of names) {
        expect(this.tasks.get(task).state, task).toBe('approved');
        this.set(task, state);
      }
    }
  }

  async judge(p, before) {
    const landed = [...this.tasks].filter(([, { state }]) => state === 'landed');
    const files = p.files();
    expect(p.home.git('merge-base', before, 'main')).toBe(before);
    expect(files.includes('fuel') && files.includes('spark')).toBe(false);
    expect(files).toEqual([...new Set([...this.byHand, ...landed.flatMap(([, task]) => task.files)])].sort());
    const trailers = p.home.git('log', '--format=%(trailers:key=Handoff-Task,valueonly)', 'main');
    expect(trailers.split('\n').filter(Boolean).sort()).toEqual(landed.map(([name]) => name).sort());
    await handoff.sync(p.person, {});
    const { tasks } = await handoff.list(p.person, { all: true, limit: 0 });
    const done = tasks.filter(({ state }) => state === 'done').map(({ id }) => id);
    expect(done.sort()).toEqual(landed.map(([name]) => name).sort());
    expect(p.repo.read('README.md')).toBe(DRAFT);
  }
}

const land = (p, as, request) =>
  p.land({ as, ...request }).catch((error) => {
    if (error.code !== 'nothing-to-land') throw error;
    return { landed: [], returned: [] };
  });

/** Each takes the project, the referee, a random number and a name that is new to this world. */
const MOVES = {
  async submit(p, referee, number, name) {
    const extra = [[], [], ['fuel'], ['spark'], ['contested']][number % 5];
    // A base of its own, so that a change can pass alone and still break or conflict with the target.
    await p.submitted(name, Object.fromEntries([name, ...extra].map((file) => [file, `${name}\n`])), { from: 'start' });
    referee.tasks.set(name, { files: [name, ...extra], state: 'review' });
  },
  async resubmit(p, referee, number, name) {
    const task = referee.inState(number, 'free');
    if (!task) return;
    if (referee.tasks.get(task).isBots) {
      await p.run({ tasks: [task] });
      return referee.set(task, 'review');
    }
    await p.resubmit(task, { [name]: '', fuel: null, spark: null, contested: null, unsubmitted: null });
    const kept = referee.tasks.get(task).files.filter((file) => file.startsWith('n'));
    referee.tasks.set(task, { files: [...kept, name], state: 'review' });
  },
  async approve(p, referee, number) {
    const task = referee.inState(number, 'review');
    if (!task) return;
    const author = referee.tasks.get(task).isBots ? { ...p.worker, agent: 'bot' } : p.worker;
    await expect(handoff.approve(author, { task })).rejects.toMatchObject({ code: 'own-work' });
    await handoff.approve(p.other, { task });
    referee.set(task, 'approved');
  },
  async reject(p, referee, number) {
    const task = referee.inState(number, 'review', 'approved');
    if (!task) return;
    await handoff.reject(p.other, { task, text: 'Once more' });
    referee.set(task, 'free');
  },
  async withdrawWithReleasedProgram(p, referee, number) {
    const task = RELEASES.length > 0 && referee.inState(number, 'review', 'approved');
    if (!task) return;
    const program = join(buildRelease(RELEASES[withdrawals++ % RELEASES.length]), 'bin/git-handoff');
    const { status, stderr } = await p.b.exec(process.execPath, [program, 'close', task]);
    expect(status, stderr).toBe(0);
    referee.set(task, 'free');
  },
  commitWhileQueued(p, referee, number, name) {
    const task = referee.inState(number, 'review', 'approved');
    if (!task || referee.tasks.get(task).isBots) return;
    p.desk.git('switch', '-q', task);
    commitFiles(p.desk, { unsubmitted: name }, 'Not submitted');
  },
  async land(p, referee, number) {
    const reply = await land(p, number % 2 ? p.person : p.other);
    referee.hear(reply);
    if (reply.landed.length === 0) return;
    p.repo.git('fetch', '-q');
    await handoff.sync(p.person, {});
    expect(await handoff.check(p.person, { revision: p.tip(), require: ['sh check.sh'] })).toMatchObject({
      passed: true,
    });
  },
  async run(p, referee, number, name) {
    await handoff.add(p.person, { id: name, title: name });
    p.agent('bot', `test $T$N = ${name}${number % 2} && exit 1; echo $N >> $T`);
    const approved = [...referee.tasks].filter(([, { state }]) => state === 'approved').map(([task]) => task);
    // Only what cannot come back is given to the run, as its agent would otherwise take that up too.
    const safe = approved.filter((task) => referee.tasks.get(task).files.every((file) => file.startsWith('n')));
    const { landed } = await p.run({ tasks: [name, ...safe] });
    expect(landed.toSorted()).toEqual(safe.toSorted());
    referee.hear({ landed: landed.map((task) => ({ task })), returned: [] });
    referee.tasks.set(name, { files: [name], state: 'review', isBots: true });
  },
  async race(p, referee) {
    for (const reply of await Promise.all([land(p, p.person), land(p, p.other)])) referee.hear(reply);
  },
  async landWhileTargetMoves(p, referee, _, name) {
    const meanwhile = () => {
      p.b.git('pull', '-q', '--ff-only');
      commitFiles(p.b, { [name]: '' }, 'By hand');
      p.b.git('push', '-q', '--no-verify', 'origin', 'main');
      referee.byHand.push(name);
    };
    referee.hear(await land(p, p.person, { meanwhile }));
  },
};

const move = fc.constantFrom(...Object.keys(MOVES), 'submit', 'submit', 'approve', 'approve', 'approve', 'resubmit');
const script = fc.array(fc.tuple(move, fc.nat(999)), { minLength: MOVES_PER_WORLD, maxLength: MOVES_PER_WORLD });

test.each(fc.sample(script, { seed: 1, numRuns: WORLDS, unbiased: true }).map((moves, index) => [index, moves]))(
  'in world %i, the target gets what was approved and passed, once, and nothing else',
  async (_, moves) => {
    const p = await fleet({}, { settings: [REQUIRE, 'approvals = 1'], shared: true });
    p.other = await p.b.connect('reviewer');
    p.repo.git('branch', 'start');
    p.repo.write('README.md', DRAFT);
    const referee = new Referee();
    for (const [step, [name, number]] of moves.entries()) {
      const before = p.tip();
      await MOVES[name](p, referee, number, `n${step}`);
      await referee.judge(p, before);
    }
    expect(referee.inState(0, 'landed')).toBeDefined();
    expect(await handoff.verify(p.person, {})).toMatchObject({ valid: true });
  },
);
