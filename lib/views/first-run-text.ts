import type { FirstRun, InitReply } from '../generated/types.js';
import { table } from './table.js';
import { lines, listOf } from './text.js';

type Obstacle = FirstRun['sandbox']['obstacle'];

/** What was found, a row for each thing that a night needs. */
export function firstRunText(found: FirstRun, { sharing }: Pick<InitReply, 'sharing'>): string {
  const { offer, agents, sandbox } = found;
  const usable = agents.filter(({ obstacle }) => !obstacle).map(({ name }) => name);
  const agentLines = [
    ...(usable.length > 0 ? [listOf(usable)] : []),
    ...agents.flatMap(({ obstacle }) => obstacleLines(obstacle)),
  ];
  const rows: [string, string[]][] = [
    ['Tests', [testsText(found)]],
    ['Set-up', offer?.setup ? [offer.setup] : []],
    [
      'Agents',
      agentLines.length > 0 ? agentLines : ['none found; install one, such as Claude Code or Codex, and log in'],
    ],
    ['Sandbox', sandbox.obstacle ? obstacleLines(sandbox.obstacle) : [sandbox.by ?? 'off']],
    ['Remote', remoteLines(found, sharing?.remote)],
  ];
  const cells = rows.flatMap(([name, texts]) => texts.map((text, index) => [index === 0 ? name : '', text]));
  return lines(table(cells, '  '));
}

export function policyQuestion({ target }: FirstRun, { sharing }: Pick<InitReply, 'sharing'>): string {
  return `Let only work that passes these tests land? This ${sharing ? 'pushes' : 'commits'} .handoffconfig to ${target}. [y/N] `;
}

function testsText({ offer, policy, target, catchUp }: FirstRun): string {
  if (policy === 'committed') return `as .handoffconfig on ${target} says`;
  if (catchUp) return `.handoffconfig is ${policy}, and counts once it is on ${target}: ${catchUp}`;
  if (policy === 'uncommitted')
    return `.handoffconfig counts once it is on ${target ?? 'the main branch'}; commit it there`;
  return (
    offer?.require ??
    'none found; name them with: git config -f .handoffconfig handoff.require COMMAND, and commit that'
  );
}

function obstacleLines(obstacle: Obstacle): string[] {
  return obstacle ? [obstacle.message, ...obstacle.remedy.split('\n').map((line) => `  ${line}`)] : [];
}

function remoteLines({ remotes, target }: FirstRun, home: string | null | undefined): string[] {
  if (home) return [`${home}: tasks are shared there${target ? `, and work lands on ${target}` : ''}`];
  const remote = remotes.includes('origin') ? 'origin' : remotes[0];
  const local = `tasks stay in this clone${target ? `, and work lands on its own ${target}` : ''}`;
  return remote ? [`not used: ${local}`, `to use ${remote}: git handoff init --remote ${remote}`] : [`none: ${local}`];
}
