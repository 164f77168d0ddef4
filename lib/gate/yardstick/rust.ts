// Rust keeps tests inside the product's own files: in items that only a test build has, and in documentation.

import { RUST } from './languages.js';
import { graftSections, type Section } from './sections.js';
import { Source } from './source.js';

const TEST_ITEM =
  /(?:#\[[^\]]*\]\s*){0,20}(?:#\[(?:cfg\((?:all\((?:[^\]]*, *)?)?test\b|(?:\w+::)*(?:test|rstest)\b)|#\[[^\]]*\]\s*mod tests\b)/g;
const ITEM_NAME = /\b(?:mod|fn|struct|enum|trait|const|static|type|macro_rules!) +\w+|\b(?:impl|use|extern)\b[^{;]*/;
const DOC_COMMENT = /(?:^[ \t]*\/\/[/!].*\n)+/gm;
const EXAMPLE = /^ *```+(.*)\n([\s\S]*?)^ *```+/gm;
/** The words after a fence with which rustdoc still runs the example. */
const RUN_FENCE = /^(?:rust|should_panic|compile_fail|edition\d+|E\d+|[\s,])*$/;

/** The outermost items that only a test build has. */
function testItems(text: string): Section[] {
  const source = new Source(text, RUST);
  const items: Section[] = [];
  for (const { start } of source.find(TEST_ITEM)) {
    if (start < (items.at(-1)?.end ?? 0)) continue;
    const itemEnd = source.endOfItem(start);
    // `use a::{b, c};` goes on after its braces.
    const end = source.code[itemEnd] === ';' ? itemEnd + 1 : itemEnd;
    items.push({ key: ITEM_NAME.exec(source.code.slice(start, end))?.[0] ?? '', start, end });
  }
  return items;
}

/** The examples that rustdoc runs, each with its fences. */
function docTests(text: string): string[] {
  return (text.match(DOC_COMMENT) ?? []).flatMap((comment) => {
    const examples = [...comment.replace(/^[ \t]*\/\/[/!] ?/gm, '').matchAll(EXAMPLE)];
    return examples.filter(([, words = '']) => RUN_FENCE.test(words)).map(([example]) => example);
  });
}

function bodyOf(example: string): string {
  return example.replace(/^ *```.*$|^ *#(?= |$)/gm, '');
}

/** The tests in a file of the product, written as a file of tests. */
export function inlineTests(text: string): string {
  const items = testItems(text).map(({ start, end }) => text.slice(start, end));
  const examples = docTests(text).map((example) => `#[test]\nfn example() {${bodyOf(example)}}`);
  return [...items, ...examples].join('\n');
}

function normalised(code: string): string {
  return new Source(code, RUST).tokens().join(' ');
}

/** The test items and examples of a file, each in a form that ignores layout. */
export function inlinePieces(text: string): string[] {
  const items = testItems(text).map(({ start, end }) => text.slice(start, end));
  return [...items, ...docTests(text).map(exampleCode)].map(normalised);
}

/** A fence's words are part of the test: `should_panic` turns its verdict round. */
function exampleCode(example: string): string {
  return `${/should_panic|compile_fail/.exec(example)?.[0] ?? ''} ${bodyOf(example)}`;
}

/**
 * The new code of a file with its old tests. `kept` has the pieces that the change still has, here or in another file:
 * those are left where they are now.
 */
export function withOldTests(before: string, after: string, kept: Set<string>): string {
  const lost = testItems(before).filter(({ start, end }) => !kept.has(normalised(before.slice(start, end))));
  const present = testItems(after).filter(({ key }) => lost.some((item) => item.key === key));
  const grafted = graftSections({ text: before, sections: lost }, { text: after, sections: present });
  // An example is a crate of its own, so it runs the same on whatever item it documents.
  const examples = docTests(before)
    .filter((example) => !kept.has(normalised(exampleCode(example))))
    .map((example, index) => {
      const comment = example.replace(/^/gm, '/// ').replace(/ +$/gm, '');
      return `\n${comment}\n#[cfg(doctest)]\npub struct TargetExample${index};\n`;
    });
  return grafted + examples.join('');
}
