// `sync --from`: for a sandbox that cannot push, and hands its ledger over some other way.
import { randomBytes } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { HandoffError, invalid, refused } from '../errors.js';
import { startsAsBundle } from '../git/bundle-header.js';
import { complaintOf } from '../git/git.js';
import { readObjects } from '../git/objects.js';
import { readRefs, swapRefs } from '../git/refs.js';
import { fetchRefs } from '../git/transport.js';
import { type Context, requireKey } from '../ledger/context.js';
import { withLock } from '../ledger/lock.js';
import { regenerateNotes } from '../ledger/notes.js';
import { readLedger } from '../ledger/read.js';
import { mergeReports } from '../ledger/reports/replicate.js';
import { writeStopper } from '../ledger/snapshot.js';
import { operationsMissingFrom } from '../ledger/sync/compare.js';
import { adopt, appendAll, type Integrated, integrate } from '../ledger/sync/integrate.js';
import { assertTrusted } from '../ledger/transaction.js';
import { MINUTE } from '../limits.js';
import { LOCAL_REFS, WORK_REFS } from '../model/layout.js';

/** Appends the operations that the copy has and this clone lacks, judged again, and takes its reports and work refs. */
export async function takeInCopy(context: Context, source: string): Promise<Integrated> {
  const { git, root, gitDir, folder } = context.repository;
  const path = resolve(root ?? gitDir, folder, source);
  if (!existsSync(path)) return takeIn(context, source, await refsBeside(context, source));
  if (!statSync(path).isDirectory() && !startsAsBundle(path))
    throw invalid('unreadable-copy', `'${source}' is neither a bundle nor a repository`);
  const scratch = `${LOCAL_REFS}incoming/${randomBytes(8).toString('hex')}/`;
  const result = await fetchRefs(git, path, [`+refs/handoff/*:${scratch}*`], { timeoutMs: 10 * MINUTE });
  const fetched = [...(await readRefs(git, scratch))];
  try {
    if (result.status !== 0)
      throw invalid('unreadable-copy', `cannot read '${source}' as a bundle or a repository: ${complaintOf(result)}`);
    return await takeIn(context, source, new Map(fetched.map(([ref, oid]) => [ref.slice(scratch.length), oid])));
  } finally {
    await swapRefs(git, ...fetched.map(([ref, from]) => ({ ref, from, to: null })));
  }
}

/** The commit that `name` gives, and the reports and work refs next to it if its name ends in /ledger. */
async function refsBeside({ repository: { git } }: Context, name: string): Promise<Map<string, string>> {
  const [ledger] = /^[^\s:]+$/.test(name) ? await readObjects(git, [`${name}^{commit}`]) : [];
  if (!ledger) throw invalid('unreadable-copy', `'${name}' is neither a file nor a ref`);
  const folder = name.replace(/ledger$/, '');
  const beside = name.endsWith('/ledger') ? [...(await readRefs(git, folder))] : [];
  return new Map([
    ...beside.map(([ref, oid]): [string, string] => [ref.slice(folder.length), oid]),
    ['ledger', ledger.oid],
  ]);
}

async function takeIn(context: Context, source: string, refs: Map<string, string>): Promise<Integrated> {
  const tip = refs.get('ledger');
  if (!tip)
    throw invalid('unreadable-copy', `'${source}' has no refs/handoff/ledger`, {
      hint: "make a bundle with: git bundle create FILE --glob='refs/handoff/*'",
    });
  const copy = await readLedger(context, tip, { writeNothing: true }).catch((error: unknown) => {
    throw error instanceof HandoffError && error.code === 'not-a-ledger'
      ? invalid('unreadable-copy', error.message)
      : error;
  });
  for (const { commit, reason } of copy.board.store.rejected)
    context.warn(`commit ${commit} of '${source}' has no effect: ${reason}`);
  const { board } = await withLock(context.repository, 'local', () => integrate(context));
  if (copy.board.store.id !== board.store.id)
    throw refused('other-store', `'${source}' holds another store, ${copy.board.store.id}, and two stores never merge`);
  const stopper = writeStopper(board);
  if (stopper) throw stopper;
  assertTrusted(context, board, requireKey(context));

  await mergeReports(context, board, refs.get('reports') ?? null);
  for (const [name, to] of refs) {
    if (/^work\/[0-9a-f]+$/.test(name))
      await swapRefs(context.repository.git, { ref: `${WORK_REFS}${name.slice(5)}`, from: null, to });
  }
  const taken = await withLock(context.repository, 'local', async () => {
    for (;;) {
      const snapshot = await integrate(context);
      const moved = await appendAll(context, snapshot.local, [
        [copy, operationsMissingFrom(snapshot.local.board, copy.board)],
      ]);
      const adopted = await adopt(context, snapshot, moved, null, [copy]);
      if (adopted) return { ...adopted, received: adopted.received - moved.leftOut.length };
    }
  });
  await regenerateNotes(context, taken.board, null);
  return taken;
}
