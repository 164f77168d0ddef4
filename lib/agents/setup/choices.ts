// What `setup` says when it is not given an agent that it knows.
import { invalid } from '../../errors.js';
import type { SetupChoice } from '../../generated/types.js';
import { findProgram } from '../../launcher/paths.js';
import { shellLine } from '../../model/command-line.js';
import { oneLine } from '../../views/text.js';
import type { Agent } from '../descriptor.js';
import type { Scope } from '../places.js';
import { AGENT_NAMES, AGENTS, findAgent } from '../registry.js';
import { hasTraces } from './layouts.js';

export function listChoices(scope: Scope): SetupChoice[] {
  return AGENTS.map((agent) => ({
    name: agent.name,
    title: agent.title,
    found: findProgram(agent.program, '.', scope.env) !== undefined || agent.environment.isInside(scope.env),
    setUp: hasTraces(scope, agent) || hasTraces({ ...scope, root: null }, agent),
  }));
}

export function requireAgent(name: string): Agent {
  const agent = findAgent(name);
  if (agent) return agent;
  const shown = oneLine(name, 60);
  throw invalid('usage', `there is no set-up for '${shown}'; AGENT must be one of: ${AGENT_NAMES.join(', ')}`, {
    hint: [
      'any other agent can take part in three steps, without the guard:',
      `1. in AGENTS.md, tell it to run ${shellLine(['git', 'handoff', 'prime', '--as', shown])} at the start, and to pass that --as always`,
      `2. give it this MCP server: ${shellLine(['git', 'handoff', 'mcp', '--agent', shown])}`,
      `3. to have it started unattended: ${shellLine(['git', 'config', `handoff.runner.${shown}.command`, 'PROGRAM'])}`,
    ].join('\n'),
  });
}
