// How a run reads what a worker says at its end.

/** Such as 'Question:', '**Open questions:**', '- Question 2:' and the heading '## Question'. */
const QUESTION_LABEL =
  /^[\s#*_>•-]*(?:\d+[.)]\s*)?[*_]*(?:(?:one|open|my|blocking|clarifying)\s+)?questions?(?:\s+(?:#?\d+|for \w+(?: \w+)?))?[*_]*\s*(?::[*_]*[ \t]*|$)/i;
const ONE_PLAIN_LABEL = /^[*_]*Question[*_]*:[*_]*\s*/i;
const NO_QUESTION = /^[\s*_-]*(none|no|n\/a|nothing)\b[^?\n]{0,20}(\n|$)|^\s*$/i;
const ANSWER_LABEL = /^[\s#*_>-]*(answer|a)[*_]*:/im;
const OPTION = /^\s*([-*•]|\(?\w[.)]|[*_]*option\b)/i;
/** Finished work often ends with an offer to do more, which nobody need answer. */
const OFFER =
  /\b(would you (also )?like (me|to|any)|want me to|(shall|should) I also|anything else|any (other|further))\b/i;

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
  const asks = (line: string): boolean => /\?[*_"')]*$/.test(line.trim()) && !OFFER.test(line);
  const last = lines.findLastIndex((line) => line.trim() !== '' && !OPTION.test(line));
  const endsAsking = (isProse[last] && asks(lines[last] ?? '')) || (isProse.at(-1) && asks(lines.at(-1) ?? ''));
  return endsAsking ? reply.trim() : undefined;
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
