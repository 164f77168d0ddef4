// The dispatcher's safety checks, in the form that removals.js describes.

const decision = (name) => ['test/dispatcher/decide.test.ts', name];
const budget = (name) => ['test/dispatcher/budget.test.ts', name];
const ending = (name) => ['test/faults/run-endings.test.ts', name];
const dropped = (name) => ['test/project/dropped-landings.test.ts', name];

export const DISPATCHER = {
  'lib/dispatcher/decide.ts': [
    ['run: a lost claim stops its agent', ' || job.hasLostClaim', '', decision('one that has lost its claim')],
    ['run: the cap on cost stops agents', 'seen.isOverBudget || ', '', decision('every one at the cap on cost')],
    ['run: a finished agent is stopped', 'now >= job.finishedAt + GRACE_MS', 'false', decision('long after it has')],
    ['run: nothing starts in an outage', "remote === 'down'", 'false', decision('nothing starts while the remote')],
    ['run: no sleep without end', 'now + RECHECK_MS, ', '', decision('nor sleeps for ever')],
    ['run: a last poll', "remote === 'stale'", 'false', decision('asks the remote once more')],
    ['run: claims are renewed', 'renewAt <= now', 'false', decision('a renewal is due')],
  ],
  'lib/dispatcher/plan.ts': [
    ['run: one job to a task', 'if (busy.has(task)) continue;', '', decision('one job at a time')],
    ["run: an agent's slots", ' && load(name) < slots', '', decision('a busy slot takes nothing')],
    [
      'run: one landing',
      " && !running.some(({ kind }) => kind === 'land')",
      '',
      decision('one landing runs at a time'),
    ],
    ['run: only approved work lands', 'mayLand && ', '', decision('what is approved lands')],
    ['run: the cap on tasks', 'started.size < maxTasks', 'true', decision('admits only those begun')],
    ["run: a handoff's receiver", ' ?? onlyFor', '', decision('admits only its receiver')],
    ['run: a stuck task gets no agent', 'stuck && !isPutAside', 'false', decision('a stuck task gets a question')],
    [
      'run: no tidying under an agent',
      "if (!busy.has(task)) add({ kind: 'tidy'",
      "add({ kind: 'tidy'",
      decision('not tidied'),
    ],
  ],
  'lib/dispatcher/cost/budget.ts': [
    ['run: a start must be covered', 'available < needed', 'false', budget('the rest would not cover')],
    ['run: a grant is held', 'this.freeUsd - grantUsd', 'this.freeUsd', budget('the first start runs alone')],
  ],
  'lib/dispatcher/failure.ts': [
    ['run: an outage is not waited out for ever', ' && !isOutageTooLong', '', decision('an outage of one task alone')],
    ['run: a failure is not repeated for ever', ' && !isRepeat', '', decision('a fault that lasts')],
    ['run: failures in a row', 'failuresInARow + 1 >= MOST_FAILURES_IN_A_ROW', 'false', decision('meets every task')],
  ],
  'lib/dispatcher/start-limits.ts': [
    ['run: the limit on attempts', 'charged >= attempts || ', '', decision('every attempt has failed')],
    [
      'run: the limit on conflicts',
      ' || conflicts >= attempts * MOST.conflictsPerAttempt',
      '',
      decision('too many races'),
    ],
    ['run: uncharged starts of workers', 'starts < MOST.unchargedStarts', 'true', decision('too many starts')],
    ['run: starts of reviewers', 'round) < MOST.unchargedStarts', 'round) < 99', decision('too many starts')],
  ],
  'lib/dispatcher/roster.ts': [
    ['run: the limit on rests', 'earlierRests < this.mostRests', 'true', decision('only ever rests')],
  ],
  'lib/dispatcher/rounds.ts': [
    ["run: an agent's own reopening", ' && !agents.includes(author.agent)', '', ending('not started for ever')],
  ],
  'lib/dispatcher/scope.ts': [
    [
      'run: parts are in scope',
      'if (!each.parent) return false;',
      'return false;',
      ending('narrow what a run takes up'),
    ],
  ],
  'lib/dispatcher/dropped-tasks.ts': [
    [
      'run: no start on a dropped prerequisite',
      'if (!this.any) return [];',
      'return [];',
      ending('a force-push drops'),
    ],
  ],
  'lib/landing/stacking.ts': [
    ['run: no landing without a prerequisite', 'if (lost.length > 0)', 'if (false)', dropped('land holds back a task')],
  ],
  'lib/actions/ownership/abandon.ts': [
    [
      "run: an agent's abandon asks a person",
      'needsPerson(context, input, task)',
      'false',
      ending('through the library'),
    ],
  ],
  'lib/project/dropped-landings.ts': [
    ['run: a target that is only behind', 'isTargetNewer && ', '', dropped('and not yet the target')],
  ],
};
