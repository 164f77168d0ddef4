// An agent can outlive the run that started it, and report its cost when nobody reads its output any more.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { runnerFor } from '../../agents/runners/choose.js';
import type { Driver, Usage } from '../../agents/runners/runner.js';
import { addUsage, startReading } from '../../agents/runners/transcript.js';
import type { Context } from '../../ledger/context.js';
import { readFrom } from '../../ledger/logs/read.js';

/** So much of the end of each output is read. */
const TAIL_BYTES = 4 * 1024 * 1024;

export interface Orphan {
  agent: string;
  /** The folder of its output. */
  folder: string;
  /** What its conversation had used before this start. */
  earlier: Usage | null;
}

/**
 * What the agent's output says that it used. An agent that counts its whole conversation will include all of that in its next
 * report, so `onTotal` must keep the total with the conversation, or it would be counted again.
 */
export async function usageOfOrphan(
  context: Context,
  { agent, folder, earlier }: Orphan,
  onTotal: (total: Usage) => void,
): Promise<Usage | null> {
  const driver = await runnerFor(context.repository, agent).loadDriver();
  const turns = [folder];
  while (existsSync(join(folder, String(turns.length + 1)))) turns.push(join(folder, String(turns.length + 1)));
  const reported = turns.flatMap((turn) => usageIn(driver, turn) ?? []);
  const last = reported.at(-1);
  if (!last) return null;
  if (!driver.countsWholeSession) return reported.reduce((sum, each) => addUsage(sum, each));
  onTotal(last);
  return earlier ? addUsage(last, earlier, -1) : last;
}

function usageIn(driver: Driver, folder: string): Usage | null {
  const reader = startReading(driver);
  for (const stream of ['stderr', 'stdout'] as const)
    reader[stream](`${readFrom(join(folder, stream), -TAIL_BYTES)}\n`);
  return reader.transcript.usage;
}
