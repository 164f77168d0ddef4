// The sandbox on Linux. It calls bubblewrap itself, since sandbox-runtime's order of mounts makes a writable folder
// read-only when it lies in a readable one, hides everything under /dev/shm, and leaves a program no time to stop.
import { statSync } from 'node:fs';
import type { Backend } from './backend.js';
import { bridgesFor, type Network, proxyVariables } from './network.js';
import type { Rule } from './rules.js';

export const ISOLATION = [
  ...['--die-with-parent', '--unshare-user', '--unshare-pid', '--unshare-ipc', '--cap-drop', 'ALL'],
  ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
];

/** Where the proxy answers inside. */
const PROXY_PORT = 31280;

/** Its arguments are socat, the number of bridges, two addresses for each, and then the command. */
const WITH_BRIDGES = `
  socat=$1 count=$2 started=0 waits=0; shift 2
  while [ $started -lt $count ]; do ("$socat" "$1" "$2" </dev/null >/dev/null 2>&1 &); shift 2; started=$((started + 1)); done
  until [ "$(grep -c ' 0A ' /proc/net/tcp)" -ge $count ] || [ $waits -gt 500 ]; do sleep 0.01; waits=$((waits + 1)); done
  exec "$@"`;

export function bubblewrap(bwrap: string, socat: string): Backend {
  return {
    name: 'bubblewrap',
    canMount: true,
    swallowsSignals: true,
    proxyAt: 'socket',
    wrap: ({ words, cwd, env }, { rules, network }) => ({
      words: [
        bwrap,
        ...ISOLATION,
        ...(network ? ['--unshare-net'] : []),
        ...mountsFor(rules, isFolder),
        ...['--chdir', cwd, '--'],
        ...starter(network, socat),
        ...words,
      ],
      cwd,
      env: network ? { ...env, ...proxyVariables(network.hosts, PROXY_PORT, env) } : env,
    }),
  };
}

export function mountsFor(rules: Rule[], isFolder: (path: string) => boolean): string[] {
  const sealed: string[] = [];
  const mounts = rules.flatMap(({ path, access, source = path }) => {
    if (access === 'link') return ['--symlink', source, path];
    if (access === 'write') return ['--bind', source, path];
    if (access === 'read') return ['--ro-bind', source, path];
    if (!isFolder(path)) return ['--ro-bind', '/dev/null', path];
    if (access === 'hidden') sealed.push('--remount-ro', path);
    return ['--tmpfs', path];
  });
  // A hidden folder is sealed last, since the places of the mounts inside it must be made first.
  return [...mounts, ...sealed];
}

/** A shell starts the command, so that a missing program ends with the usual status, 127. */
function starter(network: Network | undefined, socat: string): string[] {
  if (!network) return ['/bin/sh', '-c', 'exec "$@"', 'sandbox'];
  const bridges = bridgesFor(network, PROXY_PORT);
  return ['/bin/sh', '-c', WITH_BRIDGES, 'sandbox', socat, String(bridges.length), ...bridges.flat()];
}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}
