// Everything that a user can read from a fixture, as it was when the fixture was made and as it must stay.
import { join } from 'node:path';
import * as handoff from '../../lib/index.js';
import { PROJECT } from '../support/sandbox.js';

export const fixturePath = (format, extension) => join(PROJECT, 'fixtures', `format-${format}.${extension}`);

/** The clock stands still, so that no claim expires and no evidence ages. */
export const connect = (place, agent) => place.connect(agent, { now: () => new Date('2026-01-31T09:00:00Z') });

export async function readings(context) {
  const { tasks } = await handoff.exportTasks(context);
  const digests = tasks.flatMap(({ evidence }) => evidence.map(({ sha256 }) => sha256));
  const reports = {};
  for (const sha256 of new Set(digests))
    reports[sha256] = await handoff.cat(context, { sha256 }).then(
      ({ content }) => content.toString(),
      ({ code }) => ({ code }),
    );
  return {
    tasks,
    reports,
    keys: (await handoff.listKeys(context)).keys,
    relay: (await handoff.exportRelay(context)).document,
    checkpoint: (await handoff.relayCheckpoint(context)).checkpoint,
    memory: handoff.readMemory(context, { name: 'style' }).text,
  };
}
