import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startUpkeepIfDue } from '../../lib/ledger/auto-maintenance.js';
import { sandbox } from '../support/sandbox.js';

test("git's maintenance follows the user's own settings", async () => {
  const repo = sandbox().repo();
  const trace = join(repo.box.path, 'trace');
  const afterWrite = async (size) =>
    startUpkeepIfDue(await repo.withEnv({ GIT_TRACE2_EVENT: trace }).connect(), { store: { size } }, '');
  const thresholds = () => (existsSync(trace) ? readFileSync(trace, 'utf8').match(/gc\.auto=\d+/g) : null);
  repo.git('config', 'maintenance.auto', 'false');
  await afterWrite(100);
  repo.git('config', 'maintenance.auto', 'true');
  repo.git('config', 'gc.auto', '9000');
  await afterWrite(200);
  await expect.poll(thresholds, { timeout: 60_000 }).toEqual(['gc.auto=9000']);
});
