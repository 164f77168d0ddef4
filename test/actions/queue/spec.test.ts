import { expect, test } from 'vitest';
import { parseSpec } from '../../../lib/actions/tasks/spec.js';

test.each([
  ['a heading', '\n# Export orders #\n\nAs CSV.\n', 'Export orders', 'As CSV.'],
  ['an underlined heading', 'Export\norders\n======\nAs CSV.', 'Export orders', 'As CSV.'],
  ['a lesser heading', 'Export orders\n---\n\n    indented code\n', 'Export orders', '    indented code'],
  ['a heading alone', '# Port to C#', 'Port to C#', ''],
  ['front matter', '---\n# a comment\nowner: web\n---\n# Export\nAs CSV.', 'Export', 'As CSV.'],
  ['empty front matter', '---\n---\n# Export\n\n---\nMore', 'Export', '---\nMore'],
  ['a title in front matter', '---\ntitle: "Export: CSV"\n---\n\n# Goal\nFast.', 'Export: CSV', '# Goal\nFast.'],
  ['a title that looks like a number', '---\ntitle: 1.10\n---\n', '1.10', ''],
  ['a code fence', '~~~sh\n# not this\n~~~\n# Export', 'Export', '~~~sh\n# not this\n~~~\n# Export'],
  ['a comment', '<!--\n# not this\n-->\n# Export', 'Export', '<!--\n# not this\n-->\n# Export'],
  ['two rules', '---\nSome prose\n\n---\n# Export', 'Export', '---\nSome prose\n\n---\n# Export'],
  ['no heading', 'Export orders.\nAs CSV.', 'Export orders.', 'Export orders.\nAs CSV.'],
])('a spec with %s', async (_, text, title, body) => {
  expect(await parseSpec(text)).toEqual({ title, body });
});

test('a given title leaves the heading in the body', async () => {
  expect(await parseSpec('# Export\nAs CSV.', 'Mine')).toEqual({ title: 'Mine', body: '# Export\nAs CSV.' });
});

test.each([
  ['', 'no heading or text'],
  ['```\n# code\n```', 'no heading or text'],
  ['---\nowner: web\ntitle: Export: CSV\n---\n', 'line 3 of the spec'],
])('the spec %j is refused', async (text, message) => {
  await expect(parseSpec(text)).rejects.toMatchObject({
    code: 'malformed-spec',
    message: expect.stringContaining(message),
  });
});
