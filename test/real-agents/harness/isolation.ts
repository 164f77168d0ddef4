import { readFileSync } from 'node:fs';

export const LAUNCHER_ADVICE = 'Start this suite with `node test/real-agents/harness/run.js`.';

/** Throws unless loopback is the only interface, so that an agent has no route to a live model. */
export function assertOnlyLoopback(): void {
  if (process.platform !== 'linux') throw new Error('Refusing to start an agent: network namespaces need Linux.');
  // os.networkInterfaces() would miss an interface that is down or has no address yet.
  const rows = readFileSync('/proc/self/net/dev', 'utf8').trim().split('\n').slice(2);
  const others = rows.map((row) => row.split(':')[0]?.trim()).filter((name) => name !== 'lo');
  if (others.length > 0) {
    throw new Error(`Refusing to start an agent: found network interface ${others.join(', ')}. ${LAUNCHER_ADVICE}`);
  }
}
