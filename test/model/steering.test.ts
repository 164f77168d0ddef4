import { expect, test } from 'vitest';
import { askedChanges, unseenWords } from '../../lib/model/steering.js';

const by = (agent) => ({ author: { agent } });
const KINDS = {
  run: { type: 'claim', ...by('bot'), annotations: { dispatched: {} } },
  hand: { type: 'claim', ...by('ada') },
  lander: { type: 'resume', ...by('merge-queue') },
  takeover: { type: 'claim', ...by('ada'), annotations: { stopped: {} } },
  submit: { type: 'yield', ...by('bot') },
  done: { type: 'done', ...by('merge-queue') },
  note: { type: 'note', ...by('bot') },
  approval: { type: 'note', ...by('ada'), annotations: { approval: {} } },
};

/** `w1` is a person's word, `w1@goal` one on the task's parent, and `heard:w1` the record that the agent was given it. */
function boardOf(story) {
  const history = story.split(' ').map((id) => {
    if (/^w\d/.test(id)) return { id, type: 'note', ...by('ada'), annotations: { word: {} } };
    if (id.startsWith('heard:')) return { id, ...KINDS.note, annotations: { heard: { words: [id.slice(6)] } } };
    return { id, ...KINDS[id] };
  });
  for (const [position, entry] of history.entries()) entry.position = position;
  return {
    effectiveHistory: (uid) => history.filter(({ id }) => /^w\d@goal/.test(id) === (uid === 'goal')),
    entry: (id) => history.find((entry) => entry.id === id),
    requireTask: (uid) => ({ uid, definition: { parent: null } }),
  };
}

function unseen(story, asOf = story) {
  const submission = story.includes('submit') ? { id: 'submit', ownership: 'now', stage: 'queued' } : null;
  const task = { uid: 'task', ownership: 'now', submission, definition: { parent: 'goal' } };
  return unseenWords(boardOf(story), task, boardOf(asOf)).map(({ id }) => id);
}

test.each([
  ['a word before the claim was in the brief', 'w1 run', []],
  ['a word after the claim is unseen', 'run w1', ['w1']],
  ['a word that was given is seen', 'run w1 heard:w1 submit', []],
  ['a word that a sync put before the record of another is unseen', 'run w1 w2 heard:w1', ['w2']],
  ['a word after the submission is unseen', 'run submit w1', ['w1']],
  ['a word that was given after the submission is unseen', 'run w1 submit heard:w1', ['w1']],
  ["the lander's claim hides no word", 'run submit w1 lander', ['w1']],
  ['the takeover of a stop hides no word', 'run w1 takeover', ['w1']],
  ["an agent's note and an approval are no words", 'run note submit approval', []],
  ['work by hand is not held', 'hand w1 submit w2', []],
  ['a person who takes the work over answers for it', 'run w1 hand submit', []],
  ['a word on the parent counts from the claim on', 'w1@goal run w2@goal w3 submit', ['w2@goal', 'w3']],
  ['a word on the parent that was given is seen', 'run w1@goal heard:w1@goal submit', []],
  ['a task that has ended has none', 'run w1 done w2', []],
])('%s', (_, story, words) => expect(unseen(story)).toEqual(words));

test('a word that was given while a submit was under way is unseen by it', () => {
  expect(unseen('run w1 heard:w1', 'run')).toEqual(['w1']);
});

test('only an edit of what is asked for is a word', () => {
  const before = {
    title: 'A',
    body: '',
    spec: null,
    commands: [],
    scan: null,
    priority: 2,
    labels: [],
    after: [],
    parent: null,
  };
  expect(askedChanges(before, { ...before, priority: 0, labels: ['x'], after: ['y'] })).toEqual([]);
  expect(askedChanges(before, { ...before, title: 'B', body: 'C' })).toEqual(['title', 'body']);
});
