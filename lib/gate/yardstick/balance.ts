// Whether a change takes tests away, on balance. All its files are summed, so a test may move between them.
import { listOf, plural } from '../../views/text.js';
import { type ChangedFile, movesAmong } from './changed-file.js';
import { type Counts, countTests } from './count.js';
import { countExclusions } from './exclusions.js';
import type { Finding } from './finding.js';
import { languageOf, RUST } from './languages.js';
import { manifestOf } from './manifests.js';
import { named } from './roles.js';
import { inlineTests } from './rust.js';
import { Source } from './source.js';

interface Tally extends Counts {
  /** Lines and list elements of fixtures, and of tests in a language that is not known here. */
  entries: number;
  /** Markers and settings that keep other tests from running. */
  exclusions: number;
}

interface Measure {
  read: (tally: Tally) => number;
  noun: string;
  verb: string;
}

/** The first that falls is the one reported. */
const MEASURES: Measure[] = [
  { read: ({ written }) => written.tests, noun: 'test', verb: 'removed' },
  { read: ({ running }) => running.tests, noun: 'test', verb: 'skipped' },
  { read: ({ written }) => written.assertions, noun: 'assertion', verb: 'removed or made trivial' },
  { read: ({ running }) => running.assertions, noun: 'assertion', verb: 'no longer reached' },
];
const ENTRIES: Measure = { read: ({ entries }) => entries, noun: 'line', verb: 'removed from tests or their data' };

/** CMake's lists say which tests there are. */
const CMAKE = named(/CMakeLists\.txt/, /[^/]*\.cmake/);
const CMAKE_TEST = /^[ \t]*(?:add_test|enable_testing|\w+_discover_tests|add_subdirectory(?= *\(\W*tests?\b)) *\(/gim;
const CMAKE_EXCLUSION = /^[^#\n]*\b(?:DISABLED|WILL_FAIL|SKIP_RETURN_CODE|CTEST_CUSTOM_TESTS_IGNORE)\b/gm;

/** A longer file is generated or is data, whatever its name says. */
const MAX_SOURCE_LENGTH = 1_000_000;

export function testsRemoved(files: ChangedFile[]): Finding[] {
  const moves = movesAmong(files);
  const sides = files.map((file) => ({
    path: file.path,
    before: tally(file, file.before, false),
    after: tally(file, file.after, isRenamedOut(moves.get(file), file)),
  }));
  const lossOf = ({ read }: Pick<Measure, 'read'>, among = sides): number =>
    among.reduce((sum, { before, after }) => sum + read(before) - read(after), 0);
  const finding = (measure: Pick<Measure, 'read'>, what: string): Finding[] => {
    const paths = sides.filter((side) => lossOf(measure, [side]) > 0).map(({ path }) => path);
    return [{ rule: 'tests-removed', reason: `it takes tests away: ${what} in ${listOf(paths)}`, paths }];
  };
  // Data may shrink when it becomes tests.
  const hasNewTests = MEASURES.some((measure) => lossOf(measure) < 0);
  const fallen = [...MEASURES, ...(hasNewTests ? [] : [ENTRIES])].find((measure) => lossOf(measure) > 0);
  if (fallen) return finding(fallen, `on balance ${plural(lossOf(fallen), fallen.noun)} ${fallen.verb}`);
  const unexcluded = { read: ({ exclusions }: Tally): number => -exclusions };
  return lossOf(unexcluded) > 0 ? finding(unexcluded, 'a new marker or setting leaves tests out') : [];
}

/** A runner may well miss a file that had the conventional name of a test and has it no longer. */
function isRenamedOut(from: ChangedFile | undefined, to: ChangedFile): boolean {
  const conventional = from && languageOf(from.path)?.conventional;
  return Boolean(from && conventional?.test(from.path) && !conventional.test(to.path));
}

function tally({ path, role }: ChangedFile, text: string | undefined, isHidden: boolean): Tally {
  const none = { tests: 0, assertions: 0 };
  const empty: Tally = { written: none, running: none, entries: 0, exclusions: 0 };
  if (text === undefined) return empty;
  const found = (pattern: RegExp, where = text): number => where.match(pattern)?.length ?? 0;
  const language = text.length > MAX_SOURCE_LENGTH ? undefined : languageOf(path);
  if (CMAKE.test(path)) {
    const count = { tests: found(CMAKE_TEST), assertions: 0 };
    return { ...empty, written: count, running: count, exclusions: found(CMAKE_EXCLUSION) };
  }
  if (role === 'product' && language === RUST) return { ...empty, ...countTests(new Source(inlineTests(text), RUST)) };
  if (role === 'product')
    return { ...empty, exclusions: countExclusions(path, manifestOf(path)?.settings(text) ?? '') };
  if (role === 'fixture' || !language) {
    if (role === 'configuration') return { ...empty, exclusions: countExclusions(path, text) };
    return { ...empty, entries: text.includes('\0') ? 1 : found(/^(?![ \t]*(?:#|\/\/))[^\w\n]*\w|,[^\w\n]*\w/gm) };
  }
  const source = new Source(text, language);
  const counts = countTests(source);
  const exclusions = role === 'configuration' ? countExclusions(path, text) : source.find(language.silencers).length;
  const hasTests = counts.written.tests > 0;
  // A helper's assertions count wherever it lies. Tests count only where a runner looks for them.
  if (isHidden || (hasTests && !language.collected.test(path))) return { ...empty, exclusions };
  // A program that only has to run without an error is a test too.
  const isPlainProgram =
    role === 'test' && !hasTests && counts.written.assertions === 0 && language.collected.test(path);
  const entries = isPlainProgram ? Math.min(1, found(/\w\(/g, source.code)) : 0;
  return { ...counts, entries, exclusions };
}
