// Report bytes, by SHA-256. They are outside the signed chain, so that one can be withheld without breaking it.
import { unavailable } from '../../errors.js';
import { readFileIfPresent, savePrivateFile } from '../../files.js';
import type { ReportRef } from '../../generated/types.js';
import type { FileEdit } from '../../git/object-batch.js';
import { readRef } from '../../git/refs.js';
import { formatBytes, LIMITS } from '../../limits.js';
import type { Board } from '../../model/board.js';
import { REPORTS_REF } from '../../model/layout.js';
import { sha256 } from '../../signing/canonical.js';
import { readKey } from '../../signing/key-file.js';
import { oneLine } from '../../views/text.js';
import { SecretVariables } from '../../workspace/secret-variables.js';
import { findSecret } from '../../workspace/secrets.js';
import { type Context, requireKey } from '../context.js';
import type { Snapshot } from '../snapshot.js';
import { privateReportPath, redactionOf } from './policy.js';
import { addToReportsRef, FORMS, readStored, reportPath, type Stored, writeBlob } from './reports-ref.js';

export type ReportState =
  /** `sealed`: no ref has it as plain, so it must not be published as plain either. */
  | { status: 'intact'; bytes: Buffer; hasCorruptCopy: boolean; sealed: boolean }
  | { status: 'corrupt'; why: string }
  | { status: 'unavailable'; why: string; cause: 'private' | 'redacted' | 'sealed' | 'not-fetched' };

export type ReportSource = Pick<Snapshot, 'board' | 'refs' | 'home'>;

export interface SharingOptions {
  /** Keep the report's bytes on this machine. */
  private?: boolean;
  /** What looks like a secret in the report is not one. The store's policy and the limit on size still hold. */
  share?: boolean;
}

type Copy = { bytes: Buffer; isPlain: boolean } | 'damaged' | 'locked';

const REPORTS_PER_READ = 5000;
const WHY_WITHHELD: Record<NonNullable<ReportRef['withheld']>, string> = {
  requested: 'it was captured with --private, or by a run without --share-logs',
  secret: 'it looks as if it holds a secret',
  size: `it is over ${formatBytes(LIMITS.sharedReport)}`,
  policy: 'this store keeps all reports private',
};

const OTHER_TASKS: ReportState = {
  status: 'unavailable',
  cause: 'private',
  why: "it is private, and this sandbox may read only its own task's private reports",
};

/** Stores a report and reads it back, so that no envelope ever names bytes that are not there. */
export async function storeReport(
  context: Context,
  snapshot: Snapshot,
  bytes: Buffer,
  options: SharingOptions,
): Promise<ReportRef> {
  const { board } = snapshot;
  const digest = sha256(bytes);
  const report: ReportRef = {
    sha256: digest,
    bytes: bytes.length,
    withheld: await reasonToWithhold(context, board, bytes, options),
  };
  if (redactionOf(board, digest)) {
    context.warn('these very bytes were redacted, so only their digest is kept');
    return report;
  }
  if (report.withheld) savePrivateFile(privateReportPath(context.repository, digest), bytes);
  else await addToReportsRef(context, await filesFor(context, board, digest, bytes));

  const tip = await readRef(context.repository.git, REPORTS_REF);
  const refs = new Map(tip ? [[REPORTS_REF, tip]] : []);
  const [stored] = await readReports(context, { ...snapshot, refs }, [report]);
  if (stored?.status === 'intact') return report;
  throw unavailable('report-not-stored', `the report did not read back as it was written: ${stored?.why}`, {
    hint: "run 'git handoff doctor'",
  });
}

/** The state of each report, with its bytes if they match its digest. Sealed ones are opened with this machine's key. */
export async function readReports(
  context: Context,
  { board, refs, home }: ReportSource,
  reports: ReportRef[],
): Promise<ReportState[]> {
  const tips = new Set([refs.get(REPORTS_REF), home && refs.get(home.fetchedRef('reports'))]);
  const paths = reports.flatMap((report) => FORMS.map((form) => reportPath(report.sha256, form)));
  const shared = await Promise.all(
    [...tips].flatMap((tip) =>
      tip
        ? readStored(
            context.repository.git,
            paths.map((path) => `${tip}:${path}`),
          )
        : [],
    ),
  );
  const states: ReportState[] = [];
  for (const [index, report] of reports.entries()) {
    const redaction = redactionOf(board, report.sha256);
    if (redaction) {
      states.push({
        status: 'unavailable',
        cause: 'redacted',
        why: `it was redacted: ${oneLine(redaction.body.reason, 200)}`,
      });
      continue;
    }
    const stored = shared.map((found) => found.slice(FORMS.length * index, FORMS.length * (index + 1)));
    const withheld = report.withheld ?? (board.store.reports === 'private' ? 'policy' : null);
    const isHidden = withheld !== null && !mayReadPrivate(context, board, report.sha256);
    states.push(isHidden ? OTHER_TASKS : stateOf(withheld, await copiesOf(context, board, report.sha256, stored)));
  }
  return states;
}

