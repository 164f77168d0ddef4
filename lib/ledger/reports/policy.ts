// What the ledger allows a reports ref to hold.
import { refused } from '../../errors.js';
import type { Git } from '../../git/git.js';
import { pathsEverWritten } from '../../git/listing.js';
import type { Repository } from '../../git/repository.js';
import type { Board } from '../../model/board.js';
import type { EntryOf } from '../../model/state.js';
import { privatePath } from '../context.js';
import { reportAt } from './reports-ref.js';

export interface ReportRules {
  mode: NonNullable<Board['store']['reports']>;
  redacted: Set<string>;
  /** Reports redacted by an operation that is on its way to the home remote. */
  toRedact?: Set<string>;
}

export function policyOf(board: Board): ReportRules {
  const redactions = [...board.entriesByPrefix('redacted', '')] as EntryOf<'redact'>[];
  return { mode: board.store.reports ?? 'plain', redacted: new Set(redactions.map(({ body }) => body.sha256)) };
}

export function redactionOf(board: Board, digest: string): EntryOf<'redact'> | undefined {
  return board.entriesBy('redacted', digest)[0] as EntryOf<'redact'> | undefined;
}

export function privateReportPath(repository: Repository, digest: string): string {
  return privatePath(repository, 'reports', digest);
}

/** Whether any commit that `tip` reaches, and `since` does not, has a redacted report or one that must not be plain. */
export async function historyBreaks(
  git: Git,
  { mode, redacted }: ReportRules,
  tip: string,
  since?: string,
): Promise<boolean> {
  if (tip === since || (mode === 'plain' && redacted.size === 0)) return false;
  return (await pathsEverWritten(git, [tip, ...(since ? [`^${since}`] : [])])).some((path) => {
    const at = reportAt(path);
    return at && (redacted.has(at.digest) || (at.form === 'plain' && mode !== 'plain'));
  });
}

/** Checks a user's own push of a reports ref, which would send that ref as it is, past our filters. */
export async function assertReportsMayLeave(git: Git, board: Board, ref: string, tip: string): Promise<void> {
  if (!(await historyBreaks(git, policyOf(board), tip))) return;
  throw refused(
    'reports-withheld',
    `'${ref}' holds reports that were redacted, or that this store does not share as plain`,
    {
      data: { ref },
      hint: "leave that ref out of the push, and run 'git handoff sync', which sends only what may be shared",
    },
  );
}
