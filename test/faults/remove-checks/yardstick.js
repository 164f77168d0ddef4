// The checks on what a change does to tests and scripts, in the form that removals.js describes.

const balance = (name) => ['test/gate/yardstick/balance.test.ts', `tests are taken away by ${name}`];
const trial = (name) => ['test/gate/yardstick/trial.test.ts', name];
const scripts = (name) => ['test/gate/yardstick/scripts.test.ts', name];
const INSPECTION = ['test/gate/yardstick/inspect.test.ts', 'byte for byte'];

export const YARDSTICK = {
  'lib/gate/yardstick/inspect.ts': [
    ['tests that are taken away', '...testsRemoved(files), ', '', INSPECTION],
    ['scripts that are changed', ', ...scriptFindings]', ']', INSPECTION],
    ["the policy's own tests", 'listed.has(path)', 'false', INSPECTION],
    ['a go.mod that hides tests', 'await splitsOffTests(path, target)', 'false', INSPECTION],
  ],
  'lib/gate/yardstick/balance.ts': [
    ['a test renamed out of the pattern', 'isHidden || ', '', balance('a JavaScript file renamed')],
    ['a setting that leaves tests out', 'lossOf(unexcluded) > 0', 'false', balance('a new conftest.py')],
    ["rows of tests' data", '[ENTRIES]', '[]', balance('a row of a fixture')],
  ],
  'lib/gate/yardstick/count.ts': [
    ['skipped tests', '!disabled.some((span) => contains(span, start))', 'true', balance('describe.skip')],
    ['build tags', '!isConstrained && ', '', balance('a build tag')],
    ['assertions that cannot fail', ' && !isAlwaysTrue', '', balance('filler about a value')],
    ['assertions that repeat', '!isRepeat && ', '', balance('filler that repeats')],
  ],
  'lib/gate/yardstick/trial.ts': [
    ["the target's version of an edited test", '...edited, ', '', trial('is tried of an expected value')],
    ['a new file that changes how tests run', ' && !added.some(affectsOtherTests)', '', trial('a new TestMain')],
    ["a manifest's part for tests", '...product.flatMap(withOldSettings), ', '', trial('pom.xml is tried')],
    ["Rust's inline tests", ', ...withOldInlineTests(product)', '', trial('src/lib.rs is tried')],
  ],
  'lib/gate/yardstick/allowances.ts': [
    ['a threshold of coverage that was moved', ' && !edits.has(name)', '', trial('a threshold of coverage')],
  ],
  'lib/gate/yardstick/scripts/package-scripts.ts': [
    ['scripts that scripts run', 'await walk.shell(text, place)', '{}', scripts('npm t`')],
  ],
  'lib/gate/yardstick/scripts/compare.ts': [
    ['a test that a makefile drops', '!now.tests?.includes(test)', 'false', scripts('the variable TESTS')],
  ],
};
