// Each safety check, the edit that takes it out, and the test that must then fail. `find` must occur exactly once.
// The edits are not built, so each test must meet its check through the library, and not through the program.

import { BOARD } from './board.js';
import { BROKER } from './broker.js';
import { DISPATCHER } from './dispatcher.js';
import { FORGES } from './forges.js';
import { GOALS } from './goals.js';
import { LOGS } from './logs.js';
import { PULL_REQUESTS } from './pull-requests.js';
import { STACK } from './stack.js';
import { STEERING } from './steering.js';
import { WHOLE_CHANGE } from './whole-change.js';
import { YARDSTICK } from './yardstick.js';

const LAWS = ['test/model/rules.test.ts', 'the laws hold after every command'];
const forgery = (name) => ['test/ledger/forgeries.test.ts', name];
const vouching = (name) => ['test/model/evidence.test.ts', name];
const signing = (name) => ['test/fuzz/signing.test.ts', name];
const finishing = (name) => ['test/actions/ownership/done.test.ts', name];
const checking = (name) => ['test/reporting/check-commit.test.ts', name];
const landing = (name) => ['test/landing/failures.test.ts', name];
const rule = (name) => ['test/gate/rules.test.ts', name];
const holding = (name) => ['test/gate/holds.test.ts', name];
const stacking = (name) => ['test/landing/stacking.test.ts', name];
const policyLine = (name) => ['test/project/policy-file.test.ts', name];
const relay = (name) => ['test/relay/exchange.test.ts', name];

