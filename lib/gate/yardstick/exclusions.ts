// Settings with which a test runner leaves tests out, or passes although they fail.

const SETTINGS = [
  // pytest
  /\bcollect_ignore\w*|\bnorecursedirs\b|\bexitstatus *=(?!=)/,
  /\bpytest_(?:ignore_collect|collection_modifyitems|runtest_makereport|pyfunc_call|runtestloop)\b/,
  /(?<![\w-])(?:--(?:deselect|ignore|ignore-glob|collect-only|co|f?grep|dry-run)|-k)(?![\w-])/,
  // Jest, Vitest and Mocha
  /\b(?:testPathIgnorePatterns|testNamePattern|passWithNoTests)\b/,
  /\b(?:f?grep|dry-?[rR]un|ignore|exclude)(?=["']? *:(?!:)\s*(?:[["'/-]|true|\w+\/))/,
  // A go.mod is configuration only where it takes a folder of tests out of the module above.
  /^module \S+$/,
  // Cargo
  /"(?:package\.autotests|lib\.doctest|lib\.test|test)":false|^ *runner *=/,
  // Maven and Gradle
  /<(?:skip\w*|maven\.test\.skip[\w.]*|testFailureIgnore|maven\.test\.failure\.ignore)>\s*true/,
  /<exclude>|<excludedGroups>|-D(?:skipTests|maven\.test\.)/,
  /\bignoreFailures\b|\benabled *= *false|\bexclude(?:Tags|TestsMatching)\b|\bexclude[ (]+["']|\bonlyIf\b/,
];

/** A setting, with the list that it is given, if any. */
const SETTING = new RegExp(
  `(?:${SETTINGS.map(({ source }) => source).join('|')})(?:["']? *[:=] *\\[(?<list>[^\\]]*))?`,
  'gm',
);

/** What a report of coverage leaves out is still tested. */
const COVERAGE = /\b(?:coverage|nyc|c8)"? *: *\{(?:[^{}]|\{[^{}]*\})*\}/g;
const COVERAGE_FILE = /(?:^|\/)\.(?:nycrc|c8rc|coveragerc)[^/]*$/;
/** Leaving these out loses no test of the project's. */
const GENERATED = /node_modules|\b(?:dist|build|coverage|venv|git|tox)\b|\.\.\.\w/;

/** How many things a file of configuration leaves out. */
export function countExclusions(path: string, text: string): number {
  if (COVERAGE_FILE.test(path)) return 0;
  const settings = [
    ...text
      .replace(/^\s*(?:#|\/\/).*/gm, '')
      .replace(COVERAGE, '')
      .matchAll(SETTING),
  ];
  const sizes = settings.map(
    ({ groups }) => groups?.list?.split(',').filter((entry) => entry.trim() && !GENERATED.test(entry)).length ?? 1,
  );
  return sizes.reduce((sum, size) => sum + size, 0);
}
