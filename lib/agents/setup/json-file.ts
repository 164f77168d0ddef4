// An agent's JSON settings. The text is edited in place, so the user's layout and order stay.
import {
  applyEdits,
  findNodeAtLocation,
  type JSONPath,
  modify,
  type Node,
  type ParseError,
  parse,
  parseTree,
  printParseErrorCode,
  stripComments,
} from 'jsonc-parser';
import type { JsonDialect } from '../descriptor.js';
import { isTable, unparsable } from './part.js';

export class JsonFile {
  text: string;
  changed = false;
  private readonly path: string;
  private readonly dialect: JsonDialect;
  private value: unknown;

  constructor({ path, ...dialect }: JsonDialect & { path: string }, text: string | undefined) {
    this.path = path;
    this.dialect = dialect;
    this.text = text?.trim() ? text : `${JSON.stringify(dialect.header ?? {}, null, 2)}\n`;
    this.read();
    this.table([]);
  }

  /** The object at a place in the file. A missing one counts as empty. */
  table(place: JSONPath): Record<string, unknown> {
    const value = this.at(place, {});
    if (isTable(value)) return value;
    throw unparsable(this.path, `${place.length > 0 ? `'${place.join('.')}'` : 'it'} is not a JSON object`);
  }

  list(place: JSONPath): unknown[] {
    const value = this.at(place, []);
    if (Array.isArray(value)) return value;
    throw unparsable(this.path, `'${place.join('.')}' is not a list`);
  }

  set(place: JSONPath, value: unknown): void {
    const indent = /^[ \t]+(?=")/m.exec(this.text)?.[0] ?? '  ';
    const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
    this.replace(applyEdits(this.text, modify(this.text, place, value, { formattingOptions })));
  }

  /** Also removes the lists and objects that this would leave empty. */
  remove(place: JSONPath): void {
    const parent = place.slice(0, -1);
    if (parent.length > 0 && Object.keys(this.at(parent, {}) as object).length === 1) this.remove(parent);
    else this.replace(without(this.text, place));
  }

  unlessEmpty(): string | undefined {
    const hasSettings = Object.keys(this.table([])).some((key) => !Object.hasOwn(this.dialect.header ?? {}, key));
    return hasSettings || stripComments(this.text) !== this.text ? this.text : undefined;
  }

  private replace(text: string): void {
    this.text = text;
    this.changed = true;
    this.read();
  }

  private at(place: JSONPath, fallback: unknown): unknown {
    const value = place.reduce((outer, step) => (outer as Record<string, unknown> | undefined)?.[step], this.value);
    return value === undefined ? fallback : value;
  }

  /** Parses the text. Comments are refused where the agent reads strict JSON, since it would ignore the whole file. */
  private read(): void {
    const errors: ParseError[] = [];
    const { comments = false } = this.dialect;
    const tree = parseTree(this.text, errors, { disallowComments: !comments, allowTrailingComma: comments });
    const [error] = errors;
    const place = ({ offset }: { offset: number }): string =>
      `on line ${this.text.slice(0, offset).split('\n').length}`;
    if (error)
      throw unparsable(this.path, `it is not valid JSON (${printParseErrorCode(error.error)} ${place(error)})`);
    const repeated = tree && repeatedKeyIn(tree);
    if (repeated) throw unparsable(this.path, `'${repeated.value}' is set a second time ${place(repeated)}`);
    this.value = parse(this.text);
  }
}

/** The comma that comes next, after any comments. */
const NEXT_COMMA = /^((?:\s|\/\/.*\r?\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*),/;

/** Cuts one value and its comma. The library's own removal drops comments nearby, and breaks a list on one line. */
function without(text: string, place: JSONPath): string {
  const value = findNodeAtLocation(parseTree(text) as Node, place) as Node;
  const node = value.parent?.type === 'property' ? value.parent : value;
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const start = previous ? previous.offset + previous.length : node.offset;
  const gap = text.slice(start, node.offset);
  const rest = text.slice(node.offset + node.length);
  const tail = rest.replace(NEXT_COMMA, '$1');
  const head = text.slice(0, start) + (tail === rest ? gap.replace(NEXT_COMMA, '$1') : gap);
  return /^[ \t]*\r?\n/.test(tail) ? head.trimEnd() + tail : head + tail.trimStart();
}

/** Finds a key that is set twice. An agent reads the last of the two, but an edit would go into the first. */
function repeatedKeyIn({ type, children = [] }: Node): Node | undefined {
  const seen = new Set<string>();
  for (const child of children) {
    const key = type === 'object' ? child.children?.[0] : undefined;
    const repeated = key && seen.has(key.value) ? key : repeatedKeyIn(child);
    if (repeated) return repeated;
    if (key) seen.add(key.value);
  }
  return undefined;
}
