// A broker for a claimed task, and the real client with no sandbox between them. The client's home has no key.
import { onTestFinished } from 'vitest';
import { findBroker } from '../../lib/broker/address.js';
import { askBroker } from '../../lib/broker/client.js';
import { serveTask } from '../../lib/broker/serve.js';
import * as handoff from '../../lib/index.js';
import { runCommand } from '../../lib/launcher/run-command.js';
import { readSnapshot } from '../../lib/ledger/snapshot.js';
import { project, REQUIRE } from '../support/landing.js';

/** `claude` holds 'login'. `codex` holds 'other', in another worktree. */
export async function served({ role = 'worker', ...options } = {}) {
  const scene = await project([REQUIRE]);
  const { repo, desk, worker } = scene;
  await scene.start('login', { 'login.txt': 'fixed\n' });
  const rival = await repo.worktree('rival').connect('codex');
  await handoff.add(rival, { title: 'Other work', id: 'other', claim: true });
  const { board } = await readSnapshot(worker);
  const calls = [];
  const broker = serveTask(worker, {
    task: board.requireTask(board.uidNamed('login')),
    role,
    takeIn: async () => void calls.push('take in'),
    runConfined: (request) => {
      calls.push(request.words.join(' '));
      return runCommand({ ...request, unattended: worker.repository });
    },
    ...options,
  });
  onTestFinished(() => broker.close());
  broker.announceIn(worker.repository.gitDir);
  const address = findBroker(desk.path, {});
  const ask = (verb, fields = {}, streams = {}) => askBroker(address, verb, fields, { warn() {} }, streams);
  const inside = desk.withEnv({ HOME: repo.box.machine('inside').HOME });
  return { scene, repo, rival, broker, address, calls, ask, inside };
}
