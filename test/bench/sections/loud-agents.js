// The dispatcher with 16 confined agents that each print 50 MB and then wait. It reads /proc, so it needs Linux.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { git, handoff, PROGRAM, report, run } from '../measure.js';
import { newRepository, withHome } from '../stores.js';

const SLOTS = 16;
const PRINTED_BYTES = 50_000_000;
const TICKS_A_SECOND = 100;
/** Long enough to take in one renewal of the claims. */
const WAIT_SECONDS = 100;

const toolResult = { type: 'tool_result', content: 'a line of the output of a test\n'.repeat(60) };
const CLAUDE_LINES = [
  {
    type: 'assistant',
    message: { id: 'm', content: [{ type: 'tool_use', name: 'Bash', input: { command: 'make' } }] },
  },
  { type: 'user', message: { content: [toolResult] } },
].map((event) => JSON.stringify(event));
const CLAUDE_END = JSON.stringify({ type: 'result', subtype: 'success', result: 'Done' });

/** Half print Claude Code's events, and the rest plain lines or one endless line. */
const AGENTS = [
  { name: 'events', slots: 8, type: 'claude', output: `yes '${CLAUDE_LINES.join('\n')}'`, end: CLAUDE_END },
  { name: 'lines', slots: 6, output: "yes 'a line of the output of a program'", end: 'Done' },
  { name: 'endless', slots: 2, output: "yes word | tr '\\n' ' '", end: 'Done' },
];

export default async function loudAgents() {
  const place = newRepository('loud-agents', 'loud-home');
  const marks = prepare(place);
  const agents = AGENTS.flatMap(({ name, slots }) => ['--agent', `${name}:${slots}`]);
  // With a secret among its variables, the dispatcher must mask what it logs.
  const env = { ...place.env, SERVICE_TOKEN: 'dummy-0123456789-token', ANTHROPIC_API_KEY: 'dummy-key-of-no-model' };
  const child = spawn(process.execPath, [PROGRAM, 'run', ...agents], {
    ...place,
    env,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const closed = once(child, 'close');
  try {
    while (readdirSync(marks).length < SLOTS) {
      if (child.exitCode !== null) throw new Error('the run ended before its agents had printed');
      await sleep(200);
    }
    await sleep(10_000);
    const before = ticksOf(child.pid);
    await sleep(WAIT_SECONDS * 1000);
    const [own, children] = ticksOf(child.pid).map((ticks, index) => ticks - before[index]);
    writeFileSync(join(marks, 'go'), '');
    const peak = await peakUntilExit(child);
    if (child.exitCode !== 0) throw new Error(`the run exited ${child.exitCode}`);
    const percent = (ticks) => (100 * ticks) / TICKS_A_SECOND / WAIT_SECONDS;
    const [kilobytes] = run(place, 'du', ['-sk', '.git/handoff/run/logs']).split('\t');
    report(`The dispatcher's peak memory, while ${SLOTS} agents print 50 MB each and land`, peak, ' MB', {
      limit: 200,
    });
    report('Its share of a core while they are silent, with the git that it starts', percent(own + children), '%', {
      limit: 2,
      detail: `${percent(own).toFixed(2)}% is its own`,
    });
    report('Their logs on disk afterwards', kilobytes / 1000, ' MB');
  } finally {
    child.kill('SIGINT');
    await closed;
  }
}

/** Returns the folder in which each agent leaves a file once it has printed. */
function prepare(place) {
  const marks = join(place.cwd, '..', 'loud-marks');
  run(place, 'rm', ['-rf', marks]);
  mkdirSync(marks);
  writeFileSync(join(place.cwd, '.handoffconfig'), '[handoff]\nrequire = true\n');
  git(place, 'add', '.');
  git(place, 'commit', '-qm', 'Policy');
  git(place, 'config', 'handoff.worktrees', '.git/bench-worktrees');
  git(place, 'config', 'handoff.sandbox', 'on');
  git(place, 'config', 'handoff.sandboxWrite', marks);
  for (const { name, type, output, end } of AGENTS) {
    const path = join(marks, '..', `loud-${name}.sh`);
    const script = [
      'test -n "$GIT_HANDOFF_TASK" || exit 1',
      `${output} | head -c ${PRINTED_BYTES}`,
      `touch '${marks}'/$GIT_HANDOFF_TASK`,
      `until test -e '${marks}/go'; do sleep 2; done`,
      `echo > $GIT_HANDOFF_TASK; echo; echo '${end}'`,
    ];
    writeFileSync(path, `${script.join('\n')}\n`);
    git(place, 'config', `handoff.runner.${name}.command`, `bash '${path}'`);
    git(place, 'config', `handoff.runner.${name}.allowApiKey`, 'true');
    if (type) git(place, 'config', `handoff.runner.${name}.type`, type);
  }
  // The dispatcher watches each slot's copy of a login.
  const login = { accessToken: 'dummy-access-token-1', refreshToken: 'dummy-refresh-token-1', expiresAt: Date.now() };
  mkdirSync(join(place.env.HOME, '.claude'), { recursive: true });
  writeFileSync(join(place.env.HOME, '.claude/.credentials.json'), JSON.stringify({ claudeAiOauth: login }));
  withHome(place);
  for (let index = 0; index < SLOTS; index++) handoff(place, ['add', `Task ${index}`]);
  handoff(place, ['sync']);
  return marks;
}

/** In megabytes. The kernel keeps the peak, so only the last moment before the exit can be missed. */
async function peakUntilExit(child) {
  let peak = 0;
  while (child.exitCode === null && child.signalCode === null) {
    const path = `/proc/${child.pid}/status`;
    const [, kilobytes] = (existsSync(path) && /VmHWM:\s*(\d+)/.exec(readFileSync(path, 'utf8'))) || [];
    peak = Math.max(peak, Number(kilobytes ?? 0) / 1000);
    await sleep(100);
  }
  return peak;
}

/** Its own time, and that of the children that it has waited for. */
function ticksOf(pid) {
  const [user, system, childUser, childSystem] = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .split(') ')[1]
    .split(' ')
    .slice(11, 15)
    .map(Number);
  return [user + system, childUser + childSystem];
}
