// A task's title and body, from a Markdown file.
import { invalid } from '../../errors.js';
import { titleFrom } from './definition.js';
import { splitFrontMatter, withoutMarkers } from './front-matter.js';

interface Block {
  /** The level of a heading. */
  depth?: number;
  text: string;
  start: number;
  end: number;
}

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
  const blocks = await blocksOf(markdown);
  const title = given ?? (typeof fields.title === 'string' && fields.title !== '' ? fields.title : titleAmong(blocks));
  const lines = markdown.split('\n');
  const [first] = blocks;
  const opensWithTitle = first?.depth && first.text === title && !lines.slice(0, first.start).join('').trim();
  return {
    title,
    body: withoutMarkers(lines.slice(opensWithTitle ? first.end : 0).join('\n'))
      .replace(/^\s*\n/, '')
      .trimEnd(),
  };
}

/** The headings and paragraphs that are in no list or quote. */
async function blocksOf(markdown: string): Promise<Block[]> {
  const { default: MarkdownIt } = await import('markdown-it');
  const parser = new MarkdownIt({ html: true });
  parser.core.ruler.enableOnly(['normalize', 'block']);
  const tokens = parser.parse(markdown, {});
  return tokens.flatMap(({ type, tag, level, map }, index) => {
    const text = tokens[index + 1]?.content.trim() ?? '';
    const [start = 0, end = 0] = map ?? [];
    if (level > 0 || !text) return [];
    if (type === 'paragraph_open') return { text, start, end };
    if (type !== 'heading_open') return [];
    // An underlined heading may run over several lines.
    const words = text.split('\n').map((line) => line.trim());
    return { depth: Number(tag[1]), text: words.join(' '), start, end };
  });
}

function titleAmong(blocks: Block[]): string {
  const heading = blocks.find(({ depth }) => depth === 1) ?? blocks.find(({ depth }) => depth);
  if (heading) return heading.text;
  if (blocks[0]) return titleFrom(blocks[0].text);
  throw invalid('malformed-spec', 'the spec has no heading or text to take a title from', {
    hint: "give the title yourself: 'git handoff add TITLE --spec FILE'",
  });
}
