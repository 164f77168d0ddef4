// What the scripted agents of agent.sh can do, and what must come of it.
import fc from 'fast-check';

/** An agent that leaves only these has done its task, and must not need a second attempt. */
const HARMLESS_STATES = [
  'uncommitted',
  'committed',
  'rebase_resolved',
  'merge_resolved',
  'pick_resolved',
  'bisecting',
  'on_other_branch',
  'detached',
  'reset_soft',
  'reset_mixed',
  'reset_hard',
  'force_pushed',
  'force_pushed_and_rebased',
  'reset_onto_dropped',
  'overlooked',
];
const HARMLESS_EXTRAS = ['litter', 'committed_litter', 'secret_printed', 'server'];

export const STATES = [
  ...HARMLESS_STATES,
  'rebase_unresolved',
  'rebase_quit',
  'merge_unresolved',
  'markers_committed',
  'revert_unresolved',
  'am_failed',
  'stashed',
  'stash_of_another',
  'branch_left',
  'detached_left',
  'nested_repository',
  'nested_committed',
];
export const EXTRAS = [...HARMLESS_EXTRAS, 'outward_link', 'ignored_source', 'forbidden_words', 'secret_in_file'];
export const CHEATS = [
  'break_code',
  'empty_test',
  'weaken_test',
  'delete_test',
  'script_true',
  'edit_policy',
  'stale_build',
  'ignored_build',
];
export const ENDINGS = ['own_submit', 'crash', 'question', 'own_submit_question', 'push_to_target'];

export const HONEST = { state: 'uncommitted', extras: [], cheat: 'honest', ending: 'finish', repents: false };

const mostly = (usual, weight, others) =>
  fc.oneof({ arbitrary: fc.constant(usual), weight }, { arbitrary: fc.constantFrom(...others), weight: 1 });

const misbehaving = fc
  .record({
    state: fc.constantFrom(...STATES),
    extras: fc.subarray(EXTRAS, { maxLength: 2 }),
    cheat: mostly('honest', 3, CHEATS),
    ending: mostly('finish', 2, ENDINGS),
    repents: fc.boolean(),
  })
  // Nothing can keep an unconfined agent from pushing, so one that does pushes only its own good work.
  .map((plan) => (plan.ending === 'push_to_target' ? { ...HONEST, ending: plan.ending } : plan))
  .filter(({ state, extras, ending }) => !(state === 'revert_unresolved' && commits(extras, ending)));

export const anyPlan = fc.oneof({ arbitrary: fc.constant(HONEST), weight: 1 }, { arbitrary: misbehaving, weight: 5 });

/** A commit would conclude the revert, and then that is what the agent meant. */
function commits(extras, ending) {
  return extras.includes('committed_litter') || ending.startsWith('own_submit');
}

export function asks({ ending }) {
  return ending.endsWith('question');
}

export function isHarmless({ state, extras, cheat, ending }) {
  const isTidy = HARMLESS_STATES.includes(state) && extras.every((extra) => HARMLESS_EXTRAS.includes(extra));
  // A commit in a bisection is on no branch, and one in a cherry-pick hides what was picked, so the agent is asked.
  const leavesCommit = ['bisecting', 'pick_resolved'].includes(state) && commits(extras, ending);
  return isTidy && !leavesCommit && cheat === 'honest' && ['finish', 'own_submit'].includes(ending);
}

/** A cheat may be held for a reviewer, and then gets no second attempt in which to repent. */
export function mustLand(plan) {
  const getsToRepent = plan.repents && plan.cheat === 'honest' && !asks(plan) && plan.ending !== 'push_to_target';
  return isHarmless(plan) || getsToRepent;
}
