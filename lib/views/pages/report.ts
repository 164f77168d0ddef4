// The morning report as Markdown, for a chat or an issue. It leaves nothing out.
import type { MorningReport, Need, ReportLine } from '../../generated/types.js';
import { goalProgressText } from '../goal-text.js';
import { NEEDS } from '../needs.js';
import { agentText, headline } from '../report-text.js';
import { dollars, shortId } from '../text.js';
import { type Block, type Blocks, joined, part, tableOf, utc } from './document.js';
import { toMarkdown } from './markdown.js';

export function reportMarkdown(report: MorningReport): string {
  const { since, landed, needsHuman, goals, stuck, running, agents } = report;
  const landedRows = landed.map(({ id, title, commit, attempts, costUsd }) => [
    { code: id },
    title,
    { code: shortId(commit) },
    attempts > 0 && String(attempts),
    costUsd !== null && dollars(costUsd),
  ]);
  const goalRows = goals.map((goal) => [{ code: goal.id }, goal.title, goalProgressText(goal)]);
  const agentRows = agents.map((agent) => [agent.name, agent.role, agentText(agent)]);
  return toMarkdown([
    { paragraph: headline(report, `${utc(since)} UTC`) },
    ...part('Needs a person', needsHuman.flatMap(needBlocks)),
    ...part('Landed', [tableOf(['Task', 'Title', 'Commit', 'Attempts', 'Cost'], landedRows)]),
    ...part('Goals', [tableOf(['Goal', 'Title', 'Progress'], goalRows)]),
    ...part('Stuck or waiting', [listOfLines(stuck)]),
    ...part('Running', [listOfLines(running)]),
    ...part('Agents', [tableOf(['Agent', 'Role', 'Used'], agentRows)]),
  ]);
}

function needBlocks({ id, title, why, detail, commands }: Need): Blocks {
  return [
    { paragraph: [{ code: id }, ` (${NEEDS[why].label}): `, title] },
    { quote: detail },
    commands.length > 0 && {
      paragraph: joined(
        commands.map((code) => ({ code })),
        ' or ',
      ),
    },
  ];
}

function listOfLines(lines: ReportLine[]): Block | false {
  return lines.length > 0 && { items: lines.map(({ id, detail }) => [{ code: id }, ': ', detail]) };
}
