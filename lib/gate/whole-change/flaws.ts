// What can keep work from being its task's whole change and nothing else, and what follows from each. It is pure.
import type { ErrorCode } from '../../error-codes.js';
import { listOf } from '../../views/text.js';

interface Rule {
  /** `ask`: only a person can put it right. `mend`: a run can. `return`: the worker must. */
  remedy: 'ask' | 'mend' | 'return';
  code: ErrorCode;
  problem(names: string, target: string): string;
  hint: string;
  /** The worker may have done nothing wrong, so it costs no attempt. */
  isBlameless?: true;
}

const LEAVE_IT = 'end your turn without submitting, and the run will see to it';

/** In the order in which they are mended and told. */
const RULES = {
  movedTarget: {
    remedy: 'ask',
    code: 'moved-target',
    problem: (commits, target) => `the agent moved ${target} itself, to its own unchecked commits: ${commits}`,
    hint: 'end your turn, and a person will be asked',
  },
  undone: {
    remedy: 'mend',
    code: 'foreign-changes',
    problem: (paths, target) => `it would undo what has happened on ${target} meanwhile, in ${paths}`,
    hint: LEAVE_IT,
  },
  broughtBack: {
    remedy: 'mend',
    code: 'foreign-changes',
    problem: (commits, target) => `it would bring back commits that were taken off ${target}: ${commits}`,
    hint: LEAVE_IT,
  },
  absorbed: {
    remedy: 'mend',
    code: 'foreign-changes',
    problem: (commit, target) => `its commits repeat those of ${target} up to ${commit}`,
    hint: LEAVE_IT,
  },
  litter: {
    remedy: 'mend',
    code: 'foreign-changes',
    problem: (paths) => `installed packages or generated files are committed: ${paths}`,
    hint: "take them out of the commits; to keep one, add a line '!PATH' to .gitignore",
  },
  untidyHistory: {
    remedy: 'mend',
    code: 'foreign-changes',
    problem: (paths) => `its commits land one by one, and an earlier one has conflict markers or litter in ${paths}`,
    hint: 'squash the commits',
  },
  operation: {
    remedy: 'return',
    code: 'incomplete-work',
    problem: (name) => `'git ${name}' has stopped halfway`,
    hint: "finish it with '--continue', or give it up with '--abort'",
  },
  unmerged: {
    remedy: 'return',
    code: 'unresolved-conflict',
    problem: (paths) => `conflicts are unresolved in ${paths}`,
    hint: "make each keep what both sides meant, and run 'git add' on it",
  },
  markers: {
    remedy: 'return',
    code: 'unresolved-conflict',
    problem: (paths) => `git's conflict markers are still in ${paths}`,
    hint: "edit each so that it keeps what both sides meant; if one must have such lines, give it 'conflict-marker-size=32' in .gitattributes",
  },
  strayRepositories: {
    remedy: 'return',
    code: 'uncommitted-changes',
    problem: (paths) => `there is a repository of its own at ${paths}, and its files would not land`,
    hint: "delete its .git and run 'git rm --cached' on it to keep the files, or delete it all, or add it with 'git submodule add'",
  },
  submodules: {
    remedy: 'return',
    code: 'incomplete-work',
    problem: (paths) => `the submodule ${paths} has changes that no other clone can fetch`,
    hint: "undo them there, or ask a person to publish them in the submodule's own repository",
  },
  exposed: {
    remedy: 'return',
    code: 'likely-secret',
    problem: (paths) => `git must go on ignoring this machine's own ${paths}`,
    hint: 'put the rule back into .gitignore',
  },
  leftBehind: {
    remedy: 'return',
    code: 'incomplete-work',
    problem: (places) => `commits that HEAD lacks were left behind on ${places}`,
    hint: "merge each, or delete the branch with 'git branch -D' if its commits are not wanted",
  },
  stashed: {
    remedy: 'return',
    code: 'incomplete-work',
    problem: (stashes) => `work is still in the stash, as ${stashes}`,
    hint: "bring it back with 'git stash apply ID', or drop that entry if it is not wanted; the other entries are not yours",
  },
  takenStashes: {
    remedy: 'return',
    code: 'foreign-changes',
    problem: (stashes) => `it holds a stash that someone else made, since all worktrees share the stash: ${stashes}`,
    hint: "take out what 'git stash show -p -u ID' shows, and give it back with 'git stash store ID'",
  },
  lostStashes: {
    remedy: 'return',
    code: 'incomplete-work',
    problem: (stashes) => `its stash ${stashes} is gone and is not in the files; another worktree may have popped it`,
    hint: "run 'git stash apply ID' if it is wanted",
    isBlameless: true,
  },
  links: {
    remedy: 'return',
    code: 'foreign-changes',
    problem: (paths) => `a symbolic link leads out of the project's files: ${paths}`,
    hint: 'remove it, or make it a relative link to a file of the project',
  },
  ignoredSource: {
    remedy: 'return',
    code: 'incomplete-work',
    problem: (paths) => `git ignores these new files, so they would not land: ${paths}`,
    hint: "run 'git add --force' on those that belong to the change, or have .gitignore except them, and delete the others",
  },
  restored: {
    remedy: 'return',
    code: 'foreign-changes',
    problem: (paths, target) => `it undid changes that ${target} got meanwhile, so they have been put back in ${paths}`,
    hint: 'look these over, and undo a change again only if the task calls for that',
    isBlameless: true,
  },
  newConflicts: {
    remedy: 'return',
    code: 'unresolved-conflict',
    problem: (paths, target) => `it has been moved onto the present ${target}, and conflicts with that in ${paths}`,
    hint: 'edit each so that it keeps what both sides meant, with no conflict markers',
    isBlameless: true,
  },
} satisfies Record<string, Rule>;

export type Flaw = keyof typeof RULES;
export type MendableFlaw = { [Name in Flaw]: (typeof RULES)[Name]['remedy'] extends 'mend' ? Name : never }[Flaw];

/** For each flaw, the paths, commits or branches that have it. */
export type Facts = Partial<Record<Flaw, string[]>>;

export interface Objection {
  code: ErrorCode;
  problem: string;
  hint: string;
  /** Whatever the first flaw names. */
  names: string[];
  isCharged: boolean;
}

export type Decision =
  | { step: 'accept' }
  | { step: 'ask' | 'return'; objection: Objection }
  | { step: 'mend'; flaw: MendableFlaw; objection: Objection };

/** A mend changes the facts, so there is one at a time. A worker is told of all that it must put right at once. */
export function decide(facts: Facts, target: string): Decision {
  const found = (Object.keys(RULES) as Flaw[]).filter((flaw) => facts[flaw]?.length);
  const [first] = found;
  if (!first) return { step: 'accept' };
  const { remedy, code } = RULES[first];
  const told = remedy === 'return' ? found : [first];
  const rules: Rule[] = told.map((flaw) => RULES[flaw]);
  const objection: Objection = {
    code,
    problem: told.map((flaw) => RULES[flaw].problem(listOf(facts[flaw] ?? [], 20), target)).join('; and '),
    hint: rules.map(({ hint }) => hint).join(';\nand '),
    names: facts[first] ?? [],
    isCharged: rules.some(({ isBlameless }) => !isBlameless),
  };
  return remedy === 'mend' ? { step: remedy, flaw: first as MendableFlaw, objection } : { step: remedy, objection };
}
