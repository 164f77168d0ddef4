// A page, before it is Markdown. Every string in it is plain text, so only the renderer needs to escape.

export type Inline =
  | string
  | false
  | null
  | undefined
  | Inline[]
  | { code: string }
  | { strong: string }
  /** The target is always of our own making. */
  | { link: string; label: Inline };

export type Block =
  | { heading: Inline; level: 1 | 2 | 3 }
  | { paragraph: Inline }
  | { items: Inline[] }
  | { columns: string[]; rows: Inline[][] }
  /** Someone's words, with their line breaks. */
  | { quote: string }
  | { verbatim: string; language: 'mermaid' | 'text' };

export type Blocks = (Block | false | null | undefined | '')[];

/** Where a page's links lead. Undefined where there is nothing to link to. */
export interface Links {
  board?: string;
  task(uid: string): string | undefined;
  envelope?(path: string): string;
  report?(sha256: string): string | undefined;
}

export function linked(label: Inline, link: string | undefined): Inline {
  return link === undefined ? label : { link, label };
}

export function joined(parts: Inline[], separator = ', '): Inline[] {
  return parts.filter(Boolean).flatMap((part, index) => (index === 0 ? [part] : [separator, part]));
}

/** A heading with its blocks, or nothing if there are none. */
export function part(heading: string, blocks: Blocks, level: 2 | 3 = 2): Blocks {
  return blocks.some(Boolean) ? [{ heading, level }, ...blocks] : [];
}

export function tableOf(columns: string[], rows: Inline[][]): Block | undefined {
  return rows.length > 0 ? { columns, rows } : undefined;
}

/** A list of named values, less those that are empty. */
export function facts(values: [name: string, value: Inline][]): Block | undefined {
  const given = values.filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value));
  return given.length > 0 ? { items: given.map(([name, value]) => [{ strong: `${name}:` }, ' ', value]) } : undefined;
}

/** A stored page cannot know when it will be read, so its times are absolute. */
export function utc(time: string): string {
  return `${time.slice(0, 10)}\u00a0${time.slice(11, 16)}`;
}
