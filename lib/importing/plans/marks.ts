// The ways in which a plan says that an item is not for an agent to do now, and the state that each gives its task.
import type { UnmappedKind } from '../../generated/types.js';
import type { Place, Tally } from '../unmapped.js';
import type { Standing } from './plan.js';

interface Meaning {
  /** A pattern for a tag before or after a title, as in "(optional)", "[manual]" or "Dropped:". */
  tag: string;
  state: Standing['state'];
  reason?: string;
  counted: UnmappedKind;
}

/** Optional work is abandoned and not blocked, as a blocked task would hold up its goal and all that follows it. */
const MARKS = {
  done: {
    tag: '(already )?(done|completed?|finished|implemented|shipped|released|merged|fixed|resolved)( (in|on) .*| [0-9/.-]+)?',
    state: 'done',
    counted: 'marked-done',
  },
  dropped: {
    tag: "cancell?ed|dropped|abandoned|skip(ped)?|removed|rejected|obsolete|superseded( by .*)?|won['’]?t ?(do|fix|implement)|(not|no longer) (needed|required|planned|applicable|doing)|(out.of.scope|not in scope)( for .*)?|descoped|n/a",
    state: 'abandoned',
    reason: 'the plan drops it, or puts it out of scope',
    counted: 'dropped',
  },
  optional: {
    tag: "optional(?!.*if tests requested)( next| step)?|nice.to.have|stretch( goal)?|(deferred|postponed)( (to|until|for) .*)?|future( work| enhancements?)?|later|(in )?(a )?(separate|later|future|follow.up) (pr|pull request|release)|someday|post.mvp|not (now|yet|for this \\w+)|do(n['’]?t| not) (start|do|implement)( yet)?|moved to (next|a later|later|(the )?backlog).*",
    state: 'abandoned',
    reason: 'the plan makes it optional, or leaves it for later',
    counted: 'optional',
  },
  person: {
    tag: '(manual|human)(ly| (step|task|action|only|required))?|you|by hand|(needs|requires) (a )?(human|person|user action)|user (action|task|to do)( required)?|on user request|(owner|assignee): (human|user|me|you)',
    state: 'blocked',
    reason: 'the plan leaves it to a person',
    counted: 'for-a-person',
  },
  held: {
    tag: 'blocked|on hold|waiting (for|on) .*',
    state: 'blocked',
    reason: 'the plan says that it is blocked',
    counted: 'held',
  },
} satisfies Record<string, Meaning>;

export type Mark = keyof typeof MARKS;

/** The kinds under which marks are counted. */
export const MARKED: UnmappedKind[] = Object.values(MARKS).map(({ counted }) => counted);

const TAGS = Object.entries(MARKS).map(([mark, { tag }]): [Mark, RegExp] => [
  mark as Mark,
  new RegExp(String.raw`^(?:${tag})(?:[.!]|\s*[–—:,;(].*|\s+-\s.*|\s+\d{4}-\d\d-\d\d.*)?$`, 'i'),
]);
/** Such as "50% complete" and "3/5 done". */
const PARTLY = /^\W*(\d?\d%|(\d+)\/(?!\2\b)\d+ )/;
/** Where a tag may stand. Inside a title, or in backticks, the same word is only part of the title. */
const PLACES = [
  /^\[([^\]]+)\](?!\()/,
  /^\(([^)]+)\)/,
  /^([^:]{1,20}?)(?::|\s[-–—])\s/,
  /\s\(([^()]+)\)\.?$/,
  /\s\(v[\d.]+, ([^()]+)\)$/,
  /\s\[([^[\]]+)\]$/,
  /\s(?:--?|[–—→])\s+([^–—]+)$/,
  /(?<!\b(?:as|with|to|an?|the|or|and|shows?))\s[✅✔❌🚫⛔]\uFE0F?\s*(\p{Lu}[^✅✔❌🚫⛔]*)$/u,
  /\s(DONE|COMPLETED?|SKIPPED|CANCELL?ED|DEFERRED)$/,
  /^(WONTFIX) /,
];
const TICK = /^[✅✔✓☑]|[✅✔✓☑]\uFE0F?(\s*(\(.*\)|(done|completed?|pass(ed)?|fixed|implemented)\b.*))?$/iu;
/** All of the words are struck through, except perhaps a number before them and a remark after them. */
const STRUCK =
  /^(?:[a-z]*[ -]?[\d.]+[:.)]? )?(?:~~.+~~|<(?:s|del|strike)>.+<\/\w+>)(?:\s*[-–—(:→✅].*|\.|\s+[A-Z].*)?$/i;

/** `title` is Markdown. */
export function markOf(title: string): Mark | undefined {
  const words = title
    .replace(/`[^`]*`/g, 'code')
    .replace(/[*_]/g, '')
    .trim();
  if (TICK.test(words)) return 'done';
  const bare = words.replace(/^[^\p{L}\p{N}[(~<]+|(?<![^\p{L}\p{N}\]).~>])[^\p{L}\p{N}\]).~>]+$/gu, '');
  for (const place of PLACES) {
    const mark = markNamed(place.exec(bare)?.[1] ?? '');
    if (mark) return mark;
  }
  return STRUCK.test(words) ? 'dropped' : undefined;
}

/** A title as it was before someone marked it. `title` is plain text. */
export function withoutMark(title: string): string {
  const tagged = PLACES.find((place) => markNamed(place.exec(title)?.[1] ?? ''));
  return (tagged ? title.replace(tagged, '') : title).replace(TICK, '').trim() || title;
}

/** The mark that a tag or a status names. */
export function markNamed(words: string): Mark | undefined {
  if (PARTLY.test(words)) return undefined;
  const tag = words.replace(/^[^\p{L}]+/u, '').trim();
  return tag ? TAGS.find(([, pattern]) => pattern.test(tag))?.[0] : undefined;
}

/** Reading a mark is a guess, so each is counted and named. */
export function standingOf(mark: Mark | undefined, place: Place, title: string, tally: Tally): Standing {
  if (!mark) return { state: 'open' };
  const { state, reason, counted }: Meaning = MARKS[mark];
  tally.add(counted, place, title);
  return { state, reason };
}

/** For an item that the plan calls both finished and unfinished. It waits for a person, and nothing waits for it. */
export function inDoubt(
  place: Place,
  title: string,
  tally: Tally,
  but: string = `its box on line ${place.line} is not ticked`,
): Standing {
  countContradiction(place, title, tally);
  return { state: 'blocked', reason: `the plan calls it finished, but ${but}`, isInDoubt: true };
}

export function countContradiction(place: Place, title: string, tally: Tally): void {
  tally.add('contradiction', place, `line ${place.line}: ${title}`);
}
