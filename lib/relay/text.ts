// A relay in words.
import type {
  RelayCheckpointReply,
  RelayPreviewReply,
  RelayStageReply,
  RelayView,
  Restoration,
  StagePlanView,
  StageRun,
  StageView,
} from '../generated/types.js';
import { shellLine } from '../model/command-line.js';
import { backticksAround } from '../views/pages/markdown.js';
import { table } from '../views/table.js';
import { formatDuration, lines, oneLine, plural, printable, quoted, shortId } from '../views/text.js';

const LOGINS = {
  account: 'logged in',
  'api-key': 'logged in with an API key',
  none: 'not logged in',
  unknown: 'login not confirmed',
};

export function relayText(relay: RelayView): string {
  const { id, digest, goal, principal, participants, stages, remaining } = relay;
  const facts = [
    ['Definition', digest],
    ...participants.map(({ name, fingerprint }) => [name, `${fingerprint}${name === principal ? ' (this side)' : ''}`]),
  ];
  const rows = [
    ...stages.map(({ stage, participant, disposition, text }) => [stage, participant, disposition, oneLine(text, 60)]),
    ...remaining.map((step) => [step.id, step.principal, '-']),
  ];
  return lines(`Relay '${id}': ${oneLine(goal, 100)}`, table(facts, '  '), '', table(rows, '  '), '', whatNext(relay));
}

export function relayListText(relays: RelayView[]): string {
  const rows = relays.map(({ id, state, stages, remaining, goal }) => [
    id,
    state,
    `${stages.length}/${stages.length + remaining.length}`,
    oneLine(goal, 60),
  ]);
  return table(rows) || 'This store has no relay.';
}

/** Where the relay stands, and the command that moves it on. */
export function whatNext({ id, state, stages, remaining: [next] }: RelayView): string {
  const last = stages.at(-1);
  const command = (verb: string, flags = ''): string => `git handoff relay ${verb} ${id}${flags}`;
  return {
    ready: `Stage '${next?.id}' is yours. See it with: ${command('preview')}`,
    waiting: `Stage '${next?.id}' waits for '${next?.principal}'.`,
    running: `Stage '${next?.id}' is running.`,
    unknown: `The run of stage '${next?.id}' was killed, and its outcome is unknown. Run: git handoff reconcile`,
    unrecorded: `The run of stage '${next?.id}' has finished. Record it, without running it again: ${command('next', ' --yes')}`,
    stopped: `The relay has stopped for good: stage '${last?.stage}' ended with '${last?.disposition}'.`,
    complete: `Every stage is complete. Collect them with: ${command('deliverable', ' --output FILE')}`,
  }[state];
}

export function previewText({ relay, next, plan, obstacle }: RelayPreviewReply): string {
  return lines(
    next && `Next: stage '${next.id}', by '${next.principal}'.`,
    plan && `${table(planRows(plan), '  ')}\n\nIts prompt:\n${quoted(plan.prompt.trimEnd())}\n`,
    obstacle && lines(`It cannot run: ${obstacle.message}`, obstacle.hint?.replace(/^/gm, 'hint: ')),
    !obstacle && (plan ? `Run it with: git handoff relay next ${relay.id} --yes` : whatNext(relay)),
    plan && `Or give the stage yourself: git handoff relay reply ${relay.id} --text-file FILE`,
  );
}

function planRows({ runner, maxRequests, timeout, restores }: StagePlanView): string[][] {
  const standing = runner?.installed
    ? ['installed', runner.kind !== 'command' && LOGINS[runner.login]]
    : ['not installed'];
  const tools = runner?.kind !== 'command' && `tools ${runner?.tools ? 'on' : 'off'}`;
  return [
    ['Runner', runner ? `${shellLine(runner.command)} (${[...standing, tools].filter(Boolean).join(', ')})` : 'none'],
    ['Requests', `at most ${maxRequests}${runner ? `: ${runner.bound.how}` : ''}`],
    ['Timeout', formatDuration(timeout * 1000)],
    [
      'Continues',
      restores ? `from ${describeRestoration(restores)}` : 'from no checkpoint: it is the first stage here',
    ],
  ];
}

