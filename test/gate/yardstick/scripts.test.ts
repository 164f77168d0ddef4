import { expect, test } from 'vitest';
import { scriptsChanged } from '../../../lib/gate/yardstick/scripts/compare.js';
import { walkCommands } from '../../../lib/gate/yardstick/scripts/reach.js';
import { all, changedFiles, edit, filesOf, put, remove } from './files.js';

const PROJECT = {
  'package.json': JSON.stringify({
    version: '1.0.0',
    scripts: {
      test: 'npm run -s unit && cross-env A=1 node scripts/verify.js data.js',
      unit: 'mocha test/',
      all: 'run-s lint:*',
      'lint:js': 'eslint .',
      docs: 'typedoc',
    },
  }),
  'web/package.json': '{"scripts": {"test": "vitest run"}}',
  '.mocharc.yml': 'require: ./prepare\n',
  'prepare.js': 'load()',
  'scripts/verify.js': "require('./rules'); require('../data.js'); execSync('sh scripts/inner.sh');",
  'scripts/rules.js': "require('./verify.js');",
  'scripts/inner.sh': 'grep -q a b',
  'scripts/ci':
    '#!/bin/sh\ncd "$(dirname "$0")"\n. ./lib.sh # not ./unused.sh\nfor f in steps/*.sh; do sh "$f"; done\n',
  'scripts/lib.sh': 'set -e',
  'scripts/unused.sh': 'true',
  'scripts/steps/one.sh': 'cmp a b',
  'test.sh': 'node data.js && sh scripts/inner.sh',
  'data.js': 'main()',
  first: 'text',
  Makefile: `RUN = pytest
VERSION = 1.2.3
SOURCES = a.c
TESTS = tests/a tests/b
include rules.mk
.PHONY: check docs
check: app lint
\t$(RUN) $(TESTS)
\t$(MAKE) -C web
app: $(SOURCES:.c=.o)
\tcc -DV=$(VERSION) $(SOURCES)
%.o: %.c
\tcc -c $<
docs:
\tsphinx-build docs
`,
  'rules.mk': 'lint:\n\t@./scripts/inner.sh\n',
  'web/Makefile': 'all:\n\tnpm test\n',
  'tox.ini': '[tox]\nenvlist = py\n[testenv]\ndeps = pytest\ncommands =\n  pytest\n[testenv:docs]\ncommands = sphinx\n',
  'pyproject.toml': '[tool.tox.env.style]\ncommands = [["ruff", "check"]]\n',
  gradlew: '#!/bin/sh\nexec java -jar wrapper "$@"',
  'gradle/wrapper/gradle-wrapper.properties': 'distributionUrl=a',
};

async function findingsOf(line, change) {
  const commands = [{ words: ['sh', '-c', line, '.handoffconfig'], folder: '.' }];
  const changed = changedFiles(PROJECT, change(PROJECT)).map(({ path }) => path);
  const before = await walkCommands(filesOf(PROJECT), commands, changed, new Set());
  const after = await walkCommands(filesOf(change(PROJECT)), commands, changed, new Set());
  return scriptsChanged(before.scripts, after.scripts, changed);
}

const emptied = (path) => put(path, '');

