// Saves what a real agent printed as a fixture, less the events that say nothing of how its run went.
import { join } from 'node:path';
import { readOutput } from '../../../lib/agents/runners/supervise.js';
import { PROJECT } from '../../support/sandbox.js';
import { writeFiles } from './agent.js';

const BULK =
  /"subtype":"init"|"type":"(message_(start|update)|turn_(start|end)|entry_appended|user\.message|session\.\w+_(loaded|updated))"|"role":"system"/;

/** Does nothing unless HANDOFF_TEST_RECORD is set. `outcome` names the file. */
export function record(
  agent: string,
  outcome: string,
  run: { folder: string; exitStatus: number | null; stopped: string | null },
): void {
  if (!process.env.HANDOFF_TEST_RECORD) return;
  const linesOf = (stream: 'stdout' | 'stderr', noise: RegExp) =>
    (readOutput(run.folder, stream) ?? '')
      .replace(/\/(tmp|dev\/shm)\/handoff-[\w-]+/g, '/work')
      .split('\n')
      .filter((line) => line !== '' && !noise.test(line));
  const { exitStatus, stopped } = run;
  const ending = JSON.stringify({
    exitStatus,
    stopped,
    at: new Date(),
    stderr: linesOf('stderr', /^\s+at /).join('\n'),
  });
  writeFiles(join(PROJECT, 'fixtures', 'runners', agent), {
    [`${outcome}.jsonl`]: `${[...linesOf('stdout', BULK), ending].join('\n')}\n`,
  });
}
