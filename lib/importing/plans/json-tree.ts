// A JSON file as a tree that knows its lines, and each number as it was written.
import { type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import type { Place } from '../unmapped.js';
import { faultIn, type SourceFile } from './plan.js';

export class Json {
  private readonly node: Node | undefined;
  private readonly source: SourceFile & { starts: number[] };

  private constructor(node: Node | undefined, source: Json['source']) {
    this.node = node;
    this.source = source;
  }

  static parse(file: SourceFile): Json {
    const source = { ...file, starts: [0, ...Array.from(file.text.matchAll(/\n/g), ({ index }) => index + 1)] };
    const errors: ParseError[] = [];
    const fault = (offset: number, problem: string): Error =>
      faultIn(placeAt(source, offset), 'malformed-json', problem);
    try {
      const root = parseTree(file.text, errors, { allowTrailingComma: true });
      if (errors[0]) throw fault(errors[0].offset, `it is not valid JSON (${printParseErrorCode(errors[0].error)})`);
      return new Json(root, source);
    } catch (error) {
      throw error instanceof RangeError ? fault(0, 'it is nested too deeply') : error;
    }
  }

  get type(): Node['type'] | undefined {
    return this.node?.type;
  }

  get place(): Place {
    return placeAt(this.source, this.node?.offset ?? 0);
  }

  /** Empty for anything but a string or a number. The number 1.10 stays `1.10`. */
  get text(): string {
    const { type, value, offset = 0, length = 0 } = this.node ?? {};
    return type === 'string' ? value : type === 'number' ? this.source.text.slice(offset, offset + length) : '';
  }

  get flag(): boolean | undefined {
    return this.type === 'boolean' ? this.node?.value : undefined;
  }

  /** A lone value counts as a list of one. */
  get items(): Json[] {
    if (this.type === 'array') return (this.node?.children ?? []).map((child) => new Json(child, this.source));
    return this.type && this.type !== 'null' ? [this] : [];
  }

  get entries(): [string, Json][] {
    const properties = this.type === 'object' ? (this.node?.children ?? []) : [];
    return properties.map(({ children: [name, value] = [] }) => [name?.value, new Json(value, this.source)]);
  }

  get(name: string): Json {
    const property =
      this.type === 'object'
        ? this.node?.children?.findLast(({ children }) => children?.[0]?.value === name)
        : undefined;
    return new Json(property?.children?.[1], this.source);
  }
}

function placeAt({ path, starts }: { path: string; starts: number[] }, offset: number): Place {
  let low = 0;
  let high = starts.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((starts[middle] as number) <= offset) low = middle + 1;
    else high = middle;
  }
  return { file: path, line: low };
}
