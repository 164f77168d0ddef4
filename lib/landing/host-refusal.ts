// Reads what a host said when it refused a push: whether it refuses the branch, or something in the commits. Pure.

/** The words of GitHub, GitLab, Gitea, Bitbucket and git itself for a branch that this user may not move. */
const ABOUT_BRANCH =
  /(?<![\w/(.-])protected(?![\w/)-]|\.\w| from changing file)|\bis frozen\b|\b(code|merge|release) freeze\b|through a pull request|(via|through) (a )?(pull|merge) request|status checks?|merge queue|not (allowed|permitted|authorized) to push|permission to .* denied|denyCurrentBranch|checked out branch|Authentication failed|could not read (Username|Password)|(HTTP|returned error:) 40[13]/i;
/** Their words for a rule on files or messages, which a worker can satisfy. */
const ABOUT_CONTENT =
  /create or update workflow|cannot contain secrets|secrets? detected|large files? detected|(exceeds|larger than) .*(size|limit)|file (name|path|extension)|changing file|commit message/i;

export type Refused = 'branch' | 'content' | 'unknown';

export function whatIsRefused(answer: string): Refused {
  if (ABOUT_BRANCH.test(answer)) return 'branch';
  return ABOUT_CONTENT.test(answer) ? 'content' : 'unknown';
}

/** Whether the answer names one of these files. A bare word could be chance, so it counts only as the value of `path:` or in quotes. */
export function namesAny(answer: string, paths: string[]): boolean {
  const words = new Set(answer.split(/[\s`'"]+|:\d+|[.,;:](?=\s|$)/));
  const marked = new Set(
    Array.from(answer.matchAll(/\bpath: ([^\s:;]+)|[`'"]([^`'"\n]+)[`'"]/g), ([, value, quoted]) => value ?? quoted),
  );
  return paths.some((path) => marked.has(path) || (/[./]/.test(path) && words.has(path)));
}

export interface RefusedBatch {
  answer: string;
  /** The files that each change of the batch touches. */
  paths: string[][];
  /** The host has accepted another push to the branch from this lander. */
  hasAcceptedOther: boolean;
}

export type Response =
  | { kind: 'stop' }
  | { kind: 'send-back'; index: number }
  /** The answer does not tell which change is meant. */
  | { kind: 'push-singly' }
  /** Nothing tells yet whether the host refuses this change or every one. */
  | { kind: 'try-others' };

export function respondToRefusal({ answer, paths, hasAcceptedOther }: RefusedBatch): Response {
  const refused = whatIsRefused(answer);
  if (refused === 'branch') return { kind: 'stop' };
  const named = paths.findIndex((each) => namesAny(answer, each));
  if (named >= 0) return { kind: 'send-back', index: named };
  if (paths.length > 1) return { kind: 'push-singly' };
  return refused === 'content' || hasAcceptedOther ? { kind: 'send-back', index: 0 } : { kind: 'try-others' };
}
