// Entries in an agent's JSON settings. The text is edited in place, so the user's layout and order stay.
import { isDeepStrictEqual } from 'node:util';
import {
  applyEdits,
  type JSONPath,
  modify,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { inTheWay, isOurServer, isTable, type Part, unparsable } from './part.js';

/** `groups` is by event. */
export function hookEntries(path: string, groups: Record<string, object>): Part {
  const isCurrent = (file: JsonFile, event: string): boolean =>
    ourHandlers(file, event).length === 1 &&
    file.list(['hooks', event]).some((group) => isDeepStrictEqual(group, groups[event]));
  const removeFrom = (file: JsonFile, event: string): void => {
    for (const [group, handler] of ourHandlers(file, event).reverse()) {
      const handlers = ['hooks', event, group, 'hooks'];
      file.remove(file.list(handlers).length === 1 ? handlers.slice(0, -1) : [...handlers, handler]);
    }
  };
  return {
    path,
    what: 'the hooks',
    entry: JSON.stringify({
      hooks: Object.fromEntries(Object.entries(groups).map(([event, each]) => [event, [each]])),
    }),
    add(text) {
      const file = new JsonFile(path, text);
      for (const event of new Set([...Object.keys(groups), ...Object.keys(file.table(['hooks']))])) {
        if (isCurrent(file, event)) continue;
        removeFrom(file, event);
        if (groups[event]) file.set(['hooks', event, file.list(['hooks', event]).length], groups[event]);
      }
      return file.text;
    },
    remove(text) {
      const file = new JsonFile(path, text);
      for (const event of Object.keys(file.table(['hooks']))) removeFrom(file, event);
      return file.changed ? file.unlessEmpty() : text;
    },
  };
}

/** The place of each of our handlers: that of its group, and its own within the group. */
function ourHandlers(file: JsonFile, event: string): [group: number, handler: number][] {
  const groups = file.table(['hooks'])[event];
  return (Array.isArray(groups) ? groups : []).flatMap((group, at) =>
    (Array.isArray(group?.hooks) ? (group.hooks as unknown[]) : []).flatMap((handler, index): [number, number][] =>
      isTable(handler) && /^git[ -]handoff hook( --[\w-]+[ =]\S+)*$/.test(String(handler.command)) ? [[at, index]] : [],
    ),
  );
}

/** Fields that the user added to our entry, such as `env`, are kept. */
export function serverEntry(path: string, server: Record<string, unknown>): Part {
  const place = ['mcpServers', 'handoff'];
  return {
    path,
    what: 'the MCP server',
    entry: JSON.stringify({ mcpServers: { handoff: server } }),
    add(text) {
      const file = new JsonFile(path, text);
      const present = file.table(['mcpServers']).handoff;
      if (present === undefined) file.set(place, server);
      else if (!isOurServer(present)) throw inTheWay(path, "it has another MCP server named 'handoff'");
      else {
        for (const [field, value] of Object.entries(server))
          if (!isDeepStrictEqual(present[field], value)) file.set([...place, field], value);
      }
      return file.text;
    },
    remove(text) {
      const file = new JsonFile(path, text);
      if (!isOurServer(file.table(['mcpServers']).handoff)) return text;
      file.remove(place);
      return file.unlessEmpty();
    },
  };
}

class JsonFile {
  text: string;
  changed = false;
  private readonly path: string;
  private value: unknown;

  constructor(path: string, text: string | undefined) {
    this.path = path;
    this.text = text?.trim() ? text : '{}\n';
    this.read();
    this.table([]);
  }

  /** What is missing counts as empty. */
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
    this.text = applyEdits(this.text, modify(this.text, place, value, { formattingOptions }));
    this.changed = true;
    this.read();
  }

  /** Also removes the lists and objects that this would leave empty. */
  remove(place: JSONPath): void {
    const parent = place.slice(0, -1);
    if (parent.length > 0 && Object.keys(this.at(parent, {}) as object).length === 1) this.remove(parent);
    else this.set(place, undefined);
  }

  unlessEmpty(): string | undefined {
    return Object.keys(this.table([])).length > 0 ? this.text : undefined;
  }

  private at(place: JSONPath, fallback: unknown): unknown {
    const value = place.reduce((outer, step) => (outer as Record<string, unknown> | undefined)?.[step], this.value);
    return value === undefined ? fallback : value;
  }

  /** The agents read strict JSON, and ignore a file with comments. To edit one would only hide that. */
  private read(): void {
    const errors: ParseError[] = [];
    const tree = parseTree(this.text, errors, { disallowComments: true });
    const [error] = errors;
    const place = ({ offset }: { offset: number }): string =>
      `on line ${this.text.slice(0, offset).split('\n').length}`;
    if (error)
      throw unparsable(this.path, `it is not valid JSON (${printParseErrorCode(error.error)} ${place(error)})`);
    const repeated = tree && repeatedKeyIn(tree);
    if (repeated) throw unparsable(this.path, `'${repeated.value}' is set a second time ${place(repeated)}`);
    this.value = JSON.parse(this.text);
  }
}

/** An agent reads the last of two equal keys, and an edit would go into the first. */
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
