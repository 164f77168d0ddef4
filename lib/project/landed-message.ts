// The message of the commit that a change lands as. It describes the whole change, and keeps what the worker wrote.
import { isRunsOwn } from '../git/commit-work.js';
import type { LoggedCommit } from '../git/log.js';
import { isWorkersClaim, presentLife } from '../model/attempts.js';
import type { Board } from '../model/board.js';
import type { Entry, Task } from '../model/state.js';
import { isPersonsWord } from '../model/steering.js';
import { commitMessageIn, isAnswerOnly, withoutClosingOffer } from '../views/last-words.js';
import { oneLine, printable } from '../views/text.js';

const SUBJECT_LENGTH = 200;
/** The trailers that a squash must not lose: hosts credit by the one, and some projects refuse a commit without the other. */
const CREDIT = /^(Co-authored-by|Signed-off-by): .+$/gim;
/** git reads no trailer after a line that starts so. */
const END_OF_MESSAGE = /^(---|\S+ -+ >8 -+$)/gm;
const TRAILER = /^[A-Za-z][\w-]*: \S/;
/** Release tools and hosts read these, though git does not take them for trailers. */
const OTHER_FOOTER = /^BREAKING[ -]CHANGE: |^(fix(es)?|closes?|resolves?|refs?) [\w./-]*#\d/i;
const OUR_TRAILER = /^(Handoff-(Task|Agent)|Committed-by): /i;
const CONVENTIONAL = /^(\w+)(?:\([^)]*\))?(!)?: \S/;
/** A subject that says nothing of the change. */
const PLACEHOLDER = /^(fixup|squash|amend)! |^wip\b|^(work|te?mp|fix(es)?|update|changes?|checkpoint|save|done|.)\W*$/i;
/** Words that answer a review or a failure, and so tell of one round and not of the change. */
const REPLY =
  /\baddress(ed|es|ing)? (\w+ ){0,3}(points?|comments?|feedback|review)|\breview(er)?(['’]s)? (\w+ )?(comments?|feedback|points?|asked|fixes)|\bas (you )?(requested|asked|suggested)|\bpoints? \d|\b(resolved?|fixed) (the )?(merge )?conflicts?|\byou asked|^(done|fixed|mended)\W*$/i;

export interface ChangeAccount {
  title: string;
  /** What the worker said of each round, oldest first. */
  results: (string | null)[];
  /** The change's commits, newest first. */
  commits: LoggedCommit[];
  /** When a person last overruled the work. Earlier commits may tell of what has been undone since. */
  overruledAt?: string;
}

export interface Description {
  subject: string;
  body: string;
  footers: string[];
}

/**
 * The results of the submissions since the task was last done, and then any that is `upcoming`. Those made under another title than
 * the last tell of other work, and are left out.
 */
export function resultsIn(history: Entry[], upcoming: (string | null)[] = []): (string | null)[] {
  const life = new Set(presentLife(history));
  const rounds: { title: string; result: string | null }[] = [];
  let title = '';
  for (const entry of history) {
    if (entry.type === 'add' || entry.type === 'edit') title = entry.body.definition.title;
    const submission = entry.annotations?.submission;
    if (submission && life.has(entry)) rounds.push({ title, result: submission.result });
  }
  for (const result of upcoming) rounds.push({ title, result });
  return rounds.filter((round) => round.title === rounds.at(-1)?.title).map(({ result }) => result);
}

/** The task's result: one account of all the rounds. */
export function wholeResult(results: (string | null)[]): string | null {
  const { offered, prose } = accountOf(results);
  return paragraphsOf([offered, ...prose]) || null;
}

export function describeTask(
  board: Board,
  task: Task,
  commits: LoggedCommit[],
  upcoming: (string | null)[] = [],
): Description {
  const { title } = task.definition;
  const history = board.effectiveHistory(task.uid);
  const results = resultsIn(history, upcoming);
  const titles = history.filter((entry) => entry.type === 'add' || entry.type === 'edit');
  const retitling = titles[titles.findLastIndex(({ body }) => body.definition.title !== title) + 1];
  // A note or a rejection may leave the work as it was described, unless the worker has described it anew.
  const isDescribedAnew = commitMessageIn(results.at(-1) ?? '') !== undefined;
  const overrules = (entry: Entry): boolean =>
    isPersonsWord(entry)
      ? isDescribedAnew || entry === retitling
      : isDescribedAnew && entry.annotations?.returned?.why === 'rejected';
  // Whoever does a task by hand may well name it after the work.
  const life = presentLife(history);
  const overruling = life.find(isWorkersClaim)?.annotations?.dispatched && life.findLast(overrules);
  return describeChange({ title, results, commits, overruledAt: overruling?.time });
}

export function describeChange({ title, results, commits, overruledAt }: ChangeAccount): Description {
  const { offered, prose } = accountOf(results);
  const plain = commits.filter(({ parents }) => parents.length === 1).toReversed();
  const isCurrent = ({ committedAt }: LoggedCommit): boolean =>
    !overruledAt || Date.parse(committedAt) >= Date.parse(overruledAt);
  const written = plain
    .filter((commit) => !isRunsOwn(commit))
    .map((commit) => ({ commit, ...parseMessage(commit.message) }));
  const own = written.filter(({ commit }) => isCurrent(commit));
  const footers = written.flatMap((each) => each.footers);
  const telling = own.filter(
    (each, index) => each.subject !== '' && !PLACEHOLDER.test(each.subject) && !(index > 0 && REPLY.test(each.subject)),
  );
  // The first round's work may be in a commit of the run's, and the worker's own commits then tell only of mends.
  const startsWithOwn = own[0]?.commit === plain[0];
  const lead = offered ? parseMessage(offered) : startsWithOwn ? leadOf(telling) : undefined;
  const subject = lead?.subject ?? title;
  const others = own
    .filter((each) => each !== lead)
    .map((each) => {
      const isListed = telling.includes(each) && each.subject !== subject;
      return paragraphsOf([isListed ? `* ${each.subject}` : '', each.body]);
    });
  return {
    subject,
    body: paragraphsOf([lead?.body, ...prose.filter((text) => text !== subject), ...others]),
    footers: [...footers, ...(lead?.footers ?? [])],
  };
}

export function parseMessage(message: string): Description {
  const [subject = '', ...rest] = message.trim().split(/\r?\n/);
  const paragraphs = splitParagraphs(rest.join('\n'));
  const footers: string[] = [];
  const body: string[] = [];
  for (const [index, paragraph] of paragraphs.entries()) {
    // A footer goes on until the next begins.
    const entries = paragraph.split(/\n(?=[A-Za-z][\w-]*: \S|BREAKING CHANGE: |\w+ [\w./-]*#\d)/);
    const isKnown = OTHER_FOOTER.test(paragraph) || /^([\w-]+-by|Fixes|Closes|Refs): /i.test(paragraph);
    const isFooter = (entry: string): boolean =>
      OTHER_FOOTER.test(entry) || (TRAILER.test(entry) && !/\n\S/.test(entry));
    if ((isKnown || index === paragraphs.length - 1) && entries.every(isFooter)) footers.push(...entries);
    else body.push(paragraph);
  }
  return { subject, body: body.join('\n\n'), footers: footers.filter((footer) => !OUR_TRAILER.test(footer)) };
}

/** `trailers` are ours, and come in the last paragraph, where nothing that the worker wrote can hide them from git. */
export function messageOf({ subject, body, footers }: Description, trailers: string[]): string {
  const safe = (text: string): string => printable(text.toWellFormed()).trim().replace(END_OF_MESSAGE, ' $&');
  const unique = [...new Set(footers)];
  const forGit = unique.filter((footer) => !OTHER_FOOTER.test(footer));
  const paragraphs = [
    oneLine(subject, SUBJECT_LENGTH),
    safe(body),
    safe(unique.filter((footer) => OTHER_FOOTER.test(footer)).join('\n')),
    safe([...new Set([...forGit, ...trailers])].join('\n')),
  ];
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

/** An offered commit message stands for its round and all before it. A later round adds what is no mere reply. */
function accountOf(results: (string | null)[]): { offered: string | undefined; prose: string[] } {
  const texts = results.map((result) => result ?? '');
  const last = texts.findLastIndex((text) => commitMessageIn(text));
  const isReply = (text: string): boolean => REPLY.test(text) || isAnswerOnly(text);
  const prose = texts.filter((text, round) => round > last && (round === 0 || !isReply(text)));
  return { offered: commitMessageIn(texts[last] ?? ''), prose: prose.map(withoutClosingOffer) };
}

/** The commit whose subject stands for all. Release tools read only the subject, so of several it is the one that promises most. */
function leadOf(own: Description[]): Description | undefined {
  if (own.length === 1) return own[0];
  const weight = ({ subject }: Description): number => {
    const [, type = '', breaks] = CONVENTIONAL.exec(subject) ?? [];
    return breaks ? 3 : ['fix', 'feat'].indexOf(type) + 1;
  };
  return own.filter(({ subject }) => CONVENTIONAL.test(subject)).sort((one, other) => weight(other) - weight(one))[0];
}

/** The texts as one, without those that repeat another. */
function paragraphsOf(texts: (string | undefined)[]): string {
  const kept: string[] = [];
  for (const text of texts) if (text && !`\n\n${kept.join('\n\n')}\n\n`.includes(`\n\n${text}\n\n`)) kept.push(text);
  return kept.join('\n\n');
}

function splitParagraphs(text: string): string[] {
  return text
    .replace(/^\s*\n/, '')
    .split(/\n[ \t]*\n/)
    .filter((paragraph) => paragraph.trim() !== '');
}
