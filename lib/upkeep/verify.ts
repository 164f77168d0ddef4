import { HandoffError } from '../errors.js';
import type { ReportRef, VerifyProblem, VerifyReply } from '../generated/types.js';
import { requireObjects } from '../git/objects.js';
import { contradicts } from '../ledger/cache/audit.js';
import { Cache, type Ledger } from '../ledger/cache/cache.js';
import { replayAndAudit } from '../ledger/checkpoints/audit.js';
import type { Checkpoint } from '../ledger/checkpoints/find.js';
import { changedEnvelopes } from '../ledger/commits.js';
import type { Context } from '../ledger/context.js';
import { type ReportSource, streamReports } from '../ledger/reports/reports.js';
import { readSnapshot, readStoreRefs, remoteTrouble } from '../ledger/snapshot.js';
import { withAllReports } from '../ledger/sync/attachments.js';
import { homeOf } from '../ledger/sync/home.js';
import { tooNew, unreadCommits } from '../ledger/too-new.js';
import { LIMITS } from '../limits.js';
import type { Board } from '../model/board.js';
import { LEDGER_REF } from '../model/layout.js';
import type { EvidenceEntry } from '../views/entries.js';
import { plural } from '../views/text.js';

/** Error codes which mean that the stored data is wrong. Other failures mean only that it could not be read. */
const FINDINGS = ['damaged-object', 'not-a-ledger'];

const WRONG_CACHE = {
  code: 'cache-wrong',
  message: "the cache passes its checksums, but differs from the ledger, so this clone's answers may be wrong",
  hint: "run 'git handoff doctor --fix', which deletes it",
};

/** Replays the whole ledger without the cache, compares the cache and the checkpoints with that, and checks this clone's reports. */
export async function verify(context: Context): Promise<VerifyReply> {
  const home = homeOf(context.repository);
  const refs = await readStoreRefs(context, home);
  const tip = refs.get(LEDGER_REF) ?? (await readSnapshot(context)).local.tip;
  const reply: VerifyReply = {
    valid: false,
    store: null,
    commits: 0,
    envelopes: 0,
    reports: { intact: 0, unavailable: 0, corrupt: 0 },
    problems: [],
  };
  try {
    const wrong = new Map<string, Checkpoint>();
    const replayLedger = async (commit: string): Promise<Ledger> => {
      const audit = await replayAndAudit(context, commit);
      for (const each of audit.wrong) wrong.set(each.oid, each);
      return audit.ledger;
    };
    const local = await replayLedger(tip);
    const replayed = [local];
    let { board } = local;
    const cache = new Cache(context.repository);
    for (const path of cache.damagedFiles())
      context.warn(`the cache file '${path}' is damaged, and is not used; run 'git handoff doctor --fix'`);
    if (home && refs.get(home.fetchedRef('ledger')) !== tip) {
      const snapshot = await readSnapshot(context, { quiet: true, partial: true });
      const trouble = remoteTrouble(snapshot);
      if (trouble)
        reply.problems.push(problem(trouble, { envelopes: (trouble.data.lost as string[] | undefined) ?? [] }));
      if (snapshot.incoming?.kind === 'news') {
        replayed.push(await replayLedger(snapshot.incoming.remote.tip));
        board = snapshot.board;
      }
    }
    const { id, sequence, size } = board.store;
    reply.store = id;
    reply.commits = sequence;
    reply.envelopes = size;
    if (replayed.some((ledger) => contradicts(cache, ledger))) reply.problems.push(problem(WRONG_CACHE, {}));
    for (const each of wrong.values()) reply.problems.push(problem(wrongCheckpoint(each), { commit: each.oid }));
    const unread = unreadCommits(board);
    if (unread) {
      reply.problems.push(problem(unread, { commit: unread.data.commit as string }));
      return reply;
    }
    const upgraded = tooNew(board);
    if (upgraded) context.warn(upgraded.message);
    reply.problems.push(...(await rejectedCommits(context, board)));
    await checkReports(context, await withAllReports(context, { board, refs, home }), reply);
  } catch (error) {
    if (!(error instanceof HandoffError && FINDINGS.includes(error.code))) throw error;
    const { commit = null, envelope } = error.data as { commit?: string; envelope?: string };
    reply.problems.push(
      problem(error, {
        commit,
        envelopes: envelope ? [envelope] : [],
        ...(commit && !error.data.newer && { hint: 'restore the ledger from another clone or a backup' }),
      }),
    );
  }
  return { ...reply, valid: reply.problems.length === 0 };
}

