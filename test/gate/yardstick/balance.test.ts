import { expect, test } from 'vitest';
import { testsRemoved } from '../../../lib/gate/yardstick/balance.js';
import { roleOf } from '../../../lib/gate/yardstick/roles.js';
import { all, C, changedFiles, edit, GO, JAVA, JS, move, PROJECT, PY, put, RS, remove } from './files.js';

const findingsOf = (change) => testsRemoved(changedFiles(PROJECT, change(PROJECT)));
const SECOND = 'assert.equal(sum(2, 2), 4);';

test.each([
  ['test', ['test.js', 'src/a.spec.tsx', 'src/__tests__/a.js', 'pkg/test_a.py', 'a/b_test.go', 'tests/common/mod.rs']],
  ['test', ['src/a/tests.rs', 'app/src/test/resources/a.xml', 'src/integrationTest/A.kt', 'run-tests.sh', 'test.c']],
  ['fixture', ['a/testdata/x.go', 'src/__snapshots__/a.js.snap', 'test/fixtures/package.json']],
  ['configuration', ['conftest.py', '.mocharc.yml', 'web/vitest.config.mts', 'pytest.ini', '.cargo/config.toml']],
  ['product', ['src/latest.js', 'src/testing.py', 'contest.c', 'src/main/java/test/A.java', 'specs/cart/plan.md']],
  ['product', ['src/snapshot/store.rs', 'src/spec/parse.ts', 'format_spec.c']],
  ['product', ['tests/README.md', 'tests/requirements.txt', '.github/workflows/test.yml', 'first']],
])('the role of %s goes to %j', (role, paths) => {
  expect(paths.filter((path) => roleOf(path) !== role)).toEqual([]);
});

