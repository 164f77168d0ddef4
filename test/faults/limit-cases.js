// Input past each limit, for the test beside this file and for the benchmark that times it. The sizes are written out,
// and not taken from lib/limits.ts, so that they check what the manual says.
import { spawnSync } from 'node:child_process';
import { rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const PROGRAM = fileURLToPath(new URL('../../bin/git-handoff', import.meta.url));
const KiB = 1024;
const MiB = 1024 * KiB;
/** Stands for the input's path in a case's arguments. */
const FILE = '../input';

const RELAY = {
  task_id: 'guide',
  goal: 'Write a guide.',
  participants: ['writer', 'reviewer'],
  max_rounds: 1,
  timeout: 60,
  steps: [{ id: 'draft', principal: 'writer', instruction: 'Draft it.' }],
};
const PEER_KEY = `ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIA${'B'.repeat(42)}`;
const RELAY_INIT = ['relay', 'init', '--principal', 'writer', '--peer', `reviewer=${PEER_KEY}`, '--task-file'];
const IMPORT = ['import', '--from', 'beads'];
const RELAY_IMPORT = ['relay', 'import', 'guide', '--input'];

const text = (bytes) => 'x'.repeat(bytes);
const json = (make) => () => JSON.stringify(make());
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const emptyObjects = (bytes) => `[${'{},'.repeat(bytes / 3 - 10)}{}]`;

function relayExport(count, reply) {
  const digest = '0'.repeat(64);
  const stage = { stage: 'draft', participant: 'writer', invocation: digest.slice(32), source: 'person' };
  const signed = {
    ...stage,
    disposition: 'complete',
    text: reply,
    definition: digest,
    previous: digest,
    signature: '',
  };
  return { format: 1, definition: RELAY, digest, keys: [PEER_KEY, PEER_KEY], stages: times(count, () => signed) };
}

/** Every place that reads a file: the words before its path, and the limit that a refusal must name. */
const READERS = [
  [['add', 'Title', '--body-file'], '256 KiB'],
  [['add', '--spec'], '256 KiB', { fileOnly: true }],
  [['note', 'task', '--file'], '256 KiB'],
  [['yield', 'task', '--context'], '64 KiB'],
  [['capture', 'task', '--file'], '64 MiB'],
  [['memory', 'write', 'entry', '--file'], '256 KiB'],
  [['trust', 'add', '--name', 'other'], '64 KiB'],
  [IMPORT, '256 MiB'],
  [RELAY_INIT, '256 KiB'],
  [['relay', 'reply', 'guide', '--text-file'], '256 KiB'],
  [['relay', 'checkpoint', 'guide', '--text-file'], '8 MiB'],
  [RELAY_IMPORT, '64 MiB'],
  [['relay', 'serve', 'guide', '--port', '0', '--token-file'], '4 KiB'],
];

const nameOf = (args) => args.slice(0, args[0] === 'relay' ? 2 : 1).join(' ');
const over = (name, says, args, more) => ({ name, says, args, code: 'too-large', status: 2, ...more });
const outOfRange = (name, says, args, more) => over(name, says, args, { code: 'invalid-field', ...more });
const withFile = (name, says, args, content, more) => over(name, says, [...args, FILE], { content, ...more });
const withContext = (name, says, make) => withFile(name, says, ['yield', 'task', '--context'], json(make));
const withIssue = (name, says, make) =>
  withFile(
    name,
    says,
    IMPORT,
    json(() => ({ title: 'Issue', ...make() })),
  );
const withRelay = (name, says, changes, more) =>
  withFile(
    name,
    says,
    RELAY_INIT,
    json(() => ({ ...RELAY, ...changes })),
    more,
  );
const repeated = (flag) => times(201, (index) => [flag, `item${index}`]).flat();

/** `code` is null for the commands that speak another protocol than --json. */
export const CASES = [
  ...READERS.flatMap(([args, says, { fileOnly } = {}]) => [
    over(`${args.join(' ').replace(/ --principal.* /, ' ')}: a sparse file of 4 GiB`, says, [...args, FILE], {
      sparse: true,
    }),
    ...(fileOnly ? [] : [over(`${nameOf(args)}: endless input`, says, [...args, '-'], { endless: true })]),
  ]),
  over('pre-push: endless input', '256 MiB', ['pre-push', 'origin'], { endless: true }),
  over('pre-receive: endless input', '256 MiB', ['pre-receive'], { endless: true }),
  over('hook: endless input', '16 MiB', ['hook'], { endless: true, code: null, status: 0 }),
  over('mcp: endless input', 'too long', ['mcp'], { endless: true, code: null }),
  over('a key file of 4 GiB', 'private key', ['note', 'task', 'Text'], {
    sparse: true,
    env: { GIT_HANDOFF_KEY: FILE },
    code: 'invalid-key',
  }),
  over('a backup of 4 GiB of zeros', 'bundle', ['restore', FILE], { sparse: true, code: 'bad-backup' }),
  over('a bundle of 4 GiB of zeros', 'bundle', ['sync', '--offline', '--from', FILE], {
    sparse: true,
    code: 'unreadable-copy',
  }),

  over('a title', '1 KiB', ['add', text(KiB + 1)]),
  over('a required command', '64 KiB', ['add', 'Title', '--require', text(64 * KiB + 1)]),
  over('a captured command', '64 KiB', ['capture', 'task', '--', text(64 * KiB + 1)]),
  over('labels', '200 items', ['add', 'Title', ...repeated('--label')]),
  over('dependencies', '200 items', ['add', 'Title', ...repeated('--after')]),
  over('required commands', '200 items', ['add', 'Title', ...repeated('--require')]),
  over('repositories to scan', '200 items', ['scan', ...repeated('--repo')]),
  outOfRange('an id', '100', ['add', 'Title', '--id', text(101)]),
  outOfRange('a label', '200 characters', ['add', 'Title', '--label', text(201)]),
  outOfRange('an agent name', '200 characters', ['add', 'Title', '--as', text(201)]),
  outOfRange('an operation id', '200 characters', ['add', 'Title', '--operation', text(201)]),
  outOfRange('the name of a memory', '100', ['memory', 'write', text(101), 'Text']),
  outOfRange('a priority', '4', ['add', 'Title', '--priority', '5']),
  outOfRange('a claim', '7 days', ['renew', 'task', '--ttl', '7d1ms']),
  outOfRange("a capture's timeout", '7 days', ['capture', 'task', '--timeout', '7d1ms', '--', 'true']),
  outOfRange("a scan's timeout", '1 day', ['scan', '--timeout', '1d1ms']),

  withFile('a body', '256 KiB', ['add', 'Title', '--body-file'], () => text(256 * KiB + 1)),
  withFile('a note', '256 KiB', ['note', 'task', '--file'], () => text(256 * KiB + 1)),
  withFile('a memory', '256 KiB', ['memory', 'write', 'entry', '--file'], () => text(256 * KiB + 1)),
  withFile('a report', '64 MiB', ['capture', 'task', '--file'], () => text(64 * MiB + 1)),
  withContext('a context', '64 KiB', () => ({ risks: times(17, () => text(4 * KiB)) })),
  withContext("a context's string", '4 KiB', () => ({ goal: text(4 * KiB + 1) })),
  withContext("a context's list", '200 items', () => ({ risks: times(201, String) })),
  withFile("a context's nesting", '32 levels', ['yield', 'task', '--context'], () => '['.repeat(64 * KiB)),

  withIssue("an issue's title", '1 KiB', () => ({ title: text(KiB + 1) })),
  withIssue("an issue's description", '256 KiB', () => ({ description: text(15 * MiB) })),
  withIssue("an issue's comment", '256 KiB', () => ({ comments: [{ text: text(256 * KiB + 1) }] })),
  withIssue("an issue's other fields", '256 KiB', () => ({ other: text(256 * KiB) })),
  withIssue("an issue's line", '16 MiB', () => ({ description: text(100 * MiB) })),
  withFile("an import's lines", '50000 items', IMPORT, () => '{"title":"Issue"}\n'.repeat(14_000_000)),
  withFile("an import's last line", '16 MiB', IMPORT, () => `${'{"title":"Issue"}\n'.repeat(49_999)}${text(17 * MiB)}`),
  withFile("an issue's values", '100000 items', IMPORT, () => emptyObjects(16 * MiB)),
  withFile("an issue's nesting", '32 levels', IMPORT, () => '['.repeat(16 * MiB)),

  withRelay("a relay's stages", '200 items', {
    steps: times(201, (index) => ({ ...RELAY.steps[0], id: `s${index}` })),
  }),
  withRelay("a relay's task file", '256 KiB', { goal: text(256 * KiB) }),
  withRelay("a relay's rounds", '1000', { max_rounds: 1001 }, { code: 'invalid-field' }),
  withRelay("a relay's timeout", '86400', { timeout: 86_401 }, { code: 'invalid-field' }),
  withFile("a relay's reply", '256 KiB', ['relay', 'reply', 'guide', '--text-file'], () => text(256 * KiB + 1)),
  withFile("a relay's checkpoint", '8 MiB', ['relay', 'checkpoint', 'guide', '--text-file'], () => text(8 * MiB + 1)),
  withFile("a relay's token", '4096', READERS.at(-1)[0], () => text(4 * KiB + 1), { code: 'invalid-field' }),
  withFile(
    "an export's stages",
    '200 items',
    RELAY_IMPORT,
    json(() => relayExport(201, 'Draft')),
  ),
  withFile(
    "an export's reply",
    '256 KiB',
    RELAY_IMPORT,
    json(() => relayExport(1, `€${text(63 * MiB)}`)),
  ),
  withFile("an export's values", '100000 items', RELAY_IMPORT, () => emptyObjects(64 * MiB)),
  withFile("an export's nesting", '32 levels', RELAY_IMPORT, () => '['.repeat(64 * MiB)),
];

/** Gives a repository, in a folder whose parent is ours too, the store that the cases need. */
export function prepare({ cwd, env }) {
  for (const args of [['init'], ['add', 'A task', '--id', 'task', '--claim'], [...RELAY_INIT, '-']]) {
    const { status, stderr } = spawnSync(process.execPath, [PROGRAM, ...args], {
      cwd,
      env,
      input: JSON.stringify(RELAY),
    });
    if (status !== 0) throw new Error(`${args[0]} failed: ${stderr}`);
  }
}

/** Runs one case under a heap of 512 MB. `ms` is the time of the process alone. */
export function attempt({ cwd, env }, { args, code, content, sparse, endless, env: more }) {
  const file = join(cwd, FILE);
  writeFileSync(file, content?.() ?? '');
  if (sparse) truncateSync(file, 4096 * MiB);
  const command = [process.execPath, '--max-old-space-size=512', PROGRAM, ...(code ? ['--json'] : []), ...args];
  const script = endless ? 'cat /dev/zero | "$@"' : 'exec "$@"';
  const start = performance.now();
  const result = spawnSync('sh', ['-c', script, 'sh', ...command], { cwd, env: { ...env, ...more }, encoding: 'utf8' });
  const ms = performance.now() - start;
  rmSync(file);
  const error = result.stdout ? JSON.parse(result.stdout).error : undefined;
  return { ms, status: result.status, code: error?.code ?? null, message: error?.message ?? result.stderr };
}
