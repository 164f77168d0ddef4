// How a run reads what a worker says at its end.

/** Such as 'Question:', '**Open questions:**', '- Question 2:' and the heading '## Question'. */
const QUESTION_LABEL =
  /^[\s#*_>•-]*(?:\d+[.)]\s*)?[*_]*(?:(?:one|open|my|blocking|clarifying)\s+)?questions?(?:\s+(?:#?\d+|for \w+(?: \w+)?))?[*_]*\s*(?::[*_]*[ \t]*|$)/i;
const ONE_PLAIN_LABEL = /^[*_]*Question[*_]*:[*_]*\s*/i;
const NO_QUESTION = /^[\s*_-]*(none|no|n\/a|nothing)\b[^?\n]{0,20}(\n|$)|^\s*$/i;
const ANSWER_LABEL = /^[\s#*_>-]*(answer|a)[*_]*:/im;
const OPTION = /^\s*([-*•]|\(?\w[.)]|[*_]*option\b)/i;
/** Finished work often ends with an offer to do more, or a courtesy, which nobody need answer. */
const OFFER =
  /\b(would you (\w+ )?(like|want)|(do you )?want (me|any|more)|do you (also )?(want|need)|need (me|any)|(shall|should|can|may) (I|we) (also|now|go ahead and )?\s?(add|commit|push|open|create|write|update|run|document|submit|clean)|(shall|should) (I|we) also|would (it|that|this) (help|be (helpful|useful))|ready (for|to))\b/i;
const COURTESY =
  /\b(anything else|what else|any (other|further|more|questions|feedback)|what\b.*\bnext|(look|sound)s? (good|right|ok(ay)?)|how does (that|this|it) look|makes? sense|(that|this) (help|work for you|what you))\b/i;
/** These ask for a decision, however politely. */
const OPEN_QUESTION = /^\W*(which|what|where|how|who|when)\b/i;
const ALTERNATIVES = /\b(or|instead|proceed|continue|go ahead)\b/i;
const SAYS_DONE =
  /(^|[.!:]\s|\bI(['’]ve| have)? )[\s*_#-]*(done|added|implemented|fixed|finished|completed|created|updated|removed|renamed|refactored)\b|\b(tests?|checks?) (now |all |still )?pass|\bis (now )?(done|complete|implemented|fixed)\b/im;
const SAYS_UNFINISHED =
  /\b(before I|I need (you|to know|a decision)|(can(no|['’])t|could(n['’]| no)t|unable to) (proceed|continue|finish|go on)|I( am|['’]m) (blocked|stuck)|half (is|of the (task|work))|did half|not (yet )?(done|finished|implemented|started)|my plan)\b/i;

/** A question that only a person can answer, with all that follows it, such as its options. */
export function questionIn(reply: string): string | undefined {
  const lines = reply.trim().split(/\r?\n/);
  const isProse = outsideCode(lines);
  for (const [index, line] of lines.entries()) {
    if (!isProse[index] || !QUESTION_LABEL.test(line)) continue;
    const rest = lines.slice(index + 1);
    const question = [line.replace(QUESTION_LABEL, ''), ...rest].join('\n').trim();
    // A question with its answer is a part of the summary.
    if (NO_QUESTION.test(question) || ANSWER_LABEL.test(rest.find((each) => each.trim()) ?? '')) continue;
    return ONE_PLAIN_LABEL.test(line) ? question : [line, ...rest].join('\n').trim();
  }
  // Without a label, nothing shows where the question begins, so it is the whole reply.
  const asksAt = (index: number): boolean => isProse[index] === true && endsAsking(lines.slice(0, index + 1));
  const last = lines.findLastIndex((line) => line.trim() !== '' && !OPTION.test(line));
  return asksAt(last) || asksAt(lines.length - 1) ? reply.trim() : undefined;
}

/** Whether the last sentence is a question that the work waits for. One that closes a quotation is not the worker's own. */
function endsAsking(lines: string[]): boolean {
  const text = lines.join('\n').trimEnd();
  if (!/\?[*_)]*$/.test(text)) return false;
  const sentence = text.split(/\n|(?<=[.!?][*_]{0,2})\s+/).at(-1) as string;
  const report = text.slice(0, -sentence.length);
  if (SAYS_UNFINISHED.test(text)) return true;
  if (COURTESY.test(sentence)) return false;
  if (OPEN_QUESTION.test(sentence) || !OFFER.test(sentence)) return true;
  return ALTERNATIVES.test(sentence) && !SAYS_DONE.test(report);
}

/** All that follows the label 'Commit message:'. */
export function commitMessageIn(reply: string): string | undefined {
  const message = /^[*_]*Commit message[*_]*:[*_]*\s*(\S.*)/ims.exec(reply)?.[1];
  return message?.replace(/^```[^\n]*\n|\n```.*$/gs, '').trim();
}

function outsideCode(lines: string[]): boolean[] {
  let isCode = false;
  return lines.map((line) => {
    if (/^\s*(```|~~~)/.test(line)) isCode = !isCode;
    return !isCode;
  });
}
