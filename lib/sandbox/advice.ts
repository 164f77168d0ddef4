// Reads a failed command's output for what the sandbox has denied it, and names the setting that allows that.
import { dirname } from 'node:path';
import { isWithin } from '../launcher/paths.js';
import { shellLine } from '../model/command-line.js';
import { isShown, type Places, type Rule, ruleAt } from './rules.js';

export interface Denials {
  rules: Rule[];
  places: Pick<Places, 'credentials' | 'secrets' | 'commonDir' | 'neighbours'>;
  /** Undefined where the network is open. */
  refusedHosts: string[] | undefined;
  /** Whether a path exists outside. */
  exists(path: string): boolean;
}

const READ_ONLY = /read-only file ?system|EROFS|operation not permitted|EPERM/i;
const UNREADABLE =
  /no such file|not found|cannot (find|open)|can't open|does not exist|permission denied|ENOENT|EACCES/i;
const NO_NETWORK = /network is unreachable|could not resolve|name resolution|ENETUNREACH|EAI_AGAIN|ENOTFOUND/i;
const PATH = /(?<=['"‘`])\/[^'"’`\n]+(?=['"’`])|(?<![\w.:/~-])\/[^\s'"’`:,;()]+/g;
const MOST_LINES = 5;

export function adviceFor(output: string, denials: Denials): string[] {
  const { refusedHosts } = denials;
  const onPaths = output
    .split('\n')
    .filter((line) => READ_ONLY.test(line) || UNREADABLE.test(line))
    .slice(-100)
    .flatMap((line) => (line.match(PATH) ?? []).flatMap((path) => adviceOnPath(path, line, denials) ?? []));
  const onHosts = (refusedHosts ?? []).map(
    (host) =>
      `the sandbox refused the host ${host}; to allow it, add 'network = ${host}' to .handoffconfig on the target`,
  );
  if (refusedHosts?.length === 0 && NO_NETWORK.test(output))
    onHosts.push("the sandbox reaches only the hosts under 'network' in .handoffconfig, and only through $HTTPS_PROXY");
  return [...new Set([...onHosts, ...onPaths])].slice(0, MOST_LINES).map((line) => `hint: ${line}`);
}

function adviceOnPath(path: string, line: string, { rules, places, exists }: Denials): string | undefined {
  const rule = ruleAt(rules, path);
  const isAmong = (folders: string[]): boolean => folders.some((folder) => isWithin(path, folder));
  if (rule.access === 'write' || rule.access === 'link' || /^\/(proc|sys|dev(?!\/shm))\//.test(path)) return undefined;
  if (isAmong([...places.secrets, places.commonDir])) return undefined;
  if (!isShown(rule) && exists(path)) {
    const what = isAmong(places.credentials) ? `${path}, which may hold credentials` : path;
    return `the sandbox hides ${what}; to show it, run: git config --add handoff.sandboxRead ${shellLine([path])}`;
  }
  if (!READ_ONLY.test(line) || isAmong(places.neighbours)) return undefined;
  // Only a path that exists can be made writable.
  let target = path;
  while (!exists(target)) target = dirname(target);
  if (dirname(target) === target) return undefined;
  return `the sandbox keeps ${target} read-only; to allow changes, run: git config --add handoff.sandboxWrite ${shellLine([target])}`;
}
