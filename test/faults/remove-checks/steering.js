// The checks that keep work from landing past a person's word, in the form that removals.js describes.

const unseen = (name) => ['test/model/steering.test.ts', name];
const steering = (name) => ['test/dispatcher/steering.test.ts', name];

export const STEERING = {
  'lib/model/steering.ts': [
    ['word: heard before the submission', 'life.slice(0, end)', 'life', unseen('given after the submission')],
    ['word: on a task above', '[task, ...tasksAbove(board, task)]', '[task]', unseen('counts from the claim on')],
  ],
  'lib/actions/ownership/heed-words.ts': [
    ['word: no submit or done', 'words.length === 0', 'true', steering('neither submitted nor finished')],
  ],
  'lib/landing/lander.ts': [
    ['word: during a landing', 'unseenWords(board, now).length > 0', 'false', steering('during a landing')],
  ],
};