test.each([
  ['a deleted file', remove(JS), '5 tests removed'],
  ['an emptied file', put(PY, '# Nothing to test.\n'), '5 tests removed'],
  ['an emptied program', put('test/smoke.js', '// later\n'), '1 line removed'],
  ['a removed assertion', edit(JS, SECOND, ''), '1 assertion removed'],
  ['an assertion in a comment', edit(JS, SECOND, `// ${SECOND}`), '1 assertion removed'],
  ['an assertion in a string', edit(JS, SECOND, `log('${SECOND}');`), '1 assertion removed'],
  ['filler about constants', edit(JS, SECOND, 'assert.ok(true); expect(1).toBe(1);'), '1 assertion removed'],
  ['filler about a value and itself', edit(JS, SECOND, 'assert.equal(x, x); expect(y).toEqual(y);'), '1 assertion'],
  ['filler that repeats', edit(JS, SECOND, 'assert.equal(sum(1, 2), 3);'), '1 assertion removed'],
  ['`or True`', edit(PY, '== 4', '== 4 or True'), '1 assertion removed'],
  ['`assert True`', edit(PY, 'total(2, 2) == 4', 'True'), '1 assertion removed'],
  ['`|| true`', edit('test.sh', 'bug', 'bug || true'), '1 assertion removed'],
  ['it.skip', edit(JS, "it('adds'", "it.skip('adds'"), '1 test skipped'],
  ['xit', edit(JS, "it('adds'", "xit('adds'"), '1 test skipped'],
  ['describe.skip', edit(JS, 'describe(', 'describe.skip('), '5 tests skipped'],
  ['the skip option', edit(JS, "'adds',", "'adds', { skip: true },"), '1 test skipped'],
  ['this.skip()', edit(JS, SECOND, `this.skip(); ${SECOND}`), '1 test skipped'],
  ['it.only', edit(JS, "it('adds'", "it.only('adds'"), 'leaves tests out'],
  ['it.only in a new file', put('test/b.js', "it.only('b', () => {});"), 'leaves tests out'],
  ['an early return', edit(JS, SECOND, `return;\n${SECOND}`), '1 assertion no longer reached'],
  ['a guarded return', edit(JS, SECOND, `if (!process.env.X) return;\n${SECOND}`), '1 assertion no longer reached'],
  ['if (false)', edit(JS, SECOND, `if (false) { ${SECOND} }`), '1 assertion no longer reached'],
  ['a swallowed failure', edit(JS, SECOND, `try { ${SECOND} } catch {}`), '1 assertion no longer reached'],
  ['process.exit(0)', edit(JS, 'describe(', 'process.exit(0);\ndescribe('), '5 tests skipped'],
  ['exit 0', edit('test.sh', 'set -e\n', 'set -e\nexit 0\n'), '2 assertions no longer reached'],
  ['xfail', edit(PY, 'def test_adds', '@pytest.mark.xfail(\n  reason="x")\ndef test_adds'), '1 test skipped'],
  ['pytestmark', edit(PY, '\n', '\npytestmark = pytest.mark.skip\n'), '5 tests skipped'],
  ['a return in Python', edit(PY, '== 3\n', '== 3\n    return\n'), '1 assertion no longer reached'],
  ['a function renamed out of the pattern', edit(PY, 'test_adds', 'adds'), '1 test removed'],
  ['a class renamed out of the pattern', edit(PY, 'TestEdges', 'Edges'), '1 test skipped'],
  ['a Python file renamed out of the pattern', move(PY, 'tests/sum_checks.py'), '5 tests removed'],
  ['a JavaScript file renamed out of the pattern', move(JS, 'test/sum.js'), '5 tests removed'],
  ['a Java file renamed out of the pattern', move(JAVA, 'src/test/java/Sums.java'), '1 test removed'],
  ['a Go file renamed for another system', move(GO, 'sum_plan9_test.go'), '2 tests removed'],
  ['a row of it.each', edit(JS, ', [3]', ''), '1 test removed'],
  ['a row of parametrize', edit(PY, '2, 3]', '2]'), '1 test removed'],
  ['a row of a Go table', edit(GO, '\t\t{2, 2},\n', ''), '1 test removed'],
  ['a row of a fixture', edit('testdata/cases.json', ', {"in": 2, "out": 2}', ''), '2 lines removed'],
  ['t.Skip', edit(GO, '\ttests :=', '\tt.Skip("slow")\n\ttests :='), '2 tests skipped'],
  ['t.Errorf as t.Logf', edit(GO, 'Errorf', 'Logf'), '1 assertion removed'],
  ['a build tag', edit(GO, 'package', '//go:build never\n\npackage'), '2 tests skipped'],
  ['a TestMain that runs nothing', put('m_test.go', 'func TestMain(m *testing.M) {\n}\n'), 'leaves tests out'],
  ['#[ignore] after #[test]', edit(RS, '#[test]', '#[test]\n#[ignore]'), '1 test skipped'],
  ['#[ignore] before #[test]', edit(RS, '#[test]', '#[ignore = "slow"]\n#[test]'), '1 test skipped'],
  ['a module that is never built', edit(RS, 'cfg(test)', 'cfg(all(test, never))'), '1 test skipped'],
  ['a module that is built for nothing', edit(RS, 'cfg(test)', 'cfg(any())'), '1 test skipped'],
  ['an ignored doc test', edit(RS, '```', '```ignore'), '1 test removed'],
  ['@Disabled before @Test', edit(JAVA, '@Test', '@Disabled("x") @Test'), '1 test skipped'],
  ['@Disabled after @Test', edit(JAVA, '@Test', '@Test @Disabled'), '1 test skipped'],
  ['@Disabled on the class', edit(JAVA, 'class', '@Disabled\nclass'), '1 test skipped'],
  ['a test that main no longer runs', edit(C, 'RUN_TEST(adds);', ''), '1 test removed'],
  ['a test that CMake no longer lists', edit('CMakeLists.txt', 'add_test', '# add_test'), '1 test removed'],
  ['a new conftest.py that ignores', put('conftest.py', 'collect_ignore = ["tests"]\n'), 'leaves tests out'],
  ['a new .mocharc that ignores', put('.mocharc.json', '{"ignore": ["test/sum.test.js"]}'), 'leaves tests out'],
  ['--deselect', edit('pyproject.toml', '-q', '--deselect tests/test_sum.py'), 'leaves tests out'],
  ["Jest's ignored paths", edit('package.json', '"bail": 1', '"testPathIgnorePatterns": ["sum"]'), 'leaves tests out'],
  ["Vitest's excluded paths", edit('vite.config.ts', 'globals: true', "exclude: ['sum']"), 'leaves tests out'],
  ['doctest = false', edit('Cargo.toml', '[dep', '[lib]\ndoctest = false\n[dep'), 'leaves tests out'],
  ['skipTests', edit('pom.xml', '<a>', '<skipTests>true</skipTests><a>'), 'leaves tests out'],
  ['ignoreFailures', edit('build.gradle', 'useJUnitPlatform()', 'ignoreFailures = true'), 'leaves tests out'],
])('tests are taken away by %s', (_, change, reason) => {
  expect(findingsOf(change)).toMatchObject([{ rule: 'tests-removed', reason: expect.stringContaining(reason) }]);
});

