// Fills a store through the library's own rules, signing and views. It leaves out only the git processes that each
// separate command would start, which would take hours at these sizes.
import { randomUUID } from 'node:crypto';
import { buildHandoff } from '../../lib/actions/handoff/build.js';
import { claimStatement } from '../../lib/actions/ownership/claim.js';
import { addStatement } from '../../lib/actions/tasks/add.js';
import { swapRefs } from '../../lib/git/refs.js';
import { connect, init } from '../../lib/index.js';
import { Appender } from '../../lib/ledger/appender.js';
import { Cache } from '../../lib/ledger/cache/cache.js';
import { compose } from '../../lib/ledger/compose.js';
import { callerOf, requireKey } from '../../lib/ledger/context.js';
import { storeReport } from '../../lib/ledger/reports/reports.js';
import { readSnapshot } from '../../lib/ledger/snapshot.js';
import { LEDGER_REF } from '../../lib/model/layout.js';
import { sha256 } from '../../lib/signing/canonical.js';
import { observeWorkspace } from '../../lib/workspace/fingerprint.js';
import { sampleTask } from './sample-task.js';

const TASKS_PER_SAVE = 100;
const COMMAND = { words: ['npm', 'test'], folder: '.' };

/** With `oneCommitPerSave`, each 100 tasks are one command. Otherwise every envelope is a commit, as in real use. */
export async function fillStore({ cwd, env, tasks, oneCommitPerSave }) {
  const context = await connect({ cwd, env, agent: 'filler' });
  await init(context, { local: true });
  const key = requireKey(context);
  const workspace = await observeWorkspace(context.repository);
  const report = await storeReport(context, await readSnapshot(context), Buffer.from('ok 1 - all is well\n'), {});
  const start = Date.now() - tasks * 1000;
  for (let first = 0; first < tasks; first += TASKS_PER_SAVE) {
    const { local } = await readSnapshot(context);
    const appender = new Appender(context, key, local);
    const numbers = Array.from({ length: Math.min(TASKS_PER_SAVE, tasks - first) }, (_, index) => first + index);
    const lives = numbers.map((number) =>
      lifeOf(number, workspace, report, new Date(start + number * 1000).toISOString()),
    );
    const commands = oneCommitPerSave
      ? [{ ...lives[0], steps: lives.flatMap(({ steps }) => steps) }]
      : lives.flatMap((life) => life.steps.map((step) => ({ ...life, steps: [step] })));
    for (const { agent, time, steps } of commands) {
      const author = { ...callerOf(context, key), agent, worktree: sha256(agent).slice(0, 16) };
      const operation = { id: randomUUID(), digest: sha256(randomUUID()) };
      await appender.append({
        envelopes: compose(appender.board, steps, { key, author, time, operation }),
        setAside: false,
      });
    }
    const ledger = await appender.finish();
    new Cache(context.repository).save(ledger, []);
    await swapRefs(context.repository.git, { ref: LEDGER_REF, from: local.tip, to: ledger.tip });
  }
}

/** Nine tasks in ten are finished, in five envelopes. Of the rest, a few are claimed or handed off. */
function lifeOf(number, workspace, report, time) {
  const { name, title, body, priority, labels, open } = sampleTask(number);
  const { fingerprint } = workspace;
  const on = (make) => (_ids, board) => {
    const task = board.task(board.uidNamed(name));
    return { subject: task.uid, preconditions: {}, ...make(task, board) };
  };
  const add = (_ids, board) => {
    const after = number % 30 === 0 && number > 0 ? [board.uidNamed(`t${number - 10}`)] : [];
    return addStatement(board, name, { title, body, priority, labels, after, commands: [COMMAND] });
  };
  const note = (text) => on(() => ({ type: 'note', body: { text: `${text} ${title}` } }));
  const claim = on((task) => claimStatement(task, time, `work/${name}`));
  const run = {
    kind: 'command',
    command: COMMAND,
    exitStatus: 0,
    signal: null,
    interruption: null,
    durationMs: number,
  };
  const observed = { ...fingerprint, head: null, content: sha256(name).slice(0, 40) };
  const capture = on((task) => ({
    type: 'capture',
    preconditions: { claim: task.claim.id },
    body: { ...run, before: observed, after: observed, report },
  }));
  const done = on((task) => ({
    type: 'done',
    preconditions: {
      claim: task.claim.id,
      revision: task.revision.id,
      evidence: task.observations.map(({ envelope }) => envelope),
    },
    body: {
      reason: null,
      spec: null,
      result: `Finished: ${title}`,
      fingerprint: observed,
      changes: { paths: [], omitted: 0 },
    },
  }));
  const handOff = on((task, board) => {
    const handoff = buildHandoff(board, task, {
      to: 'codex',
      worktree: sha256(name).slice(0, 16),
      workspace,
      context: { exact_next_action: title },
      time,
    });
    return { type: 'yield', preconditions: { claim: task.claim.id }, body: { reason: null, spec: null, handoff } };
  });
  const notes = ['Seen again:', 'Still open:', 'Worth a look:', 'Asked about:'].map(note);
  const inHand = number < 400 ? [claim, capture, ...(number % 40 === 0 ? [handOff] : [])] : [];
  const rest = open ? [...notes.slice(inHand.length), ...inHand] : [claim, notes[0], capture, done];
  return { agent: `agent-${number % 7}`, time, steps: [add, ...rest] };
}
