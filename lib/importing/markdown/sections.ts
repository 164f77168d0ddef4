// What the headings and labels above a line say of it: that it is a check, out of scope, background, and so on.
import { type Mark, markNamed, markOf } from '../plans/marks.js';
import type { Plan, PlanItem } from '../plans/plan.js';
import { plain } from './inline.js';
import { type Heading, headingsOf, type Line, type ListItem, labelOf } from './lines.js';

/** A `tests` section holds checks, unless the plan's tasks are boxes: "Add a test" is then a task like any other. */
type Topic = 'checks' | 'tests' | 'background' | 'work';

export interface Section {
  topic?: Topic;
  mark?: Mark;
  /** It lists what work starts from, such as prerequisites, so its ticks say nothing of that work. */
  isPremise?: boolean;
}

export interface Document {
  path: string;
  lines: Line[];
  /** The heading that names the whole plan. */
  title?: Heading;
  /** The section that each line is in. A heading or a list item is in the one around it. */
  sections: Section[];
}

/** What one form makes of a document. */
export interface Reading {
  items: PlanItem[];
  identity: Plan['identity'];
  /** The lines that became part of an item, or were counted. */
  used: Line[];
  title?: string;
  overview?: string;
}

const whole = (pattern: string): RegExp => new RegExp(`^(?:${pattern})$`, 'i');
const LIST = '( (criteria|checklist|checks|steps|plan|strategy|tests?|commands))?';
const WORK = '( (work|tasks?|items?|steps?|features?|phases?|ideas|improvements|enhancements|considerations|goals))?';
const KIND_OF = '((key|technical|design|implementation|important|known|other|additional|accepted|research) )*';