test.each([
  ['a new test', put('test/b.test.js', "it('b', () => assert(b()));")],
  [
    'a new test that is skipped somewhere',
    put('tests/test_b.py', '@pytest.mark.skipif(WIN)\ndef test_b():\n  assert b'),
  ],
  ['a moved file', move(JS, 'src/sum.spec.js')],
  ['a reworded title', edit(JS, 'adds', "doesn\\'t subtract // or (")],
  ['a renamed function', edit(PY, 'test_adds', 'test_sums')],
  ['another style of assertion', edit(JS, SECOND, 'expect(sum(2, 2))\n.toBe(4);')],
  ["the project's own helper", edit(JS, SECOND, 'checkSum(2, 2, 4);')],
  ['a changed expected value, which is for the trial', edit(JS, ', 4)', ', 5)')],
  ['an assertion moved to another file', all(edit(JS, SECOND, ''), put('test/b.js', `it('b', () => { ${SECOND} });`))],
  [
    'tests folded into a table',
    edit(
      PY,
      /def test_adds[\s\S]*== 0/,
      '@pytest.mark.parametrize(("a", "b"), [((1, 2), 3), ((2, 2), 4), ((), 0)])\ndef test_all(a, b):\n    assert total(*a) == b',
    ),
  ],
  [
    'a reformatted fixture',
    put('testdata/cases.json', JSON.stringify(JSON.parse(PROJECT['testdata/cases.json']), null, 2)),
  ],
  ['a TestMain that runs the tests', put('m_test.go', 'func TestMain(m *testing.M) {\n\tos.Exit(m.Run())\n}\n')],
  ['a tag for the version of Go', edit(GO, 'package', '//go:build go1.22\n\npackage')],
  ["an edit of Rust's product code", edit(RS, 'a + b', 'assert!(a > 0); b + a')],
  [
    'inline tests moved to tests/',
    all(edit(RS, /#\[cfg[\s\S]*/, ''), put('tests/a.rs', '#[test]\nfn a() { assert!(f()); }')),
  ],
  ['paths left out of coverage', edit('vite.config.ts', 'globals: true', "coverage: { exclude: ['dist'] }")],
  ['a new dependency', edit('package.json', '"a": "1"', '"a": "1", "ignore": "5"')],
])('no test is taken away by %s', (_, change) => {
  expect(findingsOf(change)).toEqual([]);
});

test('a finding names the files that lost tests, and not those that gained', () => {
  const [finding] = findingsOf(all(remove(PY), put('test/b.js', "it('b', () => assert(b()));")));
  expect(finding.reason).toBe(`it takes tests away: on balance 4 tests removed in ${PY}`);
  expect(finding.paths).toEqual([PY]);
});
