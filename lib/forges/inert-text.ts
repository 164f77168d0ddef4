// Makes a user's or an agent's words do nothing at a host but be read.
//
// Hosts differ in what they take for code, and GitHub reads a description again as a commit message, where nothing is code.
// So no rule here depends on parsing Markdown. An invisible character breaks each active form, wherever it stands.

/** WORD JOINER: it has no width, and no host takes it for a space or a letter. */
const BREAK = '\u2060';

const SKIPPING_CI = /(?<=\[)(?=(?:skip|no)[ _-](?:ci|actions)\]|(?:ci|actions)[ _-]skip\])/gi;

/** After an `@`. A package that is the scope of a subject, as in `fix(@acme/ui): …`, must still pass the project's own lint. */
const MENTIONED = /(?=[\w"])(?!(?<=^[a-z]{1,16}\(@)[\w.-]{1,100}\/[\w.-]{1,100}\)!?: )/.source;

/** Each matches the place at which a form is broken. */
const ACTIVE_FORMS = [
  // A mention.
  new RegExp(`(?<=@)${MENTIONED}`, 'g'),
  // An issue, and GitLab's merge requests and epics. Without its number, a closing keyword closes nothing.
  /(?<=[#!&])(?=\d)|(?<=\b(?:GH|GL)-)(?=\d)|(?<=\[(?:issue|work_item|epic):)/gi,
  // An entity, which could spell any of the others.
  /(?<=&)(?=#|\w+;)/g,
  // The address of an issue or a pull request.
  /(?<=\/(?:issues?|pulls?|merge_requests|work_items|epics|discussions|incident)\\?\/)(?=\\?[\d%])/gi,
  // An issue of a tracker that the host is linked to, after a closing keyword.
  /(?<=\b(?:clos|fix|resolv|implement|reopen))(?=\w{0,3}:? +(?:issues? +)?[A-Z][A-Z\d_]+-\d)/gi,
  // HTML, a hidden comment, and an image.
  /(?<=<)(?=[a-z/!?])|(?<=!)(?=\[)/gi,
  // GitLab's quick actions.
  /(?<=^[ \t]{0,16})(?=\/[a-z])/gim,
];

/** As `ACTIVE_FORMS`, for a commit message. Tools read those too, so a plain reference, an address and a subject's type stay. */
const ACTIVE_IN_COMMITS = [
  // A mention.
  new RegExp(`${/(?<=(?<!\w|<[^\s<>]{1,64})@)/.source}${MENTIONED}`, 'g'),
  // What follows a closing keyword, if it could name an issue.
  /(?<=\b(?:clos|fix|resolv|implement|reopen)\w{0,3}:?\s{1,16}(?:issues? {1,16})?)(?=[\w./-]{0,200}#\d|G[HL]-\d|https?:|\[(?:issue|work_item):)/gi,
  // The key of an issue in another tracker is in capitals, unlike a word such as `utf-8`.
  /(?<=\b(?:[Cc]los|[Ff]ix|[Rr]esolv|[Ii]mplement|CLOS|FIX|RESOLV)\w{0,3}:? {1,16})(?=[A-Z][A-Z\d_]+-\d)/g,
  // A request that no CI be run.
  SKIPPING_CI,
  /(?<=^skip)(?=-checks:)/gim,
];

/** Markdown keeps its lists, emphasis and code. It mentions nobody, names and closes no issue, and has no HTML or image. */
export function inertText(text: string): string {
  return withFenceClosed(broken(text));
}

/** One line, which also does not make a draft of the pull request, or keep CI from running on its merge. */
export function inertTitle(text: string): string {
  return broken(text.replace(/\s+/g, ' ').trim())
    .replace(/^([[(]?[dw])(?=raft\b|ip\b)/i, `$1${BREAK}`)
    .replace(SKIPPING_CI, BREAK);
}

/** It mentions nobody, closes no issue, and does not keep CI from running. */
export function inertMessage(message: string): string {
  return ACTIVE_IN_COMMITS.reduce((rest, form) => rest.replace(form, BREAK), message);
}

function broken(text: string): string {
  // Hosts drop some control characters, which would join what stood apart.
  const plain = text.replace(/\r\n?/g, '\n').replace(/[^\P{Cc}\n\t]/gu, '');
  // A backslash before punctuation vanishes when the text is rendered, so `GH\-1` would become a reference.
  const unescaped = plain.replace(/\b(GH|GL)\\-/gi, '$1-');
  return ACTIVE_FORMS.reduce((rest, form) => rest.replace(form, BREAK), unescaped);
}

/** A block of code that is left open would swallow whatever follows the text, such as `Closes #1`. */
function withFenceClosed(text: string): string {
  let open: string | undefined;
  for (const [, fence = '', rest = ''] of text.matchAll(/^ {0,3}(`{3,}|~{3,})(.*)$/gm)) {
    if (open === undefined) open = fence.startsWith('`') && rest.includes('`') ? undefined : fence;
    else if (fence.startsWith(open) && rest.trim() === '') open = undefined;
  }
  return open === undefined ? text : `${text}\n${open}`;
}