export function stageText({ relay, stage, run, receipt }: RelayStageReply): string {
  return lines(
    `${receipt.replayed ? 'Already recorded' : 'Recorded'} stage '${stage.stage}': ${stage.disposition}.`,
    run && describeRun(run),
    run?.result?.detail ? `It gave no reply: ${run.result.detail}` : stage.source === 'agent' && quoted(stage.text),
    whatNext(relay),
    `Pass it on with: git handoff relay export ${relay.id} --output FILE`,
  );
}

export function checkpointText({ checkpoint, runs }: RelayCheckpointReply): string {
  const session = checkpoint?.session ? `, with the agent's session ${checkpoint.session}` : '';
  const last = runs.at(-1);
  return lines(
    checkpoint
      ? `Checkpoint ${shortId(checkpoint.id)}, after stage '${checkpoint.stage}'${session}:\n${quoted(checkpoint.text)}`
      : 'There is no checkpoint.',
    runs.length > 0 && `\nRuns on this machine:\n${table(runs.map(runRow), '  ')}`,
    last?.result &&
      last.stage !== checkpoint?.stage &&
      `\nThe result of stage '${last.stage}':\n${quoted(last.result.detail ?? last.result.text)}`,
  );
}

function runRow(run: StageRun): string[] {
  return [run.stage, run.result?.doubt ? 'unclear' : (run.result?.disposition ?? 'no result'), describeRun(run)];
}

function describeRun({ invocation, runner, restored, result }: StageRun): string {
  const requests = typeof result?.requests === 'number' ? `, ${plural(result.requests, 'request')}` : '';
  const start = restored ? `restored ${describeRestoration(restored)}` : 'nothing to restore';
  return `Invocation ${shortId(invocation)} (${runner}${requests}), ${start}.`;
}

function describeRestoration({ checkpoint, session }: Restoration): string {
  return `checkpoint ${shortId(checkpoint)}, ${session ? `by forking session ${session}` : 'through the prompt'}`;
}

/** The relay as Markdown, the same bytes on both sides. Users' text is fenced, so no reply can forge a heading. */
export function deliverableMarkdown(relay: RelayView): string {
  const { id, digest, goal, participants, stages, remaining } = relay;
  const last = stages.at(-1);
  const standing =
    relay.state === 'stopped'
      ? `Stopped at ${code(last?.stage ?? '')}, which ended with ${last?.disposition}.`
      : `${remaining.length > 0 ? 'Unfinished' : 'Complete'}: ${stages.length} of ${stages.length + remaining.length} stages.`;
  const signers = participants.map(({ name, fingerprint }) => `- ${code(name)} signs with ${code(fingerprint)}`);
  const terms = [`- Definition ${code(digest)}`, ...signers].join('\n');
  return `${[`# Relay ${code(id)}`, fenced(goal), standing, terms, ...stages.map(contribution)].join('\n\n')}\n`;
}

function contribution({ stage, participant, source, disposition, invocation, text }: StageView, index: number): string {
  const origin = `Written by ${source === 'agent' ? 'an agent' : 'a person'}, in invocation ${code(invocation)}: ${disposition}.`;
  return `## ${index + 1}. ${code(stage)}, by ${code(participant)}\n\n${origin}\n\n${fenced(text)}`;
}

function code(line: string): string {
  const ticks = backticksAround(line, 1);
  return ticks.length > 1 ? `${ticks} ${printable(line)} ${ticks}` : `\`${printable(line)}\``;
}

function fenced(text: string): string {
  const ticks = backticksAround(text, 3);
  return `${ticks}\n${printable(text)}\n${ticks}`;
}