function wrongCheckpoint({ ref, signer }: Checkpoint): Pick<VerifyProblem, 'code' | 'message' | 'hint'> {
  return {
    code: 'checkpoint-wrong',
    message: `the checkpoint at ${ref}, signed by ${signer}, differs from the ledger, so a clone that began from it may give wrong answers`,
    hint: "delete that ref, also at the home remote, and run 'git handoff doctor --fix' in each such clone; revoke the key unless it was an accident",
  };
}

function problem(
  { code, message, hint }: Pick<VerifyProblem, 'code' | 'message' | 'hint'>,
  where: Partial<VerifyProblem>,
): VerifyProblem {
  return { code, message, hint, commit: null, envelopes: [], report: null, ...where };
}

async function rejectedCommits(
  { repository: { git } }: Context,
  { store: { rejected } }: Board,
): Promise<VerifyProblem[]> {
  const trees = await requireObjects(
    git,
    rejected.flatMap(({ after, commit }) => [`${after}^{tree}`, `${commit}^{tree}`]),
  );
  const pairs = rejected.map(
    (_, index) => trees.slice(2 * index, 2 * index + 2).map(({ oid }) => oid) as [string, string],
  );
  const touched = await changedEnvelopes(git, pairs);
  return rejected.map(({ commit, verdict, reason }, index) => {
    // A changed envelope matters more than those that a commit merely adds or drops.
    const changes = touched[index] ?? [];
    const altered = changes.filter(({ before, after }) => before && after);
    const envelopes = (altered.length > 0 ? altered : changes).slice(0, LIMITS.listItems).map(({ id }) => id);
    const naming =
      envelopes.length > 0 && !reason.includes('envelope ')
        ? `; it touches envelope ${envelopes.slice(0, 5).join(', ')}${envelopes.length > 5 ? ' and others' : ''}`
        : '';
    const message = `commit ${commit} is ${verdict}, and has no effect: ${reason}${naming}`;
    return problem(
      { code: `${verdict}-commit`, message, hint: `an admin can accept that with 'git handoff trust void ${commit}'` },
      { commit, envelopes },
    );
  });
}

async function checkReports(
  context: Context,
  source: ReportSource,
  { reports: counts, problems }: VerifyReply,
): Promise<void> {
  const named = new Map<string, { report: ReportRef; envelopes: string[] }>();
  for (const { id, body } of source.board.entriesByPrefix('report', '') as Iterable<EvidenceEntry>) {
    if (!named.get(body.report.sha256)?.envelopes.push(id))
      named.set(body.report.sha256, { report: body.report, envelopes: [id] });
  }
  const reports = [...named.values()].map(({ report }) => report);
  for await (const [{ sha256 }, state] of streamReports(context, source, reports)) {
    const status = state.status === 'intact' && state.hasCorruptCopy ? 'corrupt' : state.status;
    counts[status]++;
    if (status !== 'corrupt') continue;
    const message = `report ${sha256} is corrupt: ${state.status === 'intact' ? 'one of its copies does not match its digest' : state.why}`;
    const hint = "run 'git handoff sync' in a clone that has a good copy, then here";
    problems.push(
      problem({ code: 'report-corrupt', message, hint }, { report: sha256, envelopes: named.get(sha256)?.envelopes }),
    );
  }
  if (counts.unavailable > 0)
    context.warn(`${plural(counts.unavailable, 'report')} could not be checked, as this clone does not have the bytes`);
}
