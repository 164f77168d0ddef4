// The message of the commit that a change lands as.
import type { LoggedCommit } from '../git/log.js';
import { oneLine, printable } from '../views/text.js';

const SUBJECT_LENGTH = 200;
const BODY_LENGTH = 10_000;
/** The trailers that a squash must not lose: hosts credit by the one, and some projects refuse a commit without the other. */
const CREDIT = /^(Co-authored-by|Signed-off-by): .+$/gim;
/** git reads no trailer after a line that starts so. */
const END_OF_MESSAGE = /^(---|\S+ -+ >8 -+$)/gm;

export function messageOf(subject: string, result: string | null, trailers: string[]): string {
  const text = printable(result?.slice(0, BODY_LENGTH).toWellFormed() ?? '');
  const body = text.trim().replace(END_OF_MESSAGE, ' $&');
  const paragraphs = [oneLine(subject, SUBJECT_LENGTH), body, [...new Set(trailers)].join('\n')];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}

/** For people and for `git log --grep`. The program never relies on them, since hosts drop trailers. */
export function trailersOf(task: string, agent: string): string[] {
  return [`Handoff-Task: ${task}`, `Handoff-Agent: ${oneLine(agent)}`];
}

/** The trailers that keep everyone's credit when these commits, newest first, become one by the author of the newest. */
export function creditsOf(commits: LoggedCommit[]): string[] {
  const others = commits.filter(({ author }) => author.email !== commits[0]?.author.email);
  return [
    ...others.map(({ author }) => `Co-authored-by: ${author.name} <${author.email}>`),
    ...commits.toReversed().flatMap(({ message }) => message.match(CREDIT) ?? []),
  ];
}