/** By source file: the check, the text to find, what to put in its place, and the test's file and part of its name. */
const BY_FILE = {
  'lib/views/budget.ts': [
    ["a person's word is whole", 'item.isWhole ?', 'false ?', ['test/actions/whole-words.test.ts', 'once and whole']],
  ],
  'lib/dispatcher/whole-words.ts': [
    [
      "no secret in an agent's words",
      'if (!kind) return text;',
      'return text;',
      ['test/actions/whole-words.test.ts', 'line with a secret'],
    ],
  ],
  'lib/landing/verdict.ts': [
    ['no verdict on own work', 'isSameAuthor(caller, author)', 'false', landing('by approving itself')],
    [
      'the submission that was seen',
      'assertAsSeen(task, submission, request.expect);',
      '',
      landing('under an earlier approval'),
    ],
    ["an agent's approval is advice", 'context.isAgent && (await', 'false && (await', holding('is advice')],
    ['the hold that was seen', 'assertHoldSeen(task, submission, holdSeen);', '', holding('held only once')],
  ],
  'lib/agents/connect.ts': [
    ['a caller that run started is no person', 'UNATTENDED.some((name) => env[name])', 'false', holding('is advice')],
    ['a coding agent is no person', 'runningAgents(env).length > 0', 'false', holding('only together')],
  ],
  'lib/gate/gate.ts': [
    ['protected paths', 'touched?.protectedPaths ?? []', '[]', landing('by weakening the tests')],
    ['a change to the policy', 'touched?.policyFile ?? false', 'false', landing('by weakening the tests')],
    ['a weakened requirement', "kind === 'weakened'", 'false', landing('by clearing its requirements')],
  ],
  'lib/gate/rules.ts': [
    ['a hold needs a reviewer', 'held.map(({ reason }) => reason)', '[]', rule('held work needs')],
    ['the policy needs a person', /(?<=policy: \{\s+approver: )'person'/, "'reviewer'", rule('to the policy needs')],
    [
      'a protected path needs a person',
      /(?<=protect: \{\s+approver: )'person'/,
      "'reviewer'",
      rule('protected path needs'),
    ],
  ],
  'lib/gate/holds.ts': [['untested work is held', "maker === 'run'", 'false', holding('with nothing required')]],
  'lib/model/authorship.ts': [
    [
      "run's work is an agent's",
      "?.dispatched) return 'run';",
      "?.none) return 'run';",
      rule('whatever its submission says'),
    ],
  ],
  'lib/landing/examine.ts': [
    ["the target's own tests", 'trial && (await failsTwice', 'false && (await failsTwice', holding('held only once')],
    ['changes are tried together', ', before: first.work.before', '', holding('only together')],
    ['what is found without a run is held', 'suspicion.reasons.length > 0', 'false', holding('with nothing required')],
  ],
  'lib/landing/stacking.ts': [
    [
      'unapproved work is not stacked',
      'if (unapproved) return unapproved;',
      '',
      stacking('an unapproved change waits'),
    ],
    ['undone work is not brought back', 'if (wasUndone) {', 'if (false) {', stacking('was undone')],
    ['one policy for a batch', 'sharesPolicy ? undefined : NEXT_BATCH', 'undefined', stacking('another policy')],
  ],
  'lib/project/unattended-policy.ts': [
    [
      "the suggested commands test run's work",
      'if (!toolchain) return policy;',
      'return policy;',
      holding('with nothing required'),
    ],
  ],
  'lib/project/policy-lines.ts': [
    ['a line that git would cut', 'if (alteration) throw', 'if (false) throw', policyLine('require = lint ; test')],
    ['a list of paths', '!isList && ', '', policyLine('keep = target/ build/')],
  ],
  'lib/model/stage.ts': [
    ["only a person's approval counts", 'gate.person && !person', 'false', rule("an agent's approval does not count")],
    ['an approval must have seen the hold', 'gate.hold && hold !== gate.hold', 'false', rule('could not see the hold')],
    ['an approval from before the weakening', 'position < since || ', '', landing('by clearing its requirements')],
    ['one approval for each reviewer', ', ...counted.map((each) => each.author)', '', landing('by one reviewer twice')],
  ],
  'lib/git/refs.ts': [
    [
      'the expected old value of a ref',
      / \$\{from \?\? ZERO\}/,
      '',
      ['test/ledger/commit-point.test.ts', 'whose lock was stolen'],
    ],
  ],
  'lib/git/transport.ts': [
    [
      'the unforced push',
      "'--no-verify',",
      "'--no-verify', '--force',",
      ['test/ledger/commit-point.test.ts', 'between our fetch and our push'],
    ],
  ],
  'lib/model/rules/claims.ts': [
    ['the claim id', ' && claim.id === claimId', '', LAWS],
    ["the holder's key", ' && claim.holder.key === author.key', '', LAWS],
    ["the holder's agent", ' && claim.holder.agent === author.agent', '', LAWS],
    ['the ownership that a claim was decided on', 'task.ownership === ownership', 'true', LAWS],
    ['the next generation', 'generation !== task.generation + 1', 'false', LAWS],
    ['evidence ends with its claim', 'task.observations = [];', '', finishing("an earlier claim's pass")],
  ],
  'lib/model/rules/ownership.ts': [
    ['a live claim is not displaced', 'task.claim && !takenOver', 'false', LAWS],
    [
      "the definition's revision at done",
      'assertRevision(task, entry.preconditions.revision);',
      '',
      ['test/ledger/commit-point.test.ts', 'never saw the edit'],
    ],
    ['done waits for dependencies', 'assertNothingUnfinished(board, task);', '', LAWS],
    [
      'a replay judges the evidence of done',
      'evidenceFor(task, entry.body.fingerprint.content)',
      'entry.preconditions.evidence',
      LAWS,
    ],
  ],
  'lib/model/holder.ts': [
    [
      'a displaced session stays fenced',
      'if (lost) {',
      'if (false) {',
      ['test/actions/ownership/claims.test.ts', 'cannot borrow the generation'],
    ],
  ],
  'lib/model/rules/evidence.ts': [
    [
      'evidence is on the present content',
      "after.content === content ? undefined : 'stale'",
      'undefined',
      finishing('on the present content'),
    ],
    [
      'the content stayed the same during the run',
      'before.content !== after.content',
      'false',
      finishing('only the latest run'),
    ],
    [
      'the content is known',
      'content === null || before.content === null || after.content === null',
      'false',
      finishing('cannot be read'),
    ],
    ['evidence was captured under a claim', 'if (!claim) return;\n  assertHolder', 'if (claim) assertHolder', LAWS],
    ['evidence was captured under this claim', 'assertHolder(task, entry, claim);', '', LAWS],
    ['the run exited 0', ' && observation.exitStatus === 0', '', finishing('on the present content')],
    ['no signal ended the run', ' && !observation.signal', '', vouching('a signal')],
    ['the run was not interrupted', ' && !observation.interruption', '', vouching('interrupted')],
    ['only the latest run counts', '[...others, {', '[...task.observations, {', finishing('only the latest run')],
    ['the scan was complete', "observation.coverage === 'complete'", 'true', vouching('a partial scan')],
    ["the scan's conclusion", 'observation.conclusion !== conclusion', 'false', vouching('another conclusion')],
    ['an observation after a resume', 'if (task.mustObserve)', 'if (false)', finishing('after a resume')],
  ],
  'lib/reporting/check-commit.ts': [
    [
      'check takes the latest run',
      'runs.findLast(({ body }) => sameCommand',
      'runs.find(({ body }) => sameCommand',
      checking('only the latest run counts'),
    ],
    ['check takes only runs under a claim', ' && !!entry.preconditions.claim', '', checking('outlived its claim')],
    [
      "check's expected store id",
      "assertExpected(expect, snapshot.board.store.id, 'this repository');",
      '',
      checking('a wrong store'),
    ],
  ],
  'lib/signing/sshsig.ts': [
    ['the Ed25519 check of a signature', '!error && ok', 'true', signing('a signature holds until')],
    ["a signature's exact form", 'signature)) === armored', 'signature)) !== null', signing('a signature holds until')],
    [
      "the pinned key of a relay's stage",
      'decoded?.key.line !== keyLine',
      '!decoded',
      relay("refuses a stranger's signature"),
    ],
  ],
  'lib/model/envelope.ts': [
    [
      "an envelope's signature",
      'signer?.fingerprint !== payload.author.key',
      'false',
      signing('only as the exact bytes'),
    ],
    [
      "an envelope's signer is its author",
      'signer?.fingerprint !== payload.author.key',
      '!signer',
      signing('only under the key that it names'),
    ],
    [
      "an envelope's canonical form",
      '!bytes.equals(Buffer.from(storedForm(text, signature)))',
      'false',
      signing('only as the exact bytes'),
    ],
  ],
  'lib/ledger/replay.ts': [
    [
      "a commit's signature",
      'valid && !(commit.signer && board.trusts(commit.signer))',
      'false',
      forgery('with no signature'),
    ],
    ["a commit's key is trusted", ' && board.trusts(commit.signer)', '', forgery("with a stranger's signature")],
    [
      "the root's signature",
      'commit.signer !== operation.envelopes[0]?.payload.author.key',
      'false',
      forgery('a root that'),
    ],
  ],
  'lib/model/board.ts': [
    ['a key is not revoked', '?.revoked === false', ' !== undefined', forgery('with a revoked signature')],
  ],
  'lib/model/fold.ts': [
    ["an envelope's key is trusted", 'store && !board.trusts(payload.author.key)', 'false', LAWS],
    ["an envelope's store id", 'storeId !== (store?.id ?? null)', 'false', LAWS],
  ],
  'lib/model/rules/store.ts': [
    ['only an admin changes trust', 'if (board.key(author.key)?.admin)', 'if (true)', LAWS],
    ['the last admin stays', 'admin && !revoked', 'true', LAWS],
  ],
  'lib/model/rules/relay/state.ts': [
    [
      "the signature of a relay's stage",
      'if (!isSignedBy(',
      'if (false && !isSignedBy(',
      relay('refuses a changed reply'),
    ],
  ],
  'lib/model/rules/handoff.ts': [
    ['the digest of a report in a handoff', 'report?.sha256 !== sha256', '!report', forgery('by another digest')],
  ],
  'lib/ledger/reports/reports.ts': [
    [
      'the digest of a plain report',
      ' && sha256(bytes) === digest',
      '',
      ['test/ledger/reports/reports.test.ts', 'a plain report that is damaged'],
    ],
  ],
  'lib/ledger/reports/sealed.ts': [
    ['the digest of a sealed report', ' && sha256(bytes) === digest', '', forgery('a sealed report opens')],
    ["the signer of a sealed report's keys", ' && board.key(signer.fingerprint)', '', forgery('a sealed report opens')],
  ],
  'lib/upkeep/backup-file.ts': [
    ['the digest of a file in a backup', ' || sha256(bytes) !== digest', '', forgery('a backup whose')],
  ],
};

export const REMOVALS = [
  BY_FILE,
  BOARD,
  BROKER,
  DISPATCHER,
  FORGES,
  GOALS,
  LOGS,
  PULL_REQUESTS,
  STACK,
  STEERING,
  WHOLE_CHANGE,
  YARDSTICK,
]
  .flatMap(Object.entries)
  .flatMap(([source, rows]) =>
    rows.map(([check, find, replacement, [file, name]]) => ({ check, source, find, replacement, file, name })),
  );
