// The YAML at the top of a Markdown file.
const FRONT_MATTER = /^---[ \t]*\n(?!\n)([\s\S]*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|$)/;

/** YAML lets no plain value start with these, but Backlog.md writes `assignee: @name` and ``title: `x` fails``. */
const UNQUOTED = /^(\s*(?:[\w-]+:|-)[ \t]+)([@`].*?)[ \t]*$|(?<=^[\w-]+:[ \t]+\[(?:.*,)?[ \t]*)(@[^,\]\n]*)/gm;

/** `fault` makes the error for a line that is not valid. */
export async function splitFrontMatter(
  text: string,
  fault: (line: number) => Error,
): Promise<{ fields: Record<string, unknown>; markdown: string }> {
  const match = FRONT_MATTER.exec(text);
  if (!match) return { fields: {}, markdown: text };
  const { default: yaml } = await import('yaml');
  // Under the failsafe schema every scalar is a string, so the title 1.10 stays as it was typed.
  const parse = (source: string): ReturnType<typeof yaml.parseDocument> =>
    yaml.parseDocument(source, { schema: 'failsafe' });
  const source = match[1] ?? '';
  let document = parse(source);
  if (document.errors.length > 0)
    document = parse(source.replace(UNQUOTED, (_, lead = '', value, item) => lead + JSON.stringify(value ?? item)));
  const { contents, errors } = document;
  if (errors[0]) throw fault((errors[0].linePos?.[0].line ?? 1) + 1);
  // Prose between two horizontal rules is not front matter.
  if (contents && !yaml.isMap(contents)) return { fields: {}, markdown: text };
  const plainOf = (node: unknown): unknown =>
    yaml.isSeq(node) ? node.items.map(plainOf) : yaml.isScalar(node) ? node.value : undefined;
  const pairs = yaml.isMap(contents) ? contents.items.map(({ key, value }) => [plainOf(key), plainOf(value)]) : [];
  return { fields: Object.fromEntries(pairs), markdown: text.slice(match[0].length) };
}

/** Backlog.md wraps each section in comments such as `<!-- AC:BEGIN -->`. */
export function withoutMarkers(markdown: string): string {
  return markdown.replace(/^<!-- [A-Z_:]+:(BEGIN|END) -->\n?/gm, '');
}
