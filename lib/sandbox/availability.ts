// Chooses this machine's sandbox and tries it, so that a machine which has none is told so before any work starts.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, sep } from 'node:path';
import { type HandoffError, refused } from '../errors.js';
import { ignoring } from '../files.js';
import { findProgram } from '../launcher/paths.js';
import { probe } from '../launcher/probe.js';
import type { Context } from '../ledger/context.js';
import { MINUTE } from '../limits.js';
import { lines, oneLine } from '../views/text.js';
import type { Backend } from './backend.js';
import { bubblewrap, ISOLATION } from './bubblewrap.js';
import { isSandboxOn, sandboxSettings } from './settings.js';
import { anchoredWords, wrapper } from './wrapper.js';

export interface Machine {
  platform: string;
  /** The Debian packages whose programs are not on PATH. */
  missing: string[];
  /** What bubblewrap said when it could not start. */
  complaint: string;
  /** The text of /etc/os-release. */
  release: string;
  restrictsNamespaces: boolean;
  isContainer: boolean;
}

const INSTALLERS: [RegExp, string][] = [
  [/^ID(_LIKE)?=.*(fedora|rhel)/m, 'dnf install'],
  [/^ID(_LIKE)?=.*arch/m, 'pacman -S'],
  [/^ID(_LIKE)?=.*suse/m, 'zypper install'],
  [/^ID(_LIKE)?=.*alpine/m, 'apk add'],
];
const WITHOUT =
  "or go without a sandbox: 'git handoff run --no-sandbox' for one run, or 'git config handoff.sandbox off'";

/** The commands that have started a sandbox in this process. */
const proven = new Set<string>();

/** Throws `no-sandbox` if the sandbox is on and cannot start. `network` is the policy's. */
export async function assertSandboxStarts(context: Context, network: string[]): Promise<void> {
  if (isSandboxOn(context)) await findBackend(context, network.length > 0);
}

export async function findBackend(context: Context, limitsNetwork: boolean): Promise<Backend> {
  const { git, commonDir } = context.repository;
  const { env } = git;
  const own = sandboxSettings(context).wrapper;
  if (own) {
    const words = anchoredWords(own, basename(commonDir) === '.git' ? dirname(commonDir) : commonDir);
    if (findProgram(words[0] as string, sep, env)) return wrapper(words, env);
    throw noSandbox(
      `handoff.sandboxCommand names '${words[0]}', which is no program`,
      'install it, or mend that setting',
    );
  }
  if (process.platform === 'darwin') {
    const complaint = complaintOf(context, ['/usr/bin/sandbox-exec', '-p', '(version 1)(allow default)', 'true']);
    if (complaint) throw noSandbox(complaint, 'start it outside any other sandbox, since those of macOS do not nest');
    return (await import('./seatbelt.js')).seatbelt();
  }
  const bwrap = findProgram('bwrap', sep, env);
  const socat = findProgram('socat', sep, env);
  const missing = [...(bwrap ? [] : ['bubblewrap']), ...(socat || !limitsNetwork ? [] : ['socat'])];
  const trial = [...ISOLATION, ...(limitsNetwork ? ['--unshare-net'] : []), '/bin/sh', '-c', ':'];
  const complaint = bwrap && complaintOf(context, [bwrap, ...trial]);
  if (bwrap && missing.length === 0 && !complaint) return bubblewrap(bwrap, socat ?? 'socat');
  const read = (path: string): string => ignoring([], () => readFileSync(path, 'utf8')) ?? '';
  const { cause, mend } = diagnose({
    platform: process.platform,
    missing,
    complaint: complaint ?? '',
    release: read('/etc/os-release'),
    restrictsNamespaces: read('/proc/sys/kernel/apparmor_restrict_unprivileged_userns').trim() === '1',
    isContainer: existsSync('/.dockerenv') || existsSync('/run/.containerenv'),
  });
  throw noSandbox(cause, mend);
}

export function diagnose(machine: Machine): { cause: string; mend: string } {
  const { platform, missing, complaint, release } = machine;
  if (platform !== 'linux')
    return {
      cause: `there is none for ${platform === 'win32' ? 'Windows' : platform}`,
      mend: 'work in WSL 2 or on Linux, or name a container of your own in handoff.sandboxCommand',
    };
  if (missing.length > 0) {
    const installer = INSTALLERS.find(([system]) => system.test(release))?.[1] ?? 'apt-get install';
    return {
      cause: `${missing.join(' and ')} ${missing.length > 1 ? 'are' : 'is'} not installed`,
      mend: `run: sudo ${installer} ${missing.join(' ')}`,
    };
  }
  if (machine.isContainer) {
    const options = ['seccomp', 'apparmor', 'systempaths'].map((name) => `--security-opt ${name}=unconfined`);
    return { cause: complaint, mend: `start this container with: ${options.join(' ')}` };
  }
  const setting = machine.restrictsNamespaces
    ? 'kernel.apparmor_restrict_unprivileged_userns=0'
    : 'user.max_user_namespaces=15000 kernel.unprivileged_userns_clone=1';
  return { cause: complaint, mend: `allow user namespaces: sudo sysctl -ew ${setting}` };
}

function complaintOf({ repository }: Context, words: string[]): string | undefined {
  if (proven.has(words.join(' '))) return undefined;
  const { status, stderr } = probe({ words, cwd: sep, env: repository.git.env, timeoutMs: MINUTE });
  if (status !== 0) return oneLine(stderr, 200) || `${basename(words[0] as string)} failed`;
  proven.add(words.join(' '));
  return undefined;
}

function noSandbox(cause: string, mend: string): HandoffError {
  return refused('no-sandbox', `the sandbox cannot start: ${cause}`, { hint: lines(mend, WITHOUT) });
}