function mayReadPrivate({ privateReportsOf }: Context, board: Board, digest: string): boolean {
  if (privateReportsOf === undefined) return true;
  return [...board.entriesByPrefix('report', digest)].some(({ subject }) => subject === privateReportsOf);
}

/** As `readReports`, for any number of them: only a group that fits in memory is held at a time. */
export async function* streamReports(
  context: Context,
  source: ReportSource,
  reports: ReportRef[],
): AsyncIterable<[ReportRef, ReportState]> {
  for (const group of groupsOf(reports)) {
    const states = await readReports(context, source, group);
    yield* group.map((report, index): [ReportRef, ReportState] => [report, states[index] as ReportState]);
  }
}

function* groupsOf(reports: ReportRef[]): Iterable<ReportRef[]> {
  let group: ReportRef[] = [];
  let bytes = 0;
  for (const report of reports) {
    bytes += report.bytes;
    if (group.push(report) < REPORTS_PER_READ && bytes < LIMITS.report / 2) continue;
    yield group;
    group = [];
    bytes = 0;
  }
  yield group;
}

async function copiesOf(context: Context, board: Board, digest: string, stored: Stored[][]): Promise<Copy[]> {
  const copies: Copy[] = [];
  const check = (bytes: Stored, isPlain: boolean): void => {
    if (bytes) copies.push(bytes !== 'unreadable' && sha256(bytes) === digest ? { bytes, isPlain } : 'damaged');
  };
  check(readFileIfPresent(privateReportPath(context.repository, digest)), false);
  let previous: Stored[] = [];
  for (const [plain, sealed, keys] of stored) {
    check(plain, true);
    // Once they are in step, the local ref and the fetched one have the same files.
    if (!(sealed || keys) || (isSame(sealed, previous[0]) && isSame(keys, previous[1]))) continue;
    previous = [sealed, keys];
    const { openReport } = await import('./sealed.js');
    const opened = await openReport(board, readKey(context.keyPath), digest, { sealed, keys });
    copies.push(typeof opened === 'string' ? opened : { bytes: opened, isPlain: false });
  }
  return copies;
}

function isSame(one: Stored, other: Stored): boolean {
  return Buffer.isBuffer(one) && Buffer.isBuffer(other) && one.equals(other);
}

function stateOf(withheld: ReportRef['withheld'], copies: Copy[]): ReportState {
  const sound = copies.filter((copy) => typeof copy !== 'string');
  const hasCorruptCopy = copies.includes('damaged');
  if (sound[0]) {
    const sealed = !withheld && !sound.some(({ isPlain }) => isPlain);
    return { status: 'intact', bytes: sound[0].bytes, hasCorruptCopy, sealed };
  }
  if (hasCorruptCopy) return { status: 'corrupt', why: 'its bytes do not match its digest' };
  if (copies.includes('locked')) {
    const why =
      "it is sealed, and not to this machine's key; if that key is trusted, run 'git handoff sync' in a clone that can read it, then here";
    return { status: 'unavailable', cause: 'sealed', why };
  }
  return withheld
    ? {
        status: 'unavailable',
        cause: 'private',
        why: `it is private to the clone that captured it, as ${WHY_WITHHELD[withheld]}`,
      }
    : { status: 'unavailable', cause: 'not-fetched', why: "it has not reached this clone; run 'git handoff sync'" };
}

async function reasonToWithhold(
  { warn, repository }: Context,
  board: Board,
  bytes: Buffer,
  options: SharingOptions,
): Promise<ReportRef['withheld']> {
  if (options.private) return 'requested';
  if (board.store.reports === 'private') return 'policy';
  if (bytes.length > LIMITS.sharedReport) {
    warn(`the report stays private on this machine: ${WHY_WITHHELD.size}`);
    return 'size';
  }
  const kind = await findSecret(bytes, repository.git.env);
  if (!kind) return null;
  const variables = new SecretVariables(repository.git.env);
  const isBinding = variables.areBinding && variables.foundIn(bytes) !== undefined;
  if (options.share && !isBinding) {
    warn(`the report is shared, though it looks as if it holds ${kind}`);
    return null;
  }
  warn(`the report stays private on this machine: ${WHY_WITHHELD.secret}, ${kind}`);
  if (!isBinding) warn("if it holds none, run the command again with 'capture --share'");
  return 'secret';
}

async function filesFor(context: Context, board: Board, digest: string, bytes: Buffer): Promise<Map<string, FileEdit>> {
  const { git } = context.repository;
  if (board.store.reports !== 'sealed') return new Map([[reportPath(digest), { oid: await writeBlob(git, bytes) }]]);
  const { sealed, keys } = await (await import('./sealed.js')).sealReport(git, board, requireKey(context), bytes);
  return new Map<string, FileEdit>([
    [reportPath(digest, 'sealed'), { oid: sealed }],
    [reportPath(digest, 'keys'), keys],
  ]);
}
