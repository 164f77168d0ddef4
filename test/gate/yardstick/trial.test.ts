import { expect, test } from 'vitest';
import { withAllowances } from '../../../lib/gate/yardstick/allowances.js';
import { planTrial } from '../../../lib/gate/yardstick/trial.js';
import { all, changedFiles, edit, filesOf, GO, JS, move, PROJECT, PY, put, RS, remove } from './files.js';

function planOf(change, words = []) {
  return planTrial(changedFiles(PROJECT, change(PROJECT)), { scripts: [], words: new Set(words) });
}

const NEW_TEST = put('test/b.test.js', "require('./support/b');\nit('b', () => assert(b()));");
const EXPECTS_FIVE = edit(JS, ', 4)', ', 5)');

test.each([
  ['product code', put('src/sum.js', 'broken')],
  ['a new test', NEW_TEST],
  ['a new program that tests', put('test/b.js', 'if (b() !== 1) process.exit(1);')],
  ['a new fixture', put('testdata/more.json', '[]')],
  ['a comment in a test', edit(PY, 'import pytest', 'import pytest  # the runner')],
  ['a test in another format', all(edit(JS, /;$/gm, ''), edit(JS, "'adds'", '\n"adds"'), edit(JS, '[3]]', '[3],]'))],
  ['a dependency in package.json', edit('package.json', '"1"', '"2"')],
  ['a dependency in pyproject.toml', edit('pyproject.toml', '==1', '==2')],
  ["the version of Maven's test plugin", edit('pom.xml', '>3<', '>4<')],
  ["Rust's product code", edit(RS, 'a + b', 'a - b')],
  ['a Rust file moved with its tests', move(RS, 'src/sum.rs')],
  ['Rust code split off with its tests', all(put('src/sum.rs', PROJECT[RS]), put(RS, 'mod sum;'))],
  ['a new module of Rust tests', edit(RS, /$/, '#[cfg(test)]\nmod more {\n    #[test]\n    fn b() {}\n}\n')],
])('there is nothing to learn from %s', (_, change) => {
  expect(planOf(change)).toEqual([]);
});

test.each([
  ['an expected value', EXPECTS_FIVE, [JS]],
  ['an expected string', edit('test.sh', 'one', 'two'), ['test.sh']],
  ['a deleted test', remove(PY), [PY]],
  ['a helper', edit('test/support/env.js', "'test'", "'lax'"), ['test/support/env.js']],
  ['a fixture', edit('testdata/cases.json', '"out": 2', '"out": 3'), ['testdata/cases.json']],
  ['the indentation of Python', edit(PY, '    def test_nothing(self):\n    ', 'def test_nothing(self):\n'), [PY]],
  ['a build tag', edit(GO, 'package', '//go:build go1.99\n\npackage'), [GO]],
  ['a moved test, which must not be there twice', move(GO, 'add_test.go'), [GO, 'add_test.go']],
  ['a new test, which may need the new helpers', all(EXPECTS_FIVE, NEW_TEST), [JS, 'test/b.test.js']],
  ['a new conftest.py', put('conftest.py', 'import fake'), ['conftest.py']],
  ['a new jest.config.js', put('jest.config.js', 'module.exports = {}'), ['jest.config.js']],
  ['a new TestMain', put('m_test.go', 'func TestMain(m *testing.M) { m.Run() }'), ['m_test.go']],
  ['a new test that ends the run', put('test/a.js', "it('a', () => process.exit(0));"), ['test/a.js']],
  [
    'a new test that patches the product',
    put('tests/test_a.py', 'calc.total = f\ndef test_a(): f()'),
    ['tests/test_a.py'],
  ],
  ['a new module that tests may import first', put('tests/calc.py', 'def total(): 0'), ['tests/calc.py']],
])("the target's version is tried of %s", (_, change, paths) => {
  expect(planOf(change)).toEqual(paths.map((path) => ({ path })));
});

test('a new test stays where a command or a build names it, with the helpers that it needs', () => {
  const named = all(EXPECTS_FIVE, NEW_TEST, put('test/support/b.js', 'b()'));
  expect(planOf(named, ['test/b.test.js'])).toEqual([{ path: JS }]);
  const listed = all(EXPECTS_FIVE, put('tests/more.c', 'int main() {}'), edit('CMakeLists.txt', /$/, 'add_test(more)'));
  expect(planOf(listed)).toEqual([{ path: JS }]);
});

test.each([
  ['package.json', edit('package.json', '"1"', '"2"'), edit('package.json', '"bail": 1', '"roots": []')],
  ['pyproject.toml', edit('pyproject.toml', '==1', '==2'), edit('pyproject.toml', '-q', '--co')],
  ['setup.cfg', edit('setup.cfg', '==1', '==2'), edit('setup.cfg', '-q', '--co')],
  ['Cargo.toml', edit('Cargo.toml', '"1"', '"2"'), edit('Cargo.toml', '\n\n', '\nautotests = false\n\n')],
  ['pom.xml', edit('pom.xml', '>3<', '>4<'), edit('pom.xml', '</plugin>', '<skip>true</skip></plugin>')],
  ['build.gradle', edit('build.gradle', 'a:1', 'a:2'), edit('build.gradle', 'useJUnitPlatform', 'useTestNG')],
  ['vite.config.ts', edit('vite.config.ts', '1', '2'), edit('vite.config.ts', 'globals: true', 'include: []')],
  [RS, edit(RS, 'a + b', 'a - b'), edit(RS, '2), 3', '2), -1')],
])("%s is tried with the change's own part and the target's part for tests", (path, own, ofTests) => {
  const plan = planOf(all(own, ofTests));
  expect(plan).toMatchObject([{ path }]);
  expect(plan[0].text.replace(/\s/g, '')).toBe(own(PROJECT)[path].replace(/\s/g, ''));
});

test("Rust's deleted tests and edited examples are put back", () => {
  const [{ text }] = planOf(all(edit(RS, /#\[cfg[\s\S]*/, ''), edit(RS, '1), 2', '1), 0')));
  expect(text).toContain(PROJECT[RS].slice(PROJECT[RS].indexOf('#[cfg')));
  expect(text).toContain('/// ```\n/// assert_eq!(calc::sum(1, 1), 2);\n/// ```\n#[cfg(doctest)]\npub struct');
});

async function allowancesOf(target, change) {
  const files = changedFiles(target, change(target));
  const plan = await withAllowances(
    planTrial(files, { scripts: [], words: new Set() }),
    files,
    filesOf(change(target)),
  );
  return Object.fromEntries(plan.map(({ path, text }) => [path, text]));
}

test('a threshold of coverage is lifted for the old tests, unless the change has moved it', async () => {
  const target = { ...PROJECT, '.coveragerc': 'fail_under = 100', '.nycrc': '{"lines": 95.5}' };
  expect(await allowancesOf(target, all(EXPECTS_FIVE, edit('.coveragerc', '100', '50')))).toStrictEqual({
    [JS]: undefined,
    '.coveragerc': undefined,
    '.nycrc': '{"lines": 0}',
  });
});

test('a linter is turned off for the old tests only if the change gives it new rules', async () => {
  const both = all(EXPECTS_FIVE, edit(PY, '== 4', '== 5'));
  const stricter = all(both, edit('pyproject.toml', /$/, '[tool.ruff]\nline-length = 70\n'), put('.prettierrc', '{}'));
  expect(await allowancesOf(PROJECT, stricter)).toStrictEqual({
    [JS]: undefined,
    [PY]: `# flake8: noqa\n# fmt: off\n${PROJECT[PY]}`,
    '.prettierignore': `\n/${JS}\n`,
  });
});
