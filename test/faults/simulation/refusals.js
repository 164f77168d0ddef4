// The errors that an operation may end in, each with what must be so for it to be the right answer.
import { hasEnded, hasEvidence, isHeldUp, waitsFor } from './referee.js';

const isNotHolder = ({ task, worker }) => task.holder !== worker;
const wasNotAcknowledged = ({ request }) => !request.acknowledge;

/** These depend on what the simulation did to the network, and on how the request was made. */
export const BY_CIRCUMSTANCE = {
  'remote-unreachable': ({ worker, mishap }) => !worker.clone.online || mishap,
  'outcome-unknown': ({ mishap }) => mishap,
  'redaction-pending': ({ world, worker, mishap }) => !worker.clone.online || mishap || world.rewound,
  'remote-rewound': ({ world }) => world.rewound,
  'untrusted-key': ({ world, request }) => world.rewound && request.repair,
  'operation-set-aside': ({ request }) => request.operation,
  'handoff-drifted': wasNotAcknowledged,
  'handoff-stale': wasNotAcknowledged,
  'handoff-degraded': wasNotAcknowledged,
  'revision-changed': ({ verb, raced }) => verb === 'resume' && raced,
  'branch-fenced': ({ verb }) => verb === 'git push',
  'push-rejected': ({ verb }) => verb === 'git push refs',
};

/** These depend on the board, as the referee has it. */
export const BY_BOARD = {
  'key-revoked': ({ state, worker }) => state.revoked.has(worker.clone.name),
  'key-not-found': ({ state, request }) => state.revoked.has(request.fingerprint),
  'already-trusted': ({ state, request }) => !state.revoked.has(request.name),
  'task-not-found': ({ task, state, request }) => !task || request.after?.some((uid) => !state.tasks.has(uid)),
  // Only news of a revocation can take a clone's own capture off its board.
  'report-not-found': () => false,
  'report-redacted': ({ state, request }) => state.redacted.has(request.sha256),
  'task-exists': ({ request }) => request.id,
  cycle: ({ request }) => request.after,
  'not-claimed': ({ task }) => task.state === 'open',
  'already-claimed': ({ task, verb, request, time }) =>
    task.holder && (verb !== 'claim' || (!request.takeover && task.expiresAt > time)),
  'clock-skew': ({ task, request, time }) => task.holder && !request.takeover && task.expiresAt <= time,
  'handoff-waiting': ({ task }) => task.state === 'waiting',
  'task-blocked': ({ task }) => task.state === 'blocked',
  'task-ended': ({ task }) => hasEnded(task),
  'not-holder': isNotHolder,
  'claim-lost': isNotHolder,
  'no-handoff': ({ task }) => task.state !== 'waiting',
  'wrong-recipient': ({ task, worker }) => !waitsFor(task, worker),
  'evidence-missing': ({ task, work }) => !hasEvidence(task, work),
  'edit-conflict': ({ world, worker, task }) =>
    [...world.ledgers.of(worker.clone).contents().values()].some(
      (each) => each.type === 'edit' && each.setAside && each.task === task.uid,
    ),
  'unfinished-dependency': ({ task, state }) => isHeldUp(task, state),
  'nothing-ready': ({ state }) =>
    ![...state.tasks.values()].some((task) => task.state === 'open' && !isHeldUp(task, state)),
};
