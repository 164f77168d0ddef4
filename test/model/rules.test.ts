// Each law is judged from the envelopes that took effect, with none of the rules' own code.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Board } from '../../lib/model/board.js';
import { foldOperation } from '../../lib/model/fold.js';
import { summarize } from '../../lib/model/indexes.js';
import { clearOpenTasks, countClearOpenTasks, waitsForNothing } from '../../lib/model/ready-index.js';
import { NO_RECORDS, Overlay } from '../../lib/model/records.js';
import { parsePublicKey } from '../../lib/signing/keys.js';
import { runs } from '../support/fuzz.js';
import { plans, play, TYPES } from './histories.js';

const STARTS = ['claim', 'resume'];
const ENDS = ['release', 'block', 'abandon', 'done', 'move', 'yield', 'recover'];
const LEAVE_OWNERSHIP = ['edit', 'note', 'capture', 'scan', 'deliver'];
const ended = ({ state }) => state === 'done' || state === 'abandoned';
const uids = (tasks) => [...tasks].map(({ uid }) => uid);
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** The statement that made the claim which stands after these. */
function standingClaim(earlier) {
  const last = earlier.findLast(({ type }) => STARTS.includes(type) || ENDS.includes(type));
  return STARTS.includes(last?.type) ? last : undefined;
}

function onlyTheHolderActs({ type, preconditions, author, body, time }, earlier) {
  const claim = standingClaim(earlier);
  if (preconditions.claim) {
    const acting = [preconditions.claim, author.key, author.agent];
    assert.deepEqual(acting, [claim?.id, claim?.author.key, claim?.author.agent], `a ${type} by one who does not hold`);
  } else if (claim && type === 'claim') {
    const { expiresAt } = earlier.findLast((each) => each.body.expiresAt).body;
    assert(body.takeover || expiresAt <= time, 'a live claim was displaced without a takeover');
  } else if (claim && type !== 'recover') {
    assert(!STARTS.includes(type) && !ENDS.includes(type), `a ${type} ended another's claim`);
  }
}

function nothingChangedMeanwhile({ preconditions: { ownership, revision } }, earlier) {
  if (revision) assert.equal(revision, earlier.findLast(({ body }) => body.definition).id);
  if (!ownership) return;
  // Closing a handoff that was resumed leaves the claim as it is.
  const changes = ({ type }, index) =>
    type === 'close' ? !standingClaim(earlier.slice(0, index)) : !LEAVE_OWNERSHIP.includes(type);
  assert.equal(ownership, earlier.findLast(changes).id);
}

function generationsRiseByOne({ type, body }, earlier) {
  if (!STARTS.includes(type)) return;
  assert.equal(body.generation, earlier.filter((each) => STARTS.includes(each.type)).length + 1);
}

function doneHasItsEvidence({ type, preconditions, body }, earlier) {
  if (type !== 'done') return;
  const { commands, scan } = earlier.findLast((each) => each.body.definition).body.definition;
  const own = earlier.filter((each) => each.body.report && each.preconditions.claim === preconditions.claim);
  const latest = (matches) => own.findLast((each) => matches(each.body))?.body;
  const assertFresh = (run) => {
    const { content } = body.fingerprint;
    assert.deepEqual([run.before.content, run.after.content, content === null], [content, content, false]);
  };
  for (const command of commands) {
    const run = latest((each) => same(each.command, command));
    assert.deepEqual([run?.exitStatus, run?.signal, run?.interruption], [0, null, null]);
    assertFresh(run);
  }
  if (scan) {
    const run = latest(({ kind }) => kind === 'scan');
    assert.deepEqual([run?.coverage, run?.conclusion], ['complete', scan]);
    assertFresh(run);
  }
  if (earlier.some((each) => each.type === 'resume'))
    assert(own.length > 0, 'done after a resume, with no observation');
}

function onlyTrustedKeysWrite({ type, author, store }, log) {
  if (type === 'init') return;
  assert.equal(store, log[0].id);
  const grant = log.findLast(({ body }) => body.key === author.key || fingerprintOf(body.publicKey) === author.key);
  assert(grant?.body.publicKey, 'a key wrote that was not trusted at that place');
  if (type.startsWith('trust-')) assert(grant.type === 'init' || grant.body.admin, 'a plain key changed trust');
}

function fingerprintOf(line) {
  return line && parsePublicKey(line).fingerprint;
}

function assertNoCycle(tasks, waitsFor) {
  for (let left = tasks; left.length > 0; ) {
    const waiting = left.filter((task) => waitsFor(task).some((other) => left.includes(other)));
    assert(waiting.length < left.length, 'some tasks wait for each other');
    left = waiting;
  }
}

