// Counts the tests and assertions in a source. Comments, layout and assertions that cannot fail count for nothing, so
// they cannot make up for what a change takes away.
import type { Marker } from './languages.js';
import { contains, type Source, type Span } from './source.js';

export interface Count {
  tests: number;
  assertions: number;
}

export interface Counts {
  written: Count;
  /** Those that nothing skips, under any condition. */
  running: Count;
}

interface Table extends Span {
  rows: number;
}

/** How much of an assertion is read, so that a file of one endless line costs no more than another. */
const MAX_ASSERTION_LENGTH = 400;
/** Words that name no value of the project's. */
const CONSTANT = /^(?:"[\s\S]*"|\d\w*|true|false|True|False|None|null|nil|undefined|not|is|in|and|or|t|self|\W+)$/;
const ALWAYS_TRUE = /(?:\|\||\bor) ?(?:true|True|1)\b|^\W*(?:true|True|1) ?(?:\|\||or\b)/;
const SAME_ON_BOTH_SIDES = /^\(?(?:t,)?(.+?)(?:,|={2,3}|\)\.(?:to|is)[\w.]*\()\1(?:[,);]|$)/;
/** The assertions of the usual libraries, as against a project's own helpers. */
const STOCK_ASSERTION =
  /^(?:(?:t|assert|require)\.|(?:ok|is|\w*[eE]quals?)\b|(?:TEST_|debug_)?(?:assert|expect|check|require)(?:\b|_?(?:true|false|eq|ne\b|not|is|in\b|null|that|same)))/i;

export function countTests(source: Source): Counts {
  const { language } = source;
  const tests = source.find(language.cases).map(({ start }) => ({ start, end: source.endOfItem(start) }));
  const assertions = [...realAssertions(source), ...source.find(language.failures)];
  const disabled = language.disablers.flatMap((marker) => reachOf(source, marker, tests));
  const tables = language.tables.flatMap((marker) => tablesOf(source, marker));
  const count = (isCounted: (span: Span) => boolean): Count => {
    const counted = assertions.filter(isCounted);
    const total = { tests: tests.filter(isCounted).length, assertions: counted.length };
    // Each row of a table is a test, and repeats the assertions that the table feeds.
    for (const table of tables.filter(isCounted)) {
      total.tests += table.rows - 1;
      total.assertions += (table.rows - 1) * Math.max(1, counted.filter(({ start }) => contains(table, start)).length);
    }
    return total;
  };
  const isConstrained = language.constraints?.test(source.text) ?? false;
  return {
    written: count(() => true),
    running: count(({ start }) => !isConstrained && !disabled.some((span) => contains(span, start))),
  };
}

/** Leaves out an assertion about constants, about a value and itself, or the same as the one just before it. */
function realAssertions(source: Source): Span[] {
  let previous = { end: 0, claim: '' };
  return source.find(source.language.assertions).filter(({ start, end }) => {
    const statementEnd = Math.min(source.endOfItem(start), end + MAX_ASSERTION_LENGTH);
    const tokens = source.tokens({ start: end, end: statementEnd });
    const claim = tokens.join('');
    const isRepeat = claim === previous.claim && /^\s*(?:\w+\.)?$/.test(source.code.slice(previous.end, start));
    previous = { end: statementEnd, claim };
    const namesValue = tokens.some((token, index) => !CONSTANT.test(token) && tokens[index - 1] !== '.');
    const isAlwaysTrue = ALWAYS_TRUE.test(source.code.slice(end, statementEnd)) || SAME_ON_BOTH_SIDES.test(claim);
    // A helper of the project's own may well be given only constants.
    const isOwnHelper = !STOCK_ASSERTION.test(source.code.slice(start, end));
    return !isRepeat && (isOwnHelper || (namesValue && !isAlwaysTrue));
  });
}

function reachOf(source: Source, { pattern, reach, before }: Marker, tests: Span[]): Span[] {
  const whole = source.code.length;
  const spans = source.find(pattern).map(({ start, end }): Span => {
    if (reach === 'file') return { start: 0, end: whole };
    if (reach === 'next') return { start, end: source.endOfItem(start) };
    if (reach === 'rest') return { start: end, end: source.endOfBlock(start) };
    return tests.findLast((test) => contains(test, start)) ?? { start, end: whole };
  });
  return spans.filter(({ end }) => before?.test(source.code.slice(end, end + 200)) ?? true);
}

function tablesOf(source: Source, { pattern, reach }: Marker): Table[] {
  return source.find(pattern).map(({ start, end }) => {
    const rows = source.elementsAt(end - 1);
    if (reach === 'next') return { start, end: source.endOfItem(start), rows };
    // A table outside every block could feed any test of the file, so it is taken to feed one assertion.
    return { start, end: source.indentAt(start) === 0 ? end : source.endOfBlock(start), rows };
  });
}
