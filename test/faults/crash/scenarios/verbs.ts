// The verbs that change a task or the trust in a key.
import * as handoff from '../../../../lib/index.js';
import { PROJECT } from '../../../support/sandbox.js';
import { LEDGER, strangersCommit } from '../../../support/sharing.js';

const HELD = { task: 'held' };

const released = ({ context }) => handoff.release(context, HELD);
const yielded = ({ context }) => handoff.yieldTask(context, { ...HELD, next: 'Go on' });

async function captured({ context }) {
  const { report } = await handoff.capture(context, { ...HELD, command: ['echo', 'passed'] });
  return { report: report.sha256 };
}

/** An unpushed commit on a new branch, a staged file and an unstaged one. */
function unfinishedWork({ repo }) {
  repo.git('switch', '-q', '-c', 'work');
  repo.write('committed', 'One\n');
  repo.commit();
  repo.write('staged', 'Two\n');
  repo.git('add', 'staged');
  repo.write('README.md', 'Three\n');
}

function committed({ repo }) {
  repo.git('switch', '-q', '-c', 'work');
  repo.write('committed', 'One\n');
  repo.commit();
}

async function submitted(scene) {
  committed(scene);
  await handoff.submit(scene.context, HELD);
}

async function carriedAway(scene) {
  unfinishedWork(scene);
  await handoff.yieldTask(scene.context, { ...HELD, next: 'Go on', carry: true });
  scene.repo.git('switch', '-q', '--discard-changes', 'main');
  scene.repo.git('branch', '-q', '-D', 'work');
}

async function childDone({ context }) {
  await handoff.add(context, { title: 'A part', id: 'child', parent: 'held', claim: true });
  await handoff.done(context, { task: 'child', result: 'Finished' });
}

async function otherKey({ box }) {
  const { publicKey } = await handoff.whoami(await box.folder('repo', 'laptop').connect());
  return { key: publicKey };
}

async function trustedKey(scene) {
  await handoff.trustKey(scene.context, { publicKey: (await otherKey(scene)).key, name: 'laptop' });
}

async function strangerPushed({ repo, remote, context }) {
  const commit = strangersCommit(remote ?? repo);
  (remote ?? repo).git('update-ref', LEDGER, commit);
  if (remote) await handoff.sync(context);
  return { commit };
}

const checkout = ({ repo }) => ({
  checkout: repo.git('status', '--short', '--branch') + repo.git('log', '--format=%s'),
});

/** These write only to this clone, even in a shared store. */
export const LOCAL_VERBS = [
  { run: 'add Another --id another', core: true },
  { run: 'import --from beads $file', arrange: () => ({ file: `${PROJECT}fixtures/beads/issues.jsonl` }) },
  { run: 'capture held -- echo passed', core: true },
  { run: 'capture held --private --file README.md' },
  // No two scans have the same bytes, so a report that was stored ahead of a lost commit stays, named by nothing.
  { run: 'scan --task held', observe: () => ({ 'ref refs/handoff/reports': 'any' }), badNews: [3, 7] },
];

/** These go to the home remote first, if there is one. */
export const OWNERSHIP_VERBS = [
  { run: 'claim held', arrange: released, core: true },
  { run: 'renew held --ttl 8h' },
  { run: 'release held' },
  { run: 'edit held --title Renamed --as lead', mayAwaitSync: true },
  { run: 'note held Seen --as lead', mayAwaitSync: true },
  { run: 'stop held' },
  { run: 'block held --reason Stuck' },
  { run: 'done held', arrange: captured },
  { run: 'abandon held --reason Dropped' },
  { run: 'reopen held', arrange: ({ context }) => handoff.abandon(context, { ...HELD, reason: 'Dropped' }) },
  { run: 'yield held --next Continue --carry', arrange: unfinishedWork },
  { run: 'resume held --apply', arrange: carriedAway, observe: checkout, inSteps: /^checkout$/ },
  { run: 'recover held --from claude --source-stopped --as codex' },
  { run: 'close held', arrange: yielded },
  { run: 'redirect held --to pi', arrange: yielded },
  { run: 'move held --branch moved --carry', arrange: unfinishedWork, inSteps: /^file repo-moved\// },
  { run: 'delegate held --title Part --id child' },
  { run: 'wait held', arrange: childDone },
  {
    run: 'redact $report --reason Private',
    arrange: captured,
    inSteps: /^(ref .*reports$|file .*reports\/)/,
    goesOnAfterLedger: true,
  },
  { run: 'submit held --result Fixed', arrange: committed },
  { run: 'review held --reject Again --as codex', arrange: submitted },
  { run: 'review held --approve --as codex', arrange: submitted },
  {
    run: 'answer held Blue',
    arrange: ({ context }) => handoff.block(context, { ...HELD, reason: 'Which?', human: true }),
  },
  { run: 'trust add $key --name laptop', arrange: otherKey },
  { run: 'trust revoke laptop', arrange: trustedKey },
  { run: 'trust void $commit', arrange: strangerPushed },
];