function assertIndexes(board, tasks, waitsFor) {
  for (const [state, count] of Object.entries(board.store.counts)) {
    const order = ended({ state })
      ? (one, other) => other.updatedAt.localeCompare(one.updatedAt)
      : (one, other) => one.definition.priority - other.definition.priority;
    const expected = tasks.filter((task) => task.state === state).sort(order);
    assert(same([count, ...board.queue(state)], [expected.length, ...expected.map(summarize)]), `the ${state} queue`);
  }
  for (const task of tasks) {
    const naming = (names) => uids(tasks.filter(({ definition }) => names(definition))).sort();
    assert.deepEqual(
      task.children.toSorted(),
      naming(({ parent }) => parent === task.uid),
    );
    assert.deepEqual(
      task.dependents.toSorted(),
      naming(({ after }) => after.includes(task.uid)),
    );
    assert.equal(board.uidNamed(task.name), task.uid);
    assert.equal(waitsForNothing(board, task.uid), waitsFor(task).every(ended), 'the count of what a task waits for');
  }
  const ready = [...board.queue('open')].filter(({ uid }) => waitsForNothing(board, uid));
  assert(same([countClearOpenTasks(board), ...clearOpenTasks(board)], [ready.length, ...ready]), 'the ready queue');
  const byWorktree = tasks.flatMap((task) => {
    const lost = task.runs.filter(({ outcome }) => outcome === 'displaced' || outcome === 'set-aside');
    const places = [
      task.claim?.holder,
      task.handoff?.status !== 'closed' && task.handoff,
      ...lost.map((run) => run.holder),
    ];
    return ended(task) ? [] : places.flatMap((each) => (each?.worktree ? `worktree/${each.worktree}/${task.uid}` : []));
  });
  assert.deepEqual(new Set([...board.records.scan('worktree/')].map(([key]) => key)), new Set(byWorktree));
}

const tasksOn = (board) => [...board.allTasks()].sort((one, other) => one.position - other.position);
const about = (log, uid) => log.filter(({ id, subject }) => (subject ?? id) === uid);

function assertBoard(board, log, statements) {
  const tasks = tasksOn(board);
  const waitsFor = (task) =>
    tasks.filter((other) => task.definition.after.includes(other.uid) || other.definition.parent === task.uid);
  for (const task of tasks) {
    const claim = standingClaim(about(log, task.uid));
    assert.deepEqual([task.claim?.id, task.state === 'claimed'], [claim?.id, claim !== undefined]);
    if (statements.at(-1).type === 'done' && statements.at(-1).subject === task.uid)
      assert(waitsFor(task).every(ended), 'done before what it waits for');
  }
  assertNoCycle(tasks, waitsFor);
  assertIndexes(board, tasks, waitsFor);
  assert(
    board.keys().some(({ admin, revoked }) => admin && !revoked),
    'no admin is left',
  );
}

test('the laws hold after every command of any history', () => {
  const seen = new Set();
  const property = fc.property(plans, (plan) => {
    const log = [];
    for (const { board, before, command, refusal } of play(plan)) {
      if (refusal) {
        seen.add(refusal.code);
        const { changes } = board.records;
        assert(
          changes.size === before.size && [...before].every(([key, row]) => changes.get(key) === row),
          'a refusal wrote',
        );
      } else if (command.setAside) {
        for (const task of board.allTasks())
          assert(
            same({ ...task, runs: [] }, { ...JSON.parse(before.get(`task/${task.uid}`)), runs: [] }),
            'set aside, with effect',
          );
      } else {
        const statements = command.envelopes.map(({ id, payload }) => ({ id, ...payload }));
        for (const statement of statements) {
          seen.add(statement.type);
          onlyTrustedKeysWrite(statement, log);
          for (const law of [onlyTheHolderActs, nothingChangedMeanwhile, generationsRiseByOne, doneHasItsEvidence])
            law(statement, about(log, statement.subject));
          log.push(statement);
        }
        assertBoard(board, log, statements);
      }
    }
  });
  fc.assert(property, runs(40));
  // The histories must reach what the laws are about.
  const refusals = ['claim-lost', 'already-claimed', 'ownership-changed', 'wrong-generation', 'evidence-missing'];
  refusals.push('unfinished-dependency', 'cycle', 'last-admin', 'not-admin', 'untrusted-key', 'foreign-envelope');
  expect([...TYPES, ...refusals].filter((each) => !seen.has(each))).toEqual([]);
});

test('folding in pieces, as the cache does, gives the board that folding at once does', () => {
  const property = fc.property(plans, fc.infiniteStream(fc.nat(9)), (plan, cuts) => {
    let whole;
    let pieces = new Board(NO_RECORDS).draft();
    for (const { board, command, refusal } of play(plan)) {
      whole = board;
      if (refusal) continue;
      foldOperation(pieces, command);
      const cut = cuts.next().value;
      if (cut === 0) pieces = new Board(new Overlay(NO_RECORDS, new Map(pieces.records.scan('')))).draft();
      else if (cut < 3) pieces = pieces.draft();
    }
    assert.deepEqual([...pieces.records.scan('')], [...whole.records.scan('')]);
  });
  fc.assert(property, runs(8));
});

test('no command counts twice, and none that holds can be set aside', () => {
  const property = fc.property(plans, (plan) => {
    for (const { board, before, command, refusal } of play(plan)) {
      if (refusal || command.setAside) continue;
      for (const setAside of [false, true])
        assert.throws(() => foldOperation(board.draft(), { ...command, setAside }), { kind: 'refused' });
      const earlier = new Board(new Overlay(NO_RECORDS, before)).draft();
      assert.throws(() => foldOperation(earlier, { ...command, setAside: true }), { code: 'needlessly-set-aside' });
    }
  });
  fc.assert(property, runs(5));
});
