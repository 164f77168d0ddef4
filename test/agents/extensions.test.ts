// The files that Pi and OpenCode load, given the events that those programs were seen to send.
import { expect, onTestFinished, test, vi } from 'vitest';
import { GitHandoff } from '../../hooks/opencode/plugin.js';
import piExtension from '../../hooks/pi/extension.js';
import * as handoff from '../../lib/index.js';
import { store } from '../support/sandbox.js';
import { handedOff } from './events.js';

/** They start the program with the environment of the process that they are in. */
function useEnvironmentOf({ env }) {
  const original = process.env;
  process.env = { ...env };
  onTestFinished(() => {
    process.env = original;
  });
}

test('Pi is reported as stopped only once it has settled on a failure', async () => {
  const repo = await store();
  useEnvironmentOf(repo);
  const handlers = {};
  piExtension({ on: (name, handler) => Object.assign(handlers, { [name]: handler }) });
  const notify = vi.fn();
  const context = { cwd: repo.path, sessionManager: { getSessionId: () => 's1' }, hasUI: true, ui: { notify } };
  const runs = async (...endings) => {
    for (const stopReason of endings)
      await handlers.agent_end({ messages: [{ stopReason, errorMessage: '503' }] }, context);
    await handlers.agent_settled({}, context);
  };
  await runs('error', 'stop');
  expect(notify).not.toHaveBeenCalled();
  await runs('error', 'error');
  expect(notify.mock.calls).toEqual([[expect.stringMatching(/^pi stopped \(503\)/), 'warning']]);
});

test("OpenCode's subagents work under their parent's claim, and a failure is shown once the session is idle", async () => {
  const { repo } = await handedOff({ to: 'opencode' });
  await handoff.resume(await repo.connect('opencode', { session: 'parent' }));
  useEnvironmentOf(repo);
  const showToast = vi.fn();
  const plugin = await GitHandoff({ directory: repo.path, client: { tui: { showToast } } });
  const emit = (type, properties) => plugin.event({ event: { type, properties } });
  const write = (sessionID) => plugin['tool.execute.before']({ tool: 'write', sessionID }, { args: { filePath: 'a' } });

  await emit('session.created', { info: { id: 'child', parentID: 'parent' } });
  await write('child');
  await expect(write('another')).rejects.toThrow('Only that session');
  const env = {};
  await plugin['shell.env']({ sessionID: 'child' }, { env });
  expect(env).toEqual({ GIT_HANDOFF_SESSION: 'parent' });

  await emit('session.error', { sessionID: 'parent', error: { data: { message: '429' } } });
  expect(showToast).not.toHaveBeenCalled();
  for (const _ of [1, 2]) await emit('session.idle', { sessionID: 'parent' });
  expect(showToast.mock.calls).toMatchObject([[{ body: { message: expect.stringContaining('recover login') } }]]);

  process.env.PATH = '';
  await write('another');
});
