// The decisions on an agent's work that need no repository. test/faults/night.test.ts has real agents and real git.
import { expect, test } from 'vitest';
import { decide } from '../../lib/gate/whole-change/flaws.js';
import { Layout } from '../../lib/gate/whole-change/ignored-source.js';
import { leadsOut } from '../../lib/gate/whole-change/links.js';
import { hasPrecedent, suspectsAmong } from '../../lib/gate/whole-change/litter.js';
import { hasMarkers } from '../../lib/gate/whole-change/markers.js';
import { lacksLines } from '../../lib/gate/whole-change/undone.js';
import { commitMessageIn, questionIn } from '../../lib/views/last-words.js';

test.each([
  ['no flaw', { markers: [] }, { step: 'accept' }],
  ['a moved target comes first', { litter: ['a'], movedTarget: ['c'] }, { step: 'ask' }],
  ['a mend comes before a return', { markers: ['a'], litter: ['b'] }, { step: 'mend', flaw: 'litter' }],
  ['history is mended before files', { litter: ['b'], broughtBack: ['c'] }, { step: 'mend', flaw: 'broughtBack' }],
  [
    'the worker is told of all at once',
    { links: ['out'], stashed: ['abc'] },
    { step: 'return', objection: { isCharged: true, problem: expect.stringMatching(/stash, as abc; and .*: out$/) } },
  ],
  ['what it could not help is free', { newConflicts: ['a'] }, { step: 'return', objection: { isCharged: false } }],
  ['but excuses nothing else', { newConflicts: ['a'], links: ['b'] }, { objection: { isCharged: true } }],
])('deciding: %s', (_, facts, decision) => expect(decide(facts, 'main')).toMatchObject(decision));

const conflict = (label = 'main', size = 7) =>
  `${'<'.repeat(size)} HEAD\nmine\n${'='.repeat(size)}\ntheirs\n${'>'.repeat(size)} ${label}\n`;

test.each([
  ['a conflict in code', { path: 'a.js', after: conflict() }, true],
  ['with CRLF', { path: 'a.js', after: conflict().replaceAll('\n', '\r\n') }, true],
  ['one marker left over', { path: 'a.js', after: 'x\n>>>>>>> main\n' }, true],
  ['of the size that an attribute sets', { path: 'a.js', after: conflict('main', 4), markerSize: 4 }, true],
  ['in prose', { path: 'README.md', after: conflict() }, true],
  ['in a fixture, with the target as a side', { path: 'fixtures/a', before: 'theirs\n', after: conflict() }, true],
  ['in a fixture, naming a commit of the work', { path: 'fixtures/a', after: conflict('abc1234 (Mine)') }, true],
  [
    'in a code block, with the target as a side',
    { path: 'a.md', before: '```\nmine\n', after: `\`\`\`\n${conflict()}` },
    true,
  ],
  ['the middle one, left from a known conflict', { path: 'a.lock', after: 'a\n=======\n', wasInConflict: true }, true],
  ['a heading', { path: 'a.md', after: 'Heading\n=======\n', wasInConflict: true }, false],
  ['a heading in a docstring', { path: 'a.py', after: 'Heading\n=======\n' }, false],
  ['a banner and a doctest', { path: 'a.py', after: '>>>>>>>>>>>> start\n>>> 1 + 1\n' }, false],
  ['a new fixture', { path: 'test/fixtures/merge.txt', after: conflict() }, false],
  ['a specimen in a test', { path: 'parse.test.js', before: 'test()\n', after: `test()\n${conflict()}` }, false],
  ['a page that shows one', { path: 'docs/git.md', after: `\`\`\`\n${conflict()}\`\`\`\n` }, false],
  ['a file whose attribute allows them', { path: 'a.js', after: conflict(), markerSize: 32 }, false],
  ['those that the target has', { path: 'a.js', before: conflict(), after: `${conflict()}more\n` }, false],
])('markers: %s', (_, file, expected) => expect(hasMarkers({ before: '', ...file }, ['abc1234def'])).toBe(expected));

test.each([
  [
    ['node_modules', 'web/node_modules/a/b.js', 'web/node_modules/c.log'],
    ['node_modules', 'web/node_modules'],
  ],
  [
    ['env/pyvenv.cfg', 'env/bin/python', 'venv/lib/a.py'],
    ['env', 'venv'],
  ],
  [
    ['a/__pycache__/b.pyc', 'test/fixtures/__pycache__/c.pyc'],
    ['a/__pycache__', 'test/fixtures/__pycache__'],
  ],
  [
    ['a.c.orig', 'a.c.rej', 'npm-debug.log', 'core.123', 'a~'],
    ['a.c.orig', 'a.c.rej', 'npm-debug.log', 'core.123', 'a~'],
  ],
  [['test/fixtures/app/node_modules/a.js', 'testdata/access.log'], []],
  [['src/core/a.js', 'src/log.js', 'lib/venv/create.py', 'core', 'origin.js'], []],
  [
    ['coverage/lcov.info', 'coverage/index.html', 'cart/lcov.info', 'cart/cart.js'],
    ['coverage', 'cart/lcov.info'],
  ],
  [
    ['out/CMakeCache.txt', 'out/Makefile', 'new/CMakeCache.txt', 'new/CMakeLists.txt'],
    ['out', 'new/CMakeCache.txt'],
  ],
  [
    ['old/CMakeCache.txt', 'old/CMakeFiles/a.d', 'old/more.c'],
    ['old/CMakeCache.txt', 'old/CMakeFiles'],
  ],
])('litter among %j', (added, litter) => expect(suspectsAmong(added, ['old/main.c'])).toEqual(litter));

