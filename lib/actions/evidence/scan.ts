import { join } from 'node:path';
import { unavailable } from '../../errors.js';
import type { ScanReply, ScanReport, ScanStatement } from '../../generated/types.js';
import { validate } from '../../generated/validators/stored/scan-report.js';
import type { Context } from '../../ledger/context.js';
import { updateNote } from '../../ledger/notes.js';
import { type ReportState, readReports, storeReport } from '../../ledger/reports/reports.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import { transact } from '../../ledger/transaction.js';
import { assertBytesWithin, LIMITS } from '../../limits.js';
import { annotate } from '../../model/annotation.js';
import type { EntryOf } from '../../model/state.js';
import { assertShape, parseJson } from '../../shapes.js';
import { toEvidenceView } from '../../views/entries.js';
import { observe } from '../../workspace/observe.js';
import { asHolder, claimIfItLasted, type HolderRequest, taskReply } from '../task-write.js';
import { noteChangedFiles, type RunWorkspaces } from './changed-files.js';
import { pathsOf, requiredFolders } from './scan-coverage.js';
import { assertScope, type ScanScope, scanRepositories } from './scan-report.js';

export interface ScanRequest extends ScanScope, Omit<HolderRequest, 'reason'> {
  /** Keep the report as evidence for this task, which the caller must hold. */
  task?: string;
  /** Keep the report's bytes on this machine. */
  private?: boolean;
}

/** Looks for overlap between worktrees. A scan of any coverage resolves: see `coverage` and `conclusion`. */
export async function scan(context: Context, request: ScanRequest = {}): Promise<ScanReply> {
  assertScope(request);
  const { repository } = context;
  const scanner = { ...context, cwd: join(repository.git.cwd, repository.folder), env: repository.git.env };
  if (request.task === undefined) return scanRepositories(scanner, request);

  let found: ScanReport | undefined;
  let workspaces: RunWorkspaces | undefined;
  const written = await transact(context, {
    verb: 'scan',
    request,
    prepare: async (input) => {
      const { task, claim } = asHolder(input, 'scan for', request);
      const atStart = await observe(context);
      const required = requiredFolders(repository, task);
      const repos = request.repos ?? required;
      found = await scanRepositories(scanner, { ...request, repos });
      // Paths outside the project are recorded only where the task asks for them.
      const paths = required && (await pathsOf(repository, scanner.cwd, repos as string[]));
      workspaces = { before: atStart, after: await observe(context) };
      const before = atStart.fingerprint;
      const after = workspaces.after.fingerprint;
      const bytes = Buffer.from(`${JSON.stringify(found, null, 2)}\n`);
      assertBytesWithin('the report', bytes.length, LIMITS.report);
      const report = await storeReport(context, input.snapshot, bytes, request);
      const { scanId, coverage, conclusion } = found;
      const body = { kind: 'scan', scanId, coverage: coverage.status, conclusion, before, after, report } as const;
      return { uid: task.uid, claim: claim.id, body, paths };
    },
    decide: ({ board }, { uid, claim, body, paths }) => [
      {
        type: 'scan',
        subject: uid,
        preconditions: claimIfItLasted(board, uid, claim),
        body,
        ...(paths && annotate({ repositories: { paths } })),
      },
    ],
  });
  const entry = written.entries[0] as EntryOf<'scan'>;
  if (!written.receipt.replayed) {
    await updateNote(context, entry.body.after.head);
    if (workspaces) await noteChangedFiles(context, entry, workspaces);
  }
  const kept = found?.scanId === entry.body.scanId ? found : await readBack(context, entry.body);
  const reply = { ...kept, ...taskReply(context, written), report: toEvidenceView(entry) };
  if (!entry.preconditions.claim)
    context.warn(`the claim on '${reply.task.id}' ended during the scan; the report is kept, and counts for nothing`);
  return reply;
}

/** Reads a scan's stored report, so that a repeated operation answers with what it saw the first time. */
async function readBack(context: Context, { report }: ScanStatement['body']): Promise<ScanReport> {
  const [state] = (await readReports(context, await readSnapshot(context), [report])) as [ReportState];
  if (state.status === 'intact')
    return assertShape(validate, parseJson(state.bytes.toString(), 'the report'), 'the report');
  throw unavailable('report-unavailable', `this scan already happened, but its report cannot be read: ${state.why}`, {
    hint: 'use a new operation id',
  });
}
