// How a run reads what a worker says at its end.

/** Such as 'Question:', '**Open questions:**', '- Question 2:' and the heading '## Question'. */
const QUESTION_LABEL =
  /^[\s#*_>•-]*(?:\d+[.)]\s*)?[*_]*(?:(?:one|open|my|blocking|clarifying)\s+)?questions?(?:\s+(?:#?\d+|for \w+(?: \w+)?))?[*_]*\s*(?::[*_]*[ \t]*|$)/i;
const ONE_PLAIN_LABEL = /^[*_]*Question[*_]*:[*_]*\s*/i;
/** Such as 'None left.' and 'No open questions'. 'No' and 'nothing' also begin real ones, as in 'No key is set.' */
const NO_QUESTION = [
  /^[\s*_-]*(none(?! o[fr] )|n\/a)\b[^?\n]{0,30}(\n|$)|^\s*$/i,
  /^[\s*_-]*no(thing)?( (open|further|other|more|else|questions?|block\w+|outstanding|remaining|to ask|from me|(for|right) now|so far|at th\w+ \w+))*[*_.! \t]*(\n|$)/i,
];
const ANSWER_LABEL = /^[\s#*_>-]*(answer|a)[*_]*:/im;
const SECOND_OPTION = /^[\s#*_>-]*b[*_]*:/im;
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
const FENCE = /^\s*(`{3,}|~{3,})/;
const MESSAGE_LABEL = /^[#*_ ]*Commit message[*_]*(?::[*_]*|[ \t]*$)/gim;
const NO_CHANGE_LABEL = /^[\s#*_]*No change[*_]*:[*_]*\s*/i;
/** A sentence to the reader of a chat, which has no place in a project's history. */
const CLOSING =
  /^\W*((please |just )?(let me know|feel free|tell me (if|whether))|if you(['’]d| would)? (like|want|prefer|need|wish)\b.*\b(I|me)\b|(I['’]m |I am |I['’]d be )?(happy|glad) to|(I )?hope (this|that)|I (can|could) also|(want|would you like) me to)/i;
/** A user's own program may print a whole log before it asks. */
const LEAD_IN_LENGTH = 20_000;

/** A question that only a person can answer, with the words around it, such as its options. */
export function questionIn(reply: string, { needsLabel = false } = {}): string | undefined {
  const lines = reply.trim().split(/\r?\n/);
  const isProse = outsideCode(lines);
  for (const [index, line] of lines.entries()) {
    if (!isProse[index] || !QUESTION_LABEL.test(line)) continue;
    const rest = lines.slice(index + 1);
    const question = [line.replace(QUESTION_LABEL, ''), ...rest].join('\n').trim();
    // A question with its answer is a part of the summary.
    const isAnswered = ANSWER_LABEL.test(rest.find((each) => each.trim()) ?? '') && !SECOND_OPTION.test(question);
    if (isAnswered || NO_QUESTION.some((pattern) => pattern.test(question))) continue;
    const asked = ONE_PLAIN_LABEL.test(line) ? question : [line, ...rest].join('\n').trim();
    return withLeadIn(asked, lines.slice(0, index).join('\n').trim());
  }
  if (needsLabel) return undefined;
  // Without a label, nothing shows where the question begins, so it is the whole reply.
  const asksAt = (index: number): boolean => isProse[index] === true && endsAsking(lines.slice(0, index + 1));
  const last = lines.findLastIndex((line) => line.trim() !== '' && !OPTION.test(line));
  return asksAt(last) || asksAt(lines.length - 1) ? reply.trim() : undefined;
}

/** The question comes first, since a list shows only the start of it. */
function withLeadIn(question: string, leadIn: string): string {
  if (!leadIn) return question;
  if (leadIn.length <= LEAD_IN_LENGTH) return `${question}\n\n${leadIn}`;
  // It is cut between lines, as half of a secret could no longer be found.
  const end = leadIn.slice(leadIn.lastIndexOf('\n', leadIn.length - LEAD_IN_LENGTH) + 1);
  return end.includes('PRIVATE KEY') ? question : `${question}\n\n(The words before these are in the log.)\n${end}`;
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

/** Whether the worker answers a review in words, and means to change nothing. */
export function isAnswerOnly(reply: string | null): boolean {
  return NO_CHANGE_LABEL.test(reply ?? '');
}

export function withoutAnswerLabel(reply: string): string {
  return reply.replace(NO_CHANGE_LABEL, '');
}

/** All that follows the label 'Commit message:', or the block of code that does. */
export function commitMessageIn(reply: string): string | undefined {
  const label = messageLabelIn(reply);
  const rest = label ? reply.slice(label.index + label[0].length).trim() : '';
  const [, , fenced] = /^(`{3,})[^\n]*\n(.*)\n\1/s.exec(rest) ?? [];
  return (fenced?.trim() ?? withoutClosingOffer(rest).replace(/^`([^`\n]+)`$/m, '$1')) || undefined;
}

export function withoutCommitMessage(reply: string): string {
  return reply.slice(0, messageLabelIn(reply)?.index).trim();
}

export function withCommitMessage(reply: string, message: string | undefined): string {
  return message ? `${reply}\n\nCommit message:\n${message}` : reply;
}

/** An earlier label may begin a reply to a review. A later one in the midst of a paragraph is a wrapped line of the message. */
function messageLabelIn(reply: string): RegExpExecArray | undefined {
  const labels = [...reply.matchAll(MESSAGE_LABEL)];
  const standsApart = ({ index, 0: label }: RegExpExecArray): boolean =>
    /\n\r?\n$/.test(reply.slice(Math.max(0, index - 3), index)) ||
    /^[ \t]*\r?\n/.test(reply.slice(index + label.length));
  return labels.findLast(standsApart) ?? labels[0];
}

/** Drops the offers and courtesies at the end of a reply, with the options that an offer lists. */
export function withoutClosingOffer(reply: string): string {
  const isOffer = (sentence: string): boolean =>
    CLOSING.test(sentence) || (/\?[*_)]*\s*$/.test(sentence) && (OFFER.test(sentence) || COURTESY.test(sentence)));
  const lines = reply.trim().split('\n');
  const beforeOptions = lines.findLastIndex((line) => line.trim() !== '' && !OPTION.test(line));
  const lead = lines[beforeOptions] ?? '';
  if (lead.trimEnd().endsWith(':') && CLOSING.test(lead)) lines.length = beforeOptions;
  const sentences = lines
    .join('\n')
    .trimEnd()
    .split(/(?<=[.!?] |\n\n|[.!?]\n(?!\n))/);
  while (sentences.length > 0 && isOffer(sentences.at(-1) as string)) sentences.pop();
  return sentences
    .join('')
    .replace(/\n-{3,}\s*$/, '')
    .trim();
}

/** As in Markdown, a block ends only at a fence of its own kind and length. One that never ends hides nothing. */
export function outsideCode(lines: string[]): boolean[] {
  const isProse = lines.map(() => true);
  let open: { fence: string; index: number } | undefined;
  for (const [index, line] of lines.entries()) {
    const [, fence] = FENCE.exec(line) ?? [];
    if (fence && !open) open = { fence, index };
    else if (open && fence?.startsWith(open.fence)) {
      isProse.fill(false, open.index, index);
      open = undefined;
    }
  }
  return isProse;
}