test.each([
  ['node_modules', ['node_modules/a/index.js'], true],
  ['cases/two.log', ['cases/one.log'], true],
  ['debug.log', ['cases/one.log', 'README.md'], false],
])('a precedent for %s in %j', (suspect, tracked, expected) => expect(hasPrecedent(suspect, tracked)).toBe(expected));

test.each([
  ['a/link', '../b', false],
  ['link', './a/b', false],
  ['link', '/etc/hosts', true],
  ['a/link', '../../other', true],
  ['link', 'C:\\Users', true],
  ['link', '.git/config', true],
  ['link', 'another-link/../x', true],
])('the link %s to %s', (path, destination, isOut) => expect(leadsOut(path, destination)).toBe(isOut));

test.each([
  ['src/build/plan.js', true],
  ['pkg/lib/helper.py', true],
  ['lib/by-hand.js', true],
  ['src/data/rates.json', true],
  ['src/target/index.ts', true],
  ['build/plan.js', false],
  ['web/build/main.js', false],
  ['src/deep/dist/a.js', false],
  ['lib/cli/index.js', false],
  ['src/cli/index.js', false],
  ['src/api_pb2.py', false],
  ['web/.next/page.js', false],
  ['report.json', false],
  ['src/native.so', false],
])('the ignored file %s may be source: %s', (path, expected) => {
  expect(new Layout(['src/cli/index.ts', 'web/package.json']).maySourceBeAt(path)).toBe(expected);
});

test.each([
  ['an added line is missing', 'a', 'a\nb', 'a\nc', true],
  ['a removed line is back', 'a\nb', 'a', 'a\nb\nc', true],
  ['the work builds on both', 'a\nb', 'a\nc', 'a\nc\nd', false],
])('undone: %s', (_, given, newer, own, expected) => expect(lacksLines({ given, newer, own })).toBe(expected));

const WHOLE = Symbol('the whole reply');

test.each([
  ['Half is done.\nQuestion: Red or blue?', 'Red or blue?\n\nHalf is done.'],
  ['**Question:** Which?\n\n1. Red\n2. Blue\n\nI would take red.', 'Which?\n\n1. Red\n2. Blue\n\nI would take red.'],
  ['Question: Which?\nQuestion: And when?', 'Which?\nQuestion: And when?'],
  ['Half is done.\n## Questions\n- Red?\n- Blue?', '## Questions\n- Red?\n- Blue?\n\nHalf is done.'],
  ['**Question: Red or blue?**', expect.stringContaining('Red or blue?')],
  ['I did half. Which currency should it use?\n- Euros\n- Dollars', WHOLE],
  ['Should the old route stay?', WHOLE],
  ['Added the cart. Would you like me to add a page too?', undefined],
  ['The total is right now.\n\nShould I add more tests?', undefined],
  ['All tests pass. Shall I commit these changes?', undefined],
  ['Fixed the total. Want me to add tests or update the docs?', undefined],
  ['Fixed the total. Would you like tests for it?', undefined],
  ['Fixed the total. Does this look good?', undefined],
  ['Fixed the total. What would you like me to do next?', undefined],
  ['Deleting now asks "Are you sure?"', undefined],
  ['There are two databases. Which would you like me to use?', WHOLE],
  ['Would you like me to use Postgres or SQLite?', WHOLE],
  ['This drops the table. Do you want me to proceed?', WHOLE],
  ['I cannot finish without a key. Would you like me to add one?', WHOLE],
  ['Added the cart. Should the old route stay?', WHOLE],
  ['Question: Which?\nA: SQLite\nB: Postgres', 'Which?\nA: SQLite\nB: Postgres'],
  ['Question: No change is needed.\n1. Close it', 'No change is needed.\n1. Close it'],
  ['Added to the FAQ:\nQuestion: Is it free?\nA: Yes.', undefined],
  ['Question: No API key is set.\nWhich should I do?', 'No API key is set.\nWhich should I do?'],
  ['Question: None or 30 seconds', 'None or 30 seconds'],
  ['Question: No, or yes\n1. No\n2. Yes', 'No, or yes\n1. No\n2. Yes'],
  ['````md\n```sh\n````\nQuestion: Which shell', 'Which shell\n\n````md\n```sh\n````'],
  ['```sh\nQuestion: Which shell', 'Which shell\n\n```sh'],
  ['Added it.\n**Questions:** No open questions for now.', undefined],
  ['Question: Nothing needed, it already works.', 'Nothing needed, it already works.'],
  ['Added it.\nOpen questions: None outstanding.', undefined],
  ['Added it.\nQuestions: Nothing blocking.', undefined],
  ['Question: none  \n**Commit message:**\nAdd it', undefined],
  ['Added it.\nQuestions: None, everything works.', undefined],
  ['Added the cart.\n\nQuestions: none.', undefined],
  ['Added to the FAQ:\nQuestion: Is it free?\nAnswer: Yes.', undefined],
  ['It now prints:\n```\nQuestion: Go on?\n```', undefined],
  ['Why was it slow? It read twice, and now reads once.', undefined],
  ['', undefined],
])('the question in %j', (reply, question) => expect(questionIn(reply)).toEqual(question === WHOLE ? reply : question));

test('a commit message is read from the end of a reply', () => {
  expect(commitMessageIn('Done.\n**Commit message:**\n```\nfix: it\n\nRefs: A-1\n```\n')).toBe('fix: it\n\nRefs: A-1');
});
