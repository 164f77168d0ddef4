// Asks a remote what it accepts, by pushing a commit of no content under a made-up name and deleting it again.
import { randomBytes } from 'node:crypto';
import type { DoctorCheck } from '../generated/types.js';
import { listRemotes } from '../git/config.js';
import { ObjectBatch } from '../git/object-batch.js';
import { EMPTY_TREE } from '../git/objects.js';
import { isRejection, type PushOutcome, pushRefs, type RefPush } from '../git/transport.js';
import type { Context } from '../ledger/context.js';
import { BRANCH_PREFIX, DEFAULT_PREFIX, Home, homeOf } from '../ledger/sync/home.js';
import { commitAuthor } from '../views/commit-message.js';
import { fail, ok, warn } from '../views/doctor-checks.js';

export async function probeRemote(context: Context): Promise<DoctorCheck[]> {
  const { repository } = context;
  const remotes = await listRemotes(repository.git);
  const remote = homeOf(repository)?.remote ?? (remotes.includes('origin') ? 'origin' : remotes[0]);
  if (remote === undefined) return [warn('probe', 'there is no remote to ask', "run 'git remote add origin URL'")];
  const home = new Home(repository, remote);
  const name = `probe-${randomBytes(6).toString('hex')}`;
  const first = await emptyCommit(context, name);
  const unrelated = await emptyCommit(context, `${name} again`);
  const push = async (update: RefPush): Promise<PushOutcome> =>
    (await pushRefs(repository.git, remote, [update], home.timeoutMs))[0] as PushOutcome;
  const checks: DoctorCheck[] = [];
  const cleanUp = async (ref: string): Promise<void> => {
    if ((await push({ ref, to: null })).status !== 'accepted')
      checks.push(warn('probe', `'${remote}' would not delete ${ref}`, 'delete it on the host'));
  };

  const ref = home.remoteRef(name);
  const created = await push({ ref, to: first });
  if (created.status !== 'accepted' && !isRejection(created.detail))
    return [fail('probe', `cannot push to '${remote}': ${created.detail}`, 'check its URL and your access')];
  if (created.status !== 'accepted') {
    const branch = `${BRANCH_PREFIX}${name}`;
    const takesBranches =
      home.prefix === DEFAULT_PREFIX && (await push({ ref: branch, to: first })).status === 'accepted';
    if (takesBranches) await cleanUp(branch);
    const remedy = takesBranches
      ? `it takes branches: run 'git config handoff.refPrefix ${BRANCH_PREFIX}' and 'git handoff init --remote ${remote}'`
      : "ask for write access; if a rule wants your address on commits, run 'git config handoff.email ADDRESS'";
    return [fail('probe', `'${remote}' refuses refs under ${home.prefix}: ${created.detail}`, remedy), ...checks];
  }
  checks.push(ok('probe', `'${remote}' accepts refs under ${home.prefix}`));
  const replaced = (await push({ ref, to: unrelated, lease: first })).status === 'accepted';
  checks.push(
    replaced
      ? ok('probe', 'it lets their history be replaced, which redact and repair need')
      : warn('probe', 'it refuses to replace their history', 'allow forced pushes there before a redact or a repair'),
  );
  await cleanUp(ref);
  const notes = `${home.remoteRef('notes')}-${name}`;
  const takesNotes = (await push({ ref: notes, to: first })).status === 'accepted';
  checks.push(
    takesNotes
      ? ok('probe', 'it accepts notes')
      : warn('probe', 'it refuses notes', 'none is needed: each clone writes its own from the ledger'),
  );
  if (takesNotes) await cleanUp(notes);
  return checks;
}

async function emptyCommit(context: Context, label: string): Promise<string> {
  const objects = new ObjectBatch(context.repository.git);
  const tree = await objects.editTree(EMPTY_TREE, new Map());
  const commit = await objects.commit({
    tree,
    parent: null,
    message: `${label} [skip ci]\n`,
    author: commitAuthor('git-handoff'),
    time: context.now(),
  });
  await objects.save();
  return commit;
}
