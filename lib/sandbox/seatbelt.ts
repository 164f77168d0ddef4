// The sandbox on macOS: a Seatbelt profile that sandbox-runtime writes from our rules. Seatbelt cannot put one folder in
// another's place, so HOME names a stand-in with links to what the rules show of the real one.
import { mkdirSync, mkdtempSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { ignoring } from '../files.js';
import { isWithin } from '../launcher/paths.js';
import { shellLine } from '../model/command-line.js';
import type { Backend } from './backend.js';
import { proxyVariables } from './network.js';
import { isShown, pathsWith, type Rule, ruleAt } from './rules.js';

export async function seatbelt(): Promise<Backend> {
  const { wrapCommandWithSandboxMacOS } = await import(
    '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js'
  );
  return {
    name: 'Seatbelt',
    canMount: false,
    swallowsSignals: false,
    proxyAt: 'port',
    wrap({ words, cwd, env }, { rules, home, folder, network }) {
      const standIn = makeHome(folder, home, rules);
      const all: Rule[] = [...rules, { path: standIn, access: 'write' }];
      const line = wrapCommandWithSandboxMacOS({
        ...seatbeltPaths(all),
        // The library sets a TMPDIR that all its sandboxes share.
        command: `TMPDIR=${shellLine([env.TMPDIR ?? standIn])} exec ${shellLine(words)}`,
        binShell: '/bin/sh',
        // The library's open network takes in every socket, so the proxy serves here even where all hosts are allowed.
        needsNetworkRestriction: true,
        allowLocalBinding: true,
        allowUnixSockets: pathsWith(all, 'write'),
        allowGitConfig: true,
        allowPty: true,
        // Programs written in Go check certificates through a service of the system's.
        enableWeakerNetworkIsolation: true,
      });
      const proxy = network && proxyVariables(network.hosts, Number(network.address), env);
      return { words: ['/bin/sh', '-c', `exec ${line}`], cwd, env: { ...env, ...proxy, HOME: standIn } };
    },
  };
}

export function seatbeltPaths(rules: Rule[]): {
  readConfig: { denyOnly: string[]; allowWithinDeny: string[] };
  writeConfig: { allowOnly: string[]; denyWithinAllow: string[] };
} {
  const writable = pathsWith(rules, 'write');
  const isInWritable = (path: string): boolean => ruleAt(rules, dirname(path)).access === 'write';
  return {
    readConfig: {
      denyOnly: pathsWith(rules, 'hidden', 'scratch'),
      allowWithinDeny: pathsWith(rules, 'read', 'write', 'link'),
    },
    writeConfig: {
      allowOnly: [...writable, '/dev/null', '/dev/stdout', '/dev/stderr', '/dev/fd'],
      denyWithinAllow: pathsWith(rules, 'read', 'hidden', 'scratch').filter(isInWritable),
    },
  };
}

function makeHome(folder: string, home: string, rules: Rule[]): string {
  const standIn = mkdtempSync(join(folder, 'home-'));
  const linked: string[] = [];
  for (const rule of rules) {
    const { path, source = path } = rule;
    const isWanted = path !== home && isWithin(path, home) && (isShown(rule) || rule.access === 'link');
    if (!isWanted || linked.some((outer) => isWithin(path, outer))) continue;
    const link = join(standIn, relative(home, path));
    mkdirSync(dirname(link), { recursive: true });
    ignoring(['EEXIST'], () => symlinkSync(source, link));
    linked.push(path);
  }
  return standIn;
}
