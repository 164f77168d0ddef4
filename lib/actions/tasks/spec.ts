// A task's title and body, from a Markdown file.
import { Lexer, type Token, type Tokens } from 'marked';
import { invalid } from '../../errors.js';
import { titleFrom } from './definition.js';
import { splitFrontMatter, withoutMarkers } from './front-matter.js';

/**
 * The title is the first of: the given one, the front matter's, the first top-level heading, the first heading, and
 * the first line of prose. The body is all that follows the front matter, less an opening heading that is the title.
 */
export async function parseSpec(text: string, given?: string): Promise<{ title: string; body: string }> {
  const { fields, markdown } = await splitFrontMatter(text, (line) =>
    invalid('malformed-spec', `line ${line} of the spec: the front matter is not valid YAML`, {
      data: { line },
      hint: "put quotes around a value that holds ': '",
    }),
  );
  const blocks = new Lexer().blockTokens(markdown, []).filter(({ type }) => type !== 'space');
  const title = given ?? (typeof fields.title === 'string' && fields.title !== '' ? fields.title : titleAmong(blocks));
  const [first] = blocks;
  const opening = first && isHeading(first) && headingText(first) === title ? first.raw : '';
  return {
    title,
    body: withoutMarkers(markdown)
      .replace(opening, '')
      .replace(/^\s*\n/, '')
      .trimEnd(),
  };
}

function titleAmong(blocks: Token[]): string {
  const headings = blocks.filter(isHeading);
  const heading = headings.find(({ depth }) => depth === 1) ?? headings[0];
  if (heading) return headingText(heading);
  const prose = blocks.find(({ type }) => type === 'paragraph');
  if (prose) return titleFrom(prose.raw);
  throw invalid('malformed-spec', 'the spec has no heading or text to take a title from', {
    hint: "give the title yourself: 'git handoff add TITLE --spec FILE'",
  });
}

function isHeading(block: Token): block is Tokens.Heading {
  return block.type === 'heading' && block.text.trim() !== '';
}

/** An underlined heading may run over several lines. */
function headingText({ text }: Tokens.Heading): string {
  return text
    .split('\n')
    .map((line) => line.trim())
    .join(' ');
}
