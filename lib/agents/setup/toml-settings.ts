// The server's table in Codex's config.toml. It is added and cut as text, so comments stay, and the result is parsed
// to prove that nothing else changed.
import { isDeepStrictEqual } from 'node:util';
import { parse, stringify, TomlError } from 'smol-toml';
import { inTheWay, isInstalledServer, isTable, type Part, requireOurProgram, unparsable } from './part.js';

/** A header of the table or of one inside it, the blank line before it, and its lines up to the last that sets a key. */
const OUR_TABLES =
  /(?:^\r?\n)?^\[mcp_servers\.handoff(?:\.[^\]\n]+)?\].*\r?\n?(?:(?:^[ \t]*(?:#.*)?\r?\n)*^[ \t]*[^[#\s].*\r?\n?)*/gm;

/** A table that already starts our server is current, whatever else the user has set in it. */
export function serverTable(path: string, server: { command: string; args: string[] }): Part {
  const block = stringify({ mcp_servers: { handoff: server } }).trim();
  const checked = (before: string, after: string, wanted: boolean): string => {
    const old = read(path, before);
    const next = readIfValid(after);
    if (next && isDeepStrictEqual(old.rest, next.rest) && (next.ours !== undefined) === wanted) return after;
    throw inTheWay(path, "its 'mcp_servers' is not written as tables with headers");
  };
  return {
    path,
    what: 'the MCP server',
    entry: block,
    add(text = '') {
      const { ours } = read(path, text);
      if (ours !== undefined) {
        requireOurProgram(path, ours);
        return text;
      }
      const added = `${text === '' ? '' : text.endsWith('\n') ? '\n' : '\n\n'}${block}\n`;
      return checked(text, text + (text.includes('\r\n') ? added.replaceAll('\n', '\r\n') : added), true);
    },
    remove(text) {
      if (text === undefined || !isInstalledServer(read(path, text).ours, server)) return text;
      const rest = checked(text, text.replace(OUR_TABLES, ''), false);
      return rest.trim() === '' ? undefined : rest;
    },
  };
}

interface Config {
  ours: unknown;
  rest: object;
}

function read(path: string, text: string): Config {
  try {
    return split(text);
  } catch (error) {
    if (error instanceof TomlError) throw unparsable(path, `it is not valid TOML (on line ${error.line})`);
    throw error;
  }
}

function readIfValid(text: string): Config | undefined {
  try {
    return split(text);
  } catch {
    return undefined;
  }
}

function split(text: string): Config {
  const { mcp_servers: servers = {}, ...settings } = parse(text, { integersAsBigInt: 'asNeeded' });
  const { handoff: ours, ...others } = isTable(servers) ? servers : { handoff: undefined, servers };
  return { ours, rest: { settings, others } };
}
