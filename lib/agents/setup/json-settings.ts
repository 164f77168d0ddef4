// Our hooks and our MCP server, as entries in an agent's JSON settings.
import { isDeepStrictEqual } from 'node:util';
import type { JSONPath } from 'jsonc-parser';
import type { AgentFile } from '../descriptor.js';
import { findAgent } from '../registry.js';
import { JsonFile } from './json-file.js';
import { isInstalledServer, isTable, type Part, requireOurProgram } from './part.js';

/** The command as any release of set-up writes it. Any other line that runs the hook is the user's own. */
const OUR_COMMAND = /^git handoff hook --agent (\S+?)( 2>\S+?)?((;| \|\|) exit 0)?$/;

export function hookEntries(settings: AgentFile & { kind: 'hooks' }): Part {
  const { path, entries, approved } = settings;
  const isCurrent = (file: JsonFile, event: string): boolean => {
    const [only, ...more] = ourHandlers(file, event);
    const wanted = entries[event];
    if (!only || !wanted || more.length > 0) return false;
    if (approved) return only.command === handlersIn(wanted)[0]?.command;
    return file.list(['hooks', event]).some((entry) => isDeepStrictEqual(entry, wanted));
  };
  const removeFrom = (file: JsonFile, event: string): void => {
    for (const { entry, index } of ourHandlers(file, event).reverse()) {
      const place: JSONPath = ['hooks', event, entry];
      file.remove(handlersIn(file.table(place)).length === 1 ? place : [...place, 'hooks', index]);
    }
  };
  return {
    path,
    what: 'the hooks',
    entry: JSON.stringify({
      hooks: Object.fromEntries(Object.entries(entries).map(([event, each]) => [event, [each]])),
    }),
    add(text) {
      const file = new JsonFile(settings, text);
      for (const event of new Set([...Object.keys(entries), ...Object.keys(file.table(['hooks']))])) {
        if (isCurrent(file, event)) continue;
        removeFrom(file, event);
        if (entries[event]) file.set(['hooks', event, file.list(['hooks', event]).length], entries[event]);
      }
      return file.text;
    },
    remove(text) {
      const file = new JsonFile(settings, text);
      for (const event of Object.keys(file.table(['hooks']))) removeFrom(file, event);
      return file.changed ? file.unlessEmpty() : text;
    },
  };
}

/** Our handlers for an event, each with its entry's index in the event's list, and its own index in that entry. */
function ourHandlers(file: JsonFile, event: string): { entry: number; index: number; command: string }[] {
  const entries = file.table(['hooks'])[event];
  return (Array.isArray(entries) ? entries : [])
    .flatMap((each, entry) => handlersIn(each).map(({ command }, index) => ({ entry, index, command })))
    .filter(({ command }) => findAgent(OUR_COMMAND.exec(command)?.[1]));
}

/** An entry is a group of handlers, or is one itself. */
function handlersIn(entry: unknown): { command: string }[] {
  const handlers = isTable(entry) && Array.isArray(entry.hooks) ? entry.hooks : [entry];
  return handlers.map((handler) => ({ command: String(isTable(handler) && handler.command) }));
}

/** Fields that the user added to our entry, such as `env`, are kept. */
export function serverEntry(settings: AgentFile & { kind: 'json-server' }): Part {
  const { path, server, under = 'mcpServers' } = settings;
  const place = [under, 'handoff'];
  return {
    path,
    what: 'the MCP server',
    entry: JSON.stringify({ [under]: { handoff: server } }),
    add(text) {
      const file = new JsonFile(settings, text);
      const present = file.table([under]).handoff;
      if (present === undefined) file.set(place, server);
      else if (!isInstalledServer(present, server)) requireOurProgram(path, present);
      else {
        for (const [field, value] of Object.entries(server))
          if (!isDeepStrictEqual(present[field], value)) file.set([...place, field], value);
      }
      return file.text;
    },
    remove(text) {
      const file = new JsonFile(settings, text);
      if (!isInstalledServer(file.table([under]).handoff, server)) return text;
      file.remove(place);
      return file.unlessEmpty();
    },
  };
}
