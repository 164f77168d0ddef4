// Report bytes, by SHA-256. They are outside the signed chain, so that one can be withheld without breaking it.
import { unavailable } from '../../errors.js';
import { readFileIfPresent, savePrivateFile } from '../../files.js';
import type { ReportRef } from '../../generated/types.js';
import { readRef } from '../../git/refs.js';
import { formatBytes, LIMITS } from '../../limits.js';
import { REPORTS_REF } from '../../model/layout.js';
import { sha256 } from '../../signing/canonical.js';
import { type Context, privatePath } from '../context.js';
import type { Snapshot } from '../snapshot.js';
import { addToReportsRef, readFromReportsRef } from './reports-ref.js';

export type ReportState =
  { status: 'intact'; bytes: Buffer; hasCorruptCopy: boolean } | { status: 'unavailable' | 'corrupt'; why: string };

export type ReportSource = Pick<Snapshot, 'board' | 'refs' | 'home'>;

const WHY_WITHHELD: Record<NonNullable<ReportRef['withheld']>, string> = {
  requested: 'it was captured with --private',
  secret: 'it looks as if it holds a secret',
  size: `it is over ${formatBytes(LIMITS.sharedReport)}`,
  policy: 'this store keeps all reports private',
};

/** Stores a report and reads it back, so that no envelope ever names bytes that are not there. */
export async function storeReport(
  context: Context,
  snapshot: Snapshot,
  bytes: Buffer,
  options: { private?: boolean },
): Promise<ReportRef> {
  const report: ReportRef = {
    sha256: sha256(bytes),
    bytes: bytes.length,
    withheld: reasonToWithhold(snapshot, bytes, options),
  };
  if (report.withheld) savePrivateFile(privatePath(context.repository, 'reports', report.sha256), bytes);
  else await addToReportsRef(context, report.sha256, bytes);
  if (report.withheld === 'size') context.warn(`the report stays on this machine: ${WHY_WITHHELD.size}`);

  const tip = await readRef(context.repository.git, REPORTS_REF);
  const refs = new Map(tip ? [[REPORTS_REF, tip]] : []);
  const [stored] = await readReports(context, { ...snapshot, refs }, [report]);
  if (stored?.status === 'intact') return report;
  throw unavailable('report-not-stored', `the report did not read back as it was written: ${stored?.why}`, {
    hint: "run 'git handoff doctor'",
  });
}

/** The state of each report, with its bytes if they match its digest. */
export async function readReports(
  context: Context,
  { refs, home }: ReportSource,
  reports: ReportRef[],
): Promise<ReportState[]> {
  const tips = [refs.get(REPORTS_REF), home && refs.get(home.fetchedRef('reports'))].filter(
    (tip) => typeof tip === 'string',
  );
  const digests = reports.map((report) => report.sha256);
  const shared = await Promise.all(
    [...new Set(tips)].map((tip) => readFromReportsRef(context.repository.git, tip, digests)),
  );
  return reports.map((report, index): ReportState => {
    const copies = [
      readFileIfPresent(privatePath(context.repository, 'reports', report.sha256)),
      ...shared.map((found) => found[index]),
    ];
    const present = copies.filter((copy) => copy !== undefined);
    const sound = present.filter((copy): copy is Buffer => Buffer.isBuffer(copy) && sha256(copy) === report.sha256);
    if (sound[0]) return { status: 'intact', bytes: sound[0], hasCorruptCopy: sound.length < present.length };
    if (present.length > 0) return { status: 'corrupt', why: 'its bytes do not match its digest' };
    const why = report.withheld
      ? `it stayed on the machine that captured it, as ${WHY_WITHHELD[report.withheld]}`
      : "it has not reached this clone; run 'git handoff sync'";
    return { status: 'unavailable', why };
  });
}

function reasonToWithhold({ board }: Snapshot, bytes: Buffer, options: { private?: boolean }): ReportRef['withheld'] {
  if (options.private) return 'requested';
  if ((board.store.reports ?? 'plain') !== 'plain') return 'policy';
  return bytes.length > LIMITS.sharedReport ? 'size' : null;
}
