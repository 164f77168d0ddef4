// The commits that a change becomes on the target.
import type { Git } from '../git/git.js';
import type { LoggedCommit } from '../git/log.js';
import { mergeInto, type Person, writeCommit } from '../git/merge.js';
import type { CodeCommit } from '../git/revisions.js';
import { submitterOf } from '../model/stage.js';
import type { Submission, Task } from '../model/state.js';
import type { Change } from '../project/change.js';
import { oneLine, printable } from '../views/text.js';

export interface Committing {
  git: Git;
  committer: Person;
  sign: boolean;
}

const BODY_LENGTH = 10_000;
/** The trailers that a squash must not lose: hosts credit by the one, and some projects refuse a commit without the other. */
const CREDIT = /^(Co-authored-by|Signed-off-by): .+$/gim;

/** git reads no trailer after a line that starts so. */
const END_OF_MESSAGE = /^(---|\S+ -+ >8 -+$)/gm;

/** One commit with the merged `tree`. Its author is that of the submitted commit, and other authors are credited. */
export function squash(
  { git, ...signing }: Committing,
  task: Task,
  { commits }: Change,
  onto: CodeCommit,
  tree: string,
): Promise<string> {
  const { name, email } = (commits[0] as LoggedCommit).author;
  const others = commits
    .filter(({ author }) => author.email !== email)
    .map(({ author }) => `${author.name} <${author.email}>`);
  const credits = commits.toReversed().flatMap(({ message }) => message.match(CREDIT) ?? []);
  const trailers = new Set([...trailersOf(task), ...others.map((other) => `Co-authored-by: ${other}`), ...credits]);
  const result = printable(task.submission?.result?.slice(0, BODY_LENGTH).toWellFormed() ?? '');
  const body = result.trim().replace(END_OF_MESSAGE, ' $&');
  const message = `${[oneLine(task.definition.title, 200), body, [...trailers].join('\n')].filter(Boolean).join('\n\n')}\n`;
  return writeCommit(git, { tree, parents: [onto.commit], message, author: { name, email }, ...signing });
}

/** Replays each commit. Undefined unless that ends at `tree`, as it may not where the branch has merges of its own. */
export async function rebase(
  { git, ...signing }: Committing,
  task: Task,
  { commits }: Change,
  onto: CodeCommit,
  tree: string,
): Promise<string | undefined> {
  let tip = onto;
  for (const { commit, parents, author, message: original } of commits.toReversed()) {
    if (parents.length !== 1) continue;
    const picked = await mergeInto(git, tip.tree, parents, commit);
    if (picked.conflicts.length > 0) return undefined;
    if (picked.tree === tip.tree) continue;
    const add = ['interpret-trailers', '--no-divider', ...trailersOf(task).map((trailer) => `--trailer=${trailer}`)];
    const message = `${await git.text(add, { input: original.trim() ? original : `${oneLine(task.definition.title, 200)}\n` })}\n`;
    const next = await writeCommit(git, { tree: picked.tree, parents: [tip.commit], message, author, ...signing });
    tip = { commit: next, tree: picked.tree };
  }
  return tip.tree === tree ? tip.commit : undefined;
}

/** For people and for `git log --grep`. The program never relies on them, since hosts drop trailers. */
function trailersOf({ name, submission }: Task): string[] {
  return [`Handoff-Task: ${name}`, `Handoff-Agent: ${oneLine(submitterOf(submission as Submission).agent)}`];
}
