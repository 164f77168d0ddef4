// The input and output of `git handoff hook`. It runs before every tool call, so it avoids Node's streams, which are
// slow to start.
import { readSync } from 'node:fs';
import type { BackgroundCommand } from '../agents/guard/renewal.js';
import { answerHook } from '../agents/hook.js';
import { findBroker } from '../broker/address.js';
import { isSystemError } from '../errors.js';
import { assertBytesWithin, LIMITS } from '../limits.js';
import { type AgentFlags, userIdentity } from './identity.js';

/** The reply to the event on standard input, if there is one to give. */
export async function runHook(flags: AgentFlags): Promise<object | undefined> {
  const { env } = process;
  const { agent = null, session = null } = userIdentity(flags, env);
  const broker = findBroker('.', env);
  const { reply, background } = await answerHook(readStandardInput(), {
    wiredFor: flags.agent,
    agent,
    session,
    cwd: '.',
    env,
    now: new Date(),
    source: broker && (await import('../broker/hook-source.js')).hookSourceOf(broker),
  });
  for (const errand of background) await start(errand);
  return reply;
}

function readStandardInput(): string {
  const chunks: Buffer[] = [];
  for (let length = -1, size = 0; length !== 0; ) {
    const chunk = Buffer.allocUnsafe(64 * 1024);
    try {
      length = readSync(0, chunk);
      size += length;
      assertBytesWithin('the event', size, LIMITS.hookEvent);
      chunks.push(chunk.subarray(0, length));
    } catch (error) {
      if (isSystemError(error, 'EOF')) break;
      if (!isSystemError(error, 'EAGAIN')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

/** Starts a command in the background. It shares no pipe with the agent, so the agent does not wait for it. */
async function start({ cwd, args }: BackgroundCommand): Promise<void> {
  const { spawn } = await import('node:child_process');
  const { withoutMarks } = await import('../launcher/process-tree.js');
  const env = withoutMarks(process.env);
  const program = process.argv[1] as string;
  spawn(process.execPath, [program, ...args], { cwd, env, stdio: 'ignore', detached: true, windowsHide: true })
    .on('error', () => {})
    .unref();
}
