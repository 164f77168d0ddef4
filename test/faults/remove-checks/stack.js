// The safety checks of stacked work, in the form that removals.js describes.

const stack = (name) => ['test/faults/stack.test.ts', name];

export const STACK = {
  'lib/landing/stacking.ts': [
    ['stack: it follows the work below', 'facts.changedBelow?.length', 'false', stack('below is rejected')],
  ],
  'lib/dispatcher/stacking.ts': [
    ['stack: abandoned work below', 'abandoned.length === 0', 'true', stack('below is abandoned')],
  ],
};
