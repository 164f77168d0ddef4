import type { InitReply, LeftReport, SharingView, SyncReply } from '../generated/types.js';
import { formatBytes } from '../limits.js';
import { section } from './task-text.js';
import { lines, plural, shortId } from './text.js';

const SHARED_REPORTS: Record<SharingView['reports'], string> = {
  plain: 'the output of captured commands, unless it is private or looks as if it holds a secret',
  sealed: 'the output of captured commands, encrypted so that only trusted keys can read it',
  private: 'the digest and size of each report, but never its bytes',
};

/** `found` takes the place of the lines on sharing and on a first policy. */
export function initText(reply: InitReply, found?: string): string {
  const { store, outcome, changes, sharing, trustCommand, suggestedPolicy } = reply;
  const headlines: Record<InitReply['outcome'], string> = {
    created: `Created store ${shortId(store)}.`,
    joined: `Joined store ${shortId(store)}.`,
    adopted: `Adopted store ${shortId(store)}.`,
    refounded: `Refounded the store as ${shortId(store)}.`,
    shared: `Shared store ${shortId(store)}.`,
    unchanged: `Store ${shortId(store)} is already set up.`,
  };
  const shared = sharing && [
    'tasks, notes, claims, handoffs, agent names, command lines and the names of changed files',
    SHARED_REPORTS[sharing.reports],
  ];
  const list = (items: string[]): string => items.map((item) => `  - ${item}`).join('\n');
  return lines(
    headlines[outcome],
    !sharing &&
      !found &&
      "It stays in this clone and its worktrees. To share it, run 'git handoff init --remote NAME'.",
    section('Changed', list(changes)),
    shared && outcome !== 'unchanged' && section(`Whoever can read '${sharing.remote}' can read`, list(shared)),
    found && section('Found', found),
    !found &&
      suggestedPolicy &&
      section(
        "To let only tested work land, commit this as .handoffconfig, or run 'git handoff init --yes'",
        suggestedPolicy.trimEnd().replace(/^/gm, '  '),
      ),
    trustCommand && section('This machine can read and verify. To let it write, an admin runs', `  ${trustCommand}`),
    trustCommand && "Then run 'git handoff sync' here.",
  );
}

const NAMED_REPORTS = 5;

/** One line, for a warning or an error. */
export function leftReportsText(left: LeftReport[]): string {
  const named = left.slice(0, NAMED_REPORTS).map(({ sha256, bytes }) => `${shortId(sha256)} (${formatBytes(bytes)})`);
  const more = left.length > named.length ? ` and ${left.length - named.length} more` : '';
  return `not sent, and so only in this clone: ${left.length > 1 ? 'reports' : 'report'} ${named.join(', ')}${more}; ${left[0]?.why}`;
}

export function syncText({
  remote,
  received,
  sent,
  restored,
  setAside,
  displaced,
  leftOut,
  reportsLeft,
}: SyncReply): string {
  const counts = [
    received > 0 && `received ${plural(received, 'operation')}`,
    sent > 0 && `sent ${plural(sent, 'operation')}`,
    restored > 0 && `put back ${plural(restored, 'envelope')}`,
    setAside.length > 0 && `set ${setAside.length} aside`,
    leftOut > 0 && `left ${leftOut} out`,
    reportsLeft.length > 0 && `could not send ${plural(reportsLeft.length, 'report')}`,
  ].filter(Boolean);
  return lines(
    `${remote ?? 'The copy'}: ${counts.join(', ') || 'nothing new'}.`,
    ...displaced.map(({ task, agent }) => `Displaced the claim of '${agent}' on '${task}'.`),
    ...reportsLeft.map(({ sha256, bytes }) => `Not sent: report ${sha256} (${formatBytes(bytes)}).`),
  );
}