const ALTERED = [
  ['npm test', edit('package.json', /npm run[^"]*/, 'true'), "the script 'test' in package.json"],
  ['npm t', edit('package.json', 'mocha', 'echo'), "the script 'unit' in package.json"],
  ['yarn test', edit('package.json', '"docs"', '"preunit"'), "the script 'preunit' in package.json"],
  ['pnpm run all', edit('package.json', 'eslint', 'echo'), "the script 'lint:js' in package.json"],
  ['npm test', emptied('scripts/verify.js'), 'scripts/verify.js'],
  ['npm test', emptied('scripts/rules.js'), 'scripts/rules.js'],
  ['npm test', emptied('prepare.js'), 'prepare.js'],
  ['npm test', remove('scripts/inner.sh'), 'scripts/inner.sh'],
  ['npm test', put('.npmrc', 'script-shell=/bin/true'), 'how scripts are run in .npmrc'],
  ['npm --prefix web test', edit('web/package.json', 'vitest', 'echo'), "the script 'test' in web/package.json"],
  ['cd web && npm test', edit('web/package.json', 'vitest', 'echo'), "the script 'test' in web/package.json"],
  ['pnpm -r test', edit('web/package.json', 'vitest', 'echo'), "the script 'test' in web/package.json"],
  ['npx turbo run test', edit('web/package.json', 'vitest', 'echo'), "the script 'test' in web/package.json"],
  ['pytest -c first', emptied('first'), 'first'],
  ['node data.js', emptied('data.js'), 'data.js'],
  ['timeout 60 scripts/ci > log', emptied('scripts/lib.sh'), 'scripts/lib.sh'],
  ['bash -eo pipefail scripts/ci', emptied('scripts/steps/one.sh'), 'scripts/steps/one.sh'],
  ['sh test.sh', emptied('scripts/inner.sh'), 'scripts/inner.sh'],
  ['uv run --frozen python -m pytest', put('pytest.py', 'pass'), 'pytest.py'],
  ['make check', edit('Makefile', '\t$(RUN)', '\t-$(RUN)'), "the rule 'check' in Makefile"],
  ['make -j 4', edit('Makefile', '= pytest', '= true'), 'the variable RUN in Makefile'],
  ['make check', edit('Makefile', ' tests/b', ''), 'the variable TESTS in Makefile'],
  ['make check', edit('Makefile', 'app lint', 'app'), "the rule 'lint' in rules.mk"],
  ['make check', edit('Makefile', /$/, '.IGNORE:\n'), "the rule '.IGNORE' in Makefile"],
  ['make check', edit('Makefile', /$/, 'SHELL := true\n'), 'the variable SHELL in Makefile'],
  ['make check', put('GNUmakefile', 'check:\n'), 'which makefile is read in GNUmakefile'],
  ['make check', put('lint', ''), "the rule 'lint' in rules.mk"],
  ['make check', emptied('scripts/inner.sh'), 'scripts/inner.sh'],
  ['make check', edit('web/package.json', 'vitest', 'echo'), "the script 'test' in web/package.json"],
  ['tox', edit('tox.ini', '  pytest', '  - pytest'), "tox's commands in tox.ini"],
  ['tox -e style', edit('pyproject.toml', 'ruff', 'echo'), "tox's commands for 'style' in pyproject.toml"],
  ['./gradlew test', emptied('gradlew'), 'gradlew'],
  ['./gradlew test', emptied('gradle/wrapper/gradle-wrapper.properties'), 'gradle/wrapper/gradle-wrapper.properties'],
];

test.each(ALTERED.map(([line, change, what]) => [line, what, change]))(
  'under `%s`, a finding names %s',
  async (line, what, change) => {
    const reason = `it changes what a required command runs: ${what}`;
    expect(await findingsOf(line, change)).toMatchObject([{ rule: 'script-changed', reason }]);
  },
);

test.each([
  ['npm test', 'the version', edit('package.json', '1.0.0', '2.0.0')],
  ['npm test', 'another script', edit('package.json', 'typedoc', 'jsdoc')],
  ['npm test', "another package's script", edit('web/package.json', 'vitest', 'jest')],
  ['npm test', "a script's argument", emptied('data.js')],
  ['npm test', 'another setting', put('.npmrc', 'package-lock=false')],
  ['cat first', 'mere data', emptied('first')],
  ['grep -q main data.js', 'code that is only read', emptied('data.js')],
  ['sh test.sh', 'a test', emptied('test.sh')],
  ['sh test.sh', 'the product that a test runs', emptied('data.js')],
  ['sh new.sh', 'a script that the target lacks', put('new.sh', 'true')],
  ['scripts/ci', 'a script in a comment', emptied('scripts/unused.sh')],
  ['scripts/ci', 'one more step', put('scripts/steps/two.sh', 'cmp b c')],
  ['make check', 'another rule', edit('Makefile', 'sphinx-build', 'mkdocs')],
  ['make check', 'sources and the version', all(edit('Makefile', 'a.c', 'b.c c.c'), edit('Makefile', '1.2.3', '1.3'))],
  ['make check', 'one more test', edit('Makefile', 'tests/b', 'tests/b tests/c')],
  [
    'tox',
    'dependencies and another environment',
    all(edit('tox.ini', '= pytest', '= a'), edit('tox.ini', 'sphinx', 'b')),
  ],
])('under `%s`, %s is no script that changed', async (line, _, change) => {
  expect(await findingsOf(line, change)).toEqual([]);
});
