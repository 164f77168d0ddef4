import { expect, test } from 'vitest';
import { decideStacking } from '../../lib/landing/stacking.js';

const GATE = { approvals: 0, reviewers: null, since: null, reasons: [] };
const UNAPPROVED = { gate: { ...GATE, approvals: 1, reasons: ['it is asked for'] }, lacking: 1 };
const CONFLICT = { tree: 'marked', conflicts: ['a.js'] };
const AFTER_OTHER = { onto: { commit: 'stacked', tree: 'other' }, members: ['other'] };

/** Asks as the lander does, and answers from `world`. Gives the decision, and the facts that it had to learn. */
function decide({ submission, history, world, ...known }) {
  const facts = {
    task: 'task',
    submission: { commit: 'commit', base: 'base', tip: 'tip', target: 'main', pushed: null, ...submission },
    target: { name: 'main', branch: 'main', commit: 'tip', isShared: false },
    onto: { commit: 'tip', tree: 'old' },
    members: [],
    hasEditConflict: false,
    unfinished: [],
    lost: [],
    history: history === null ? undefined : { pending: [], rebaseLine: 'git rebase main', ...history },
    ...known,
  };
  const answers = {
    isShallow: false,
    merged: { tree: 'new', conflicts: [] },
    found: null,
    wasUndone: false,
    approval: { gate: GATE, lacking: 0 },
    sharesPolicy: true,
    ...world,
  };
  const learnt = [];
  for (;;) {
    const decision = decideStacking(facts);
    if (decision.kind !== 'learn') return { decision, learnt: learnt.join(' ') };
    expect(learnt).not.toContain(decision.fact);
    learnt.push(decision.fact);
    facts[decision.fact] = answers[decision.fact];
  }
}

const stack = { kind: 'stack', tree: 'new' };
const next = { kind: 'next-batch' };
const waits = (why) => ({ kind: 'hold-back', why });
const goesBack = (reason, cause = 'conflict') => ({ kind: 'send-back', cause, reason: expect.stringMatching(reason) });
const moved = { tip: 'earlier' };

// biome-ignore format: one case to a line
test.each([
  ['a new change is stacked', {}, stack, 'merged approval sharesPolicy'],
  ['a target that has moved is searched first', { submission: moved }, stack, 'merged found approval sharesPolicy'],
  ['code that may not be executed here waits', { bar: 'a stranger wrote it' }, waits('execute-from'), ''],
  ['a change for another target waits', { submission: { target: 'next' } }, waits('other-target'), ''],
  ['a commit that has not arrived waits', { history: null }, waits('missing-commit'), ''],
  ['conflicting requirements wait', { hasEditConflict: true }, waits('edit-conflict'), ''],
  ['a shallow clone blames nobody', { history: { isUprooted: true }, world: { isShallow: true } }, waits('missing-commit'), 'isShallow'],
  ['a change on commits that the target lost goes back', { history: { isUprooted: true } }, goesBack('no longer has'), 'isShallow found approval'],
  ['a change on dropped work goes back', { history: { dropped: 'other' } }, goesBack('did not land'), 'found approval'],
  ['entangled work goes back, and waits for nobody', { history: { isEntangled: true, pending: ['other'] } }, goesBack('mixed'), 'found approval'],
  ['an unfinished prerequisite is awaited', { unfinished: ['other'] }, waits('prerequisite'), ''],
  ['a prerequisite that a force-push dropped is awaited', { lost: ['other'] }, waits('prerequisite'), ''],
  ['submitted work underneath is awaited', { history: { pending: ['other'] } }, waits('prerequisite'), 'found'],
  ['a prerequisite in this batch lands first', { ...AFTER_OTHER, unfinished: ['other'] }, next, ''],
  ['a change that the target has is finished', { submission: moved, world: { found: 'there' } }, { kind: 'finish', commit: 'there' }, 'merged found wasUndone approval sharesPolicy'],
  ['one that it has still needs its approval', { submission: moved, world: { found: 'there', approval: UNAPPROVED } }, waits('review'), 'merged found wasUndone approval'],
  ['a change that was undone goes back', { submission: moved, world: { found: 'there', wasUndone: true } }, goesBack('undone', 'rejected'), 'merged found wasUndone'],
  ['a pull request is left to the host', { submission: { pushed: 'task' } }, waits('pull-request'), 'merged'],
  ['an unapproved change waits for review', { world: { approval: UNAPPROVED } }, waits('review'), 'merged approval'],
  ['an unapproved conflict waits too', { world: { approval: UNAPPROVED, merged: CONFLICT } }, waits('review'), 'merged found approval'],
  ['a conflict with the target goes back', { world: { merged: CONFLICT } }, { ...goesBack('git rebase main'), paths: ['a.js'] }, 'merged found approval'],
  ['a conflict with a member is tried again', { ...AFTER_OTHER, world: { merged: CONFLICT } }, next, 'merged found approval'],
  ['a change under another policy gets its own batch', { ...AFTER_OTHER, world: { sharesPolicy: false } }, next, 'merged approval sharesPolicy'],
])('%s', (_, situation, decision, learnt) => {
  expect(decide(situation)).toMatchObject({ decision, learnt });
});
