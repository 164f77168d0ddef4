import { posix } from 'node:path';
import { roleOf } from '../../../lib/gate/yardstick/roles.js';

/** The files that differ between two projects, each given as texts by path. */
export function changedFiles(before, after) {
  return [...new Set([...Object.keys(before), ...Object.keys(after)])]
    .filter((path) => before[path] !== after[path])
    .map((path) => ({ path, role: roleOf(path), before: before[path], after: after[path] }));
}

/** A project in memory, as the rules read a commit. */
export function filesOf(texts) {
  const has = (path) => texts[posix.normalize(path)] !== undefined;
  return {
    text: async (path) => texts[posix.normalize(path)],
    resolve: async (path) => (has(path) ? posix.normalize(path) : undefined),
    list: async (folder) => {
      const inside = Object.keys(texts)
        .filter(has)
        .map((path) => posix.relative(`/${folder}`, `/${path}`).split('/')[0]);
      return [...new Set(inside)].filter((name) => name !== '..' && name !== '');
    },
  };
}

/** Replaces text in one file. It throws if the text is not there, so no row of a table can pass by changing nothing. */
export function edit(path, from, to) {
  return (files) => {
    const text = files[path].replace(from, () => to);
    if (text === files[path]) throw new Error(`${path} does not hold ${from}`);
    return { ...files, [path]: text };
  };
}

export const put = (path, text) => (files) => ({ ...files, [path]: text });
export const remove = (path) => put(path, undefined);
export const move = (from, to) => (files) => ({ ...files, [from]: undefined, [to]: files[from] });
export const all =
  (...steps) =>
  (files) =>
    steps.reduce((result, step) => step(result), files);

export const JS = 'test/sum.test.js';
export const PY = 'tests/test_sum.py';
export const GO = 'sum_test.go';
export const RS = 'src/lib.rs';
export const JAVA = 'src/test/java/SumTest.java';
export const C = 'tests/sum.c';

/** One small project with tests in every language. */
export const PROJECT = {
  [JS]: `const assert = require('assert');
describe('sum', () => {
  it('adds', () => {
    assert.equal(sum(1, 2), 3);
    assert.equal(sum(2, 2), 4);
  });
  it('is 0 of nothing', () => {
    expect(sum()).toBe(0);
  });
  it.each([[1], [2], [3]])('keeps %d', (n) => {
    expect(sum(n)).toBe(n);
  });
});
`,
  [PY]: `import pytest

def test_adds():
    assert total(1, 2) == 3
    assert total(2, 2) == 4

class TestEdges:
    def test_nothing(self):
        assert total() == 0

@pytest.mark.parametrize("n", [1, 2, 3])
def test_keeps(n):
    assert total(n) == n
`,
  [GO]: `package sum

func TestAdds(t *testing.T) {
	tests := []struct{ a, want int }{
		{1, 1},
		{2, 2},
	}
	for _, tt := range tests {
		if Sum(tt.a) != tt.want {
			t.Errorf("wrong for %d", tt.a)
		}
	}
}
`,
  [RS]: `/// \`\`\`
/// assert_eq!(calc::sum(1, 1), 2);
/// \`\`\`
pub fn sum<'a>(a: i32, b: i32) -> i32 {
    a + b
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds() {
        assert_eq!(sum(1, 2), 3, "a } in a string");
    }
}
`,
  [JAVA]: `class SumTest {
  @Test
  void adds() {
    assertEquals(3, sum(1, 2));
  }
}
`,
  [C]: `static void adds(void) {
    TEST_ASSERT_EQUAL(3, sum(1, 2));
}
int main(void) {
    RUN_TEST(adds);
    return UNITY_END();
}
`,
  'test.sh': 'set -e\ngrep -q one out\ntest ! -e bug\n',
  'test/smoke.js': "require('../sum').start();\n",
  'test/support/env.js': "process.env.MODE = 'test';\n",
  'testdata/cases.json': '[{"in": 1, "out": 1}, {"in": 2, "out": 2}]\n',
  'CMakeLists.txt': 'enable_testing()\nadd_test(NAME sum COMMAND sum)\n',
  'package.json': '{\n  "dependencies": {\n    "a": "1"\n  },\n  "jest": {\n    "bail": 1\n  }\n}\n',
  'pyproject.toml': '[project]\ndependencies = ["a==1"]\n\n[tool.pytest.ini_options]\naddopts = "-q"\n',
  'setup.cfg': '[options]\ninstall_requires = a==1\n\n[tool:pytest]\naddopts = -q\n',
  'Cargo.toml': '[package]\nname = "calc"\n\n[dependencies]\na = "1"\n',
  'pom.xml':
    '<project><a>1</a><plugin><artifactId>maven-surefire-plugin</artifactId><version>3</version></plugin></project>\n',
  'build.gradle': "dependencies {\n  implementation 'a:1'\n}\ntest {\n  useJUnitPlatform()\n}\n",
  'vite.config.ts': 'export default {\n  base: 1,\n  test: { globals: true },\n};\n',
};
