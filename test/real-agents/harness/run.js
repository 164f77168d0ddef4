// Installs the agent programs, then runs the suite with no network but loopback. Arguments go to vitest.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { installAgents } from './install.js';

const VITEST = ['npx', 'vitest', 'run', '--config', 'test/vitest.config.ts', '--project', 'agents'];

// The user namespace lets an ordinary user create the network one, whose loopback starts down.
const RAISE_LOOPBACK = '(PATH="$PATH:/usr/sbin:/sbin" && ip link set lo up) && exec "$@"';
const isolated = (command) => ['--user', '--map-root-user', '--net', 'sh', '-c', RAISE_LOOPBACK, 'sh', ...command];

function checkNamespaces() {
  const { status, stderr, error } = spawnSync('unshare', isolated(['true']), { encoding: 'utf8' });
  if (status === 0) return;
  throw new Error(
    'This suite needs Linux with unprivileged user namespaces, unshare (util-linux) and ip (iproute2).\n' +
      (error?.message ?? stderr),
  );
}

try {
  checkNamespaces();
  const env = { ...process.env, HANDOFF_TEST_AGENT_PROGRAMS: JSON.stringify(installAgents()) };
  const cwd = fileURLToPath(new URL('../../..', import.meta.url));
  const { status } = spawnSync('unshare', isolated([...VITEST, ...process.argv.slice(2)]), {
    cwd,
    env,
    stdio: 'inherit',
  });
  process.exitCode = status ?? 1;
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