/** Each pattern must fit the whole of a heading, so that "Email verification" is work like any other. */
const HEADINGS: [RegExp, Section][] = [
  [
    whole(
      `((final|manual|automated|overall|end.to.end|testing( and| &| /)?) )?(verification|acceptance)( (and|&|/) (testing|validation))?${LIST}|(how )?to (verify|test)|verify|(success|acceptance|exit|completion|done|validation) criteria( for .*)?|definition of done|done when|before (merging|(you )?merge)|pre.merge checklist|(test(ing)?|qa|validation) checklist|test plan|manual (testing|qa|checks)`,
    ),
    { topic: 'checks' },
  ],
  // These are no work, and no agent could try them in a checkout, so they stay in the context.
  [
    whole('success metrics|review checklist|post.(deploy(ment)?|merge|release) (verification|checks)'),
    { topic: 'checks', mark: 'optional' },
  ],
  [whole(`(tests?|testing|validation|qa|testing (and|&) validation)${LIST}`), { topic: 'tests' }],
  [
    whole(
      `(explicitly )?(out.of.scope|not in scope)\\b.*|not (in|part of) this \\w+|non.?goals?|(what )?(we['’]re |we are )?not (doing|planned|included)|won['’]?t ?(do|fix|implement)|(cancell?ed|dropped|rejected|abandoned|descoped)${WORK}`,
    ),
    { mark: 'dropped' },
  ],
  [whole('alternatives (considered|rejected)|rejected alternatives'), { topic: 'background', mark: 'dropped' }],
  [
    whole(
      `(possible )?(future|later|deferred|postponed|optional|stretch|someday|maybe|nice.to.haves?|post.(mvp|launch))${WORK}|(deferred|postponed) (to|until|for) .*|do(n['’]?t| not) (start|do|implement)( yet)?|ideas|icebox|wish ?list|parking lot|not (now|yet)`,
    ),
    { mark: 'optional' },
  ],
  // These say what may go wrong, and what to do if it does.
  [whole('roll.?back( (plan|strategy|procedure|steps))?'), { mark: 'optional' }],
  [whole('risks'), { topic: 'background', mark: 'optional' }],
  [
    whole(
      `(already |recently |what(['’]s| is) )?(done|completed?|finished|shipped|implemented|fixed)${WORK}( (this|last) \\w+| so far| in v?[\\d.]+)?`,
    ),
    { mark: 'done' },
  ],
  [
    whole(
      `(manual|human|user) (steps?|tasks?|actions?|set.?up)( required)?|for (a )?(humans?|person|you|the user)|(open )?questions`,
    ),
    { mark: 'person' },
  ],
  [whole('(what )?already (exists?|in place|there|works)'), { isPremise: true }],
  [whole('blocked|on hold'), { mark: 'held' }],
  [whole(`${KIND_OF}(prerequisites?|dependencies|decisions|assumptions)`), { topic: 'background', isPremise: true }],
  [
    whole(
      `(executive )?summary|overview|introduction|context|background|motivation|(the )?problem.*|goals?|objectives?|scope|current (state|behaviou?r)|${KIND_OF}(notes?|risks?|considerations|references|resources|links|constraints|principles|options|alternatives|findings|analysis|edge cases|limitations|legend)|root causes?|architecture|tech(nology)? stack|requirements|(steps|how) to reproduce|repro(duction)?( steps)?|appendix|(table of )?contents`,
    ),
    { topic: 'background' },
  ],
  [
    whole(
      '((proposed|recommended|required|detailed|planned|remaining|next|code|the) )?(implementation( (plan|steps|tasks|details|order))?|changes( (required|needed|to make))?|steps|tasks|task list|solution|fix(es)?|plan( of work)?|approach|work( items)?|action (items|plan)|to.?dos?( list)?|files (to|that need) .*)',
    ),
    { topic: 'work' },
  ],
];
/** A line such as "status: open, done or failed" lists a field's values, and is no status. */
const STATUS = /(?:^[\s>*_+-]*|\| \*\*)status[*_]*:[\s*_]*(?!\w+(?:, \w+)+,? or \w+\W*$)([^\s*_].*)$/i;
const OUTCOME =
  /^[\s>]*([✅✔✓]\uFE0F? ?\**(done|completed?)\b|\*\*(skipped|cancell?ed)\*\*|([-*+] )?won['’]?t (do|fix):)/iu;
const OWNER = /^[\s>*_+-]*(owner|assignee)[*_]*:/i;
const QUALIFIED = /[,;]|\b(but|except)\b/i;
const STEP_IN_PROSE = /^\W*(task|step|milestone)\s+\d/i;
const UNFINISHED = /^\W*(not (started|done|implemented)|to.?do|pending|planned|open|in.progress)\b/i;

export function documentOf(path: string, lines: Line[]): Document {
  const [first, ...others] = headingsOf(lines);
  const title = first?.depth === 1 && others.every(({ depth }) => depth > 1) ? first : undefined;
  const preamble = lines
    .slice(0, (title ? others[0] : first)?.index ?? 0)
    .filter(({ item }) => item?.box === undefined);
  const stated = statusIn(preamble.map((line) => ({ ...line, text: line.raw.slice(0, 200) })));
  const root: Section = { mark: stated === 'done' || stated === 'dropped' ? stated : undefined };
  const above: { depth: number; section: Section }[] = [];
  const inside = new Map<ListItem | undefined, Section>();
  let labelled: Section | undefined;
  let listEnd = 0;
  let isOpening = false;
  const sections = lines.map((line, index) => {
    const { heading, item, text } = line;
    if (heading) while ((above.at(-1)?.depth ?? 0) >= heading.depth) above.pop();
    isOpening = heading !== undefined || (isOpening && !item && !labelOf(line) && !STEP_IN_PROSE.test(text));
    const open = above.at(-1);
    // A status before a section's first item holds for all of the section, unless it makes an exception.
    const status = open && !heading && isOpening && !QUALIFIED.test(text) && statusIn([line]);
    if (status) open.section = { ...open.section, mark: status };
    const around = open?.section ?? root;
    if (heading && heading !== title) above.push({ depth: heading.depth, section: within(around, heading.markdown) });
    if (item) {
      const section = inside.get(item.parent) ?? labelled ?? around;
      const isGroup = item.box === undefined && item.end > index + 1;
      inside.set(item, isGroup ? within(section, item.words) : section);
      listEnd = Math.max(listEnd, item.end);
      return section;
    }
    if (heading || /^\S/.test(text)) {
      const label = labelOf(line);
      if (label) labelled = within(around, label);
      else if (heading || index >= listEnd) labelled = undefined;
    }
    return labelled ?? around;
  });
  return { path, lines, title, sections };
}

/** What a heading or a label says by itself. */
export function sectionNamed(markdown: string): Section {
  const words = plain(markdown.slice(0, 200))
    .replace(/^[^\p{L}]*((phase|part|stage)\s+[\d.]+\W*)?/iu, '')
    .replace(/\s*\(.*\)/, '')
    .replace(/[^\p{L}\p{N}]+$/u, '');
  const named = sectionFitting(words) ?? sharedByAll(words.split(/ ?\/ ?| & | and /));
  return { ...named, mark: named?.mark ?? markOf(markdown) };
}

function sectionFitting(words: string): Section | undefined {
  return HEADINGS.find(([pattern]) => pattern.test(words))?.[1];
}

/** "Deferred / Out of scope" keeps work from an agent by each of its names, while "Done / In progress" does not. */
function sharedByAll(names: string[]): Section | undefined {
  const sections = names.filter((name) => !/^backlog$/i.test(name)).map(sectionFitting);
  return sections.every((section) => section?.mark) ? sections[0] : undefined;
}

function within(around: Section, markdown: string): Section {
  const { topic, mark, isPremise } = sectionNamed(markdown);
  return {
    topic: around.topic === 'checks' ? 'checks' : (topic ?? around.topic),
    mark: mark ?? around.mark,
    isPremise,
  };
}

export function isAboutChecks({ topic }: Section): boolean {
  return topic === 'checks' || topic === 'tests';
}

/** What the first line such as "Status: done" says. */
export function statusIn(lines: Line[]): Mark | undefined {
  const status = statusWordsIn(lines);
  return status === undefined ? undefined : (markNamed(plain(status)) ?? markOf(status));
}

/** What a task's text says outright: in a first line such as "✅ Done in #42" or "Won't do: …", or in a line "Owner: human". */
export function outrightIn(lines: Line[]): Mark | undefined {
  const texts = lines.flatMap(({ text }) => text.slice(0, 200) || []);
  const stated = texts.filter((text, index) => (index === 0 && OUTCOME.test(text)) || OWNER.test(text));
  return stated.map((text) => markNamed(plain(text.replace(/^[\s>*+-]*\s/, '')))).find(Boolean);
}

export function isCalledUnfinished(lines: Line[]): boolean {
  return UNFINISHED.test(statusWordsIn(lines) ?? '');
}

function statusWordsIn(lines: Line[]): string | undefined {
  return STATUS.exec(lines.find(({ text }) => STATUS.test(text))?.text ?? '')?.[1];
}
