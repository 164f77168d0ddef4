// The refs that keep carried work. A handoff's envelope names the commit, so the ref itself needs no signature.
import { invalid } from '../errors.js';
import type { Carry } from '../generated/types.js';
import { listObjects } from '../git/listing.js';
import { requireObjects } from '../git/objects.js';
import { readRefs } from '../git/refs.js';
import type { RefPush } from '../git/transport.js';
import { assertBytesWithin, LIMITS } from '../limits.js';
import type { Board } from '../model/board.js';
import { WORK_REFS } from '../model/layout.js';
import type { HandoffEntry } from '../model/state.js';
import { oneLine, shortId } from '../views/text.js';
import { findSecretAmong } from '../workspace/secrets.js';
import type { Context } from './context.js';
import type { Home } from './sync/home.js';

export function workRef({ commit }: Pick<Carry, 'commit'>): string {
  return `${WORK_REFS}${commit}`;
}

/** As `git rev-list` reads it: all that `home` is known to have. */
export function knownAt(home: Home): string[] {
  return [`--remotes=${home.remote}`, `--glob=${home.fetchedRef('work/*')}`];
}

/** The work of waiting handoffs that this clone has and the home remote lacks. */
export async function outgoingWork(context: Context, home: Home, board: Board): Promise<RefPush[]> {
  const carried = [...board.queue('waiting')].flatMap(({ name, handoff }) => {
    const carry = handoff && (board.entry(handoff.id) as HandoffEntry).body.handoff.carry;
    return carry ? [{ name, carry }] : [];
  });
  if (carried.length === 0) return [];
  const refs = await readRefs(context.repository.git, WORK_REFS, home.fetchedRef('work/'));
  const pushes = new Map<string, RefPush>();
  for (const { name, carry } of carried) {
    const ref = `work/${carry.commit}`;
    if (refs.get(workRef(carry)) !== carry.commit || refs.get(home.fetchedRef(ref)) === carry.commit) continue;
    if (carry.shared)
      pushes.set(ref, { ref: home.remoteRef(ref), to: carry.commit, lease: refs.get(home.fetchedRef(ref)) ?? null });
    else {
      context.warn(
        `the work carried for '${name}' stays in this clone, as it was never listed for a remote; to send it, ` +
          `run 'git handoff resume ${name} --apply' and then 'git handoff yield ${name} --carry'`,
      );
    }
  }
  return [...pushes.values()];
}

/** Refuses work that is too large or holds a likely secret. That covers each file and message of each commit in `revisions`. */
export async function checkWork(context: Context, revisions: string[], { allowSecret = false }): Promise<void> {
  const { git } = context.repository;
  const listed = (await listObjects(git, revisions)).filter(({ type }) => type !== 'tree');
  assertBytesWithin(
    'the carried work',
    listed.reduce((sum, { size }) => sum + size, 0),
    LIMITS.report,
  );
  const objects = await requireObjects(
    git,
    listed.map(({ oid }) => oid),
  );
  const texts = listed.map(({ oid, path }, index) => ({
    where: path ? `'${oneLine(path)}'` : `the message of commit ${shortId(oid)}`,
    path,
    text: objects[index]?.bytes.toString('latin1') as string,
  }));
  const withHome =
    context.home && context.home.length > 1 && texts.find(({ text }) => text.includes(`${context.home}/`));
  if (withHome) context.warn(`${withHome.where} names your home folder, and is carried as it is`);
  const found = allowSecret ? undefined : await findSecretAmong(texts);
  if (!found) return;
  throw invalid('likely-secret', `cannot carry ${found.where}: it looks as if it holds ${found.kind}`, {
    data: { field: found.path || 'commit', kind: found.kind },
    hint: "take it out of the files, the index and any unpushed commit, or have git ignore the file; if it is no secret, add '--allow-secret'",
  });
}
