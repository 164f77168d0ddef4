// What a change does to the tests and scripts that judge it. Nothing of the project's is executed here.
import type { CommandLine } from '../../generated/types.js';
import { editCommit } from '../../git/edit-commit.js';
import type { Git } from '../../git/git.js';
import { diffTrees } from '../../git/history.js';
import { changedPaths } from '../../git/merge.js';
import { pathLabel } from '../../git/paths.js';
import type { CodeCommit } from '../../git/revisions.js';
import { roleOf } from './roles.js';

export interface Finding {
  rule: 'tests-removed' | 'script-changed';
  /** A clause for the reviewer, such as "it changes ...". */
  reason: string;
  paths: string[];
}

export interface Trial {
  /** The new code with the target's tests. No ref names this commit. */
  candidate: CodeCommit;
  /** The files in which it differs from the change. */
  paths: string[];
}

export interface Inspection {
  findings: Finding[];
  /** Absent when running the target's tests could show nothing that the change's own check does not. */
  trial?: Trial;
}

export interface ChangeToInspect {
  /** The target. */
  before: CodeCommit;
  /** The target with the change. */
  after: CodeCommit;
  /** The required commands. */
  commands: CommandLine[];
  /** Pathspecs of more files that count as tests. */
  tests: string[];
}

export async function inspectChange(git: Git, { before, after, tests }: ChangeToInspect): Promise<Inspection> {
  const listed = new Set(tests.length > 0 ? await changedPaths(git, before.tree, after.tree, tests) : []);
  const [all = []] = await diffTrees(git, [[before.tree, after.tree]]);
  const changed = all
    .map((each) => ({ ...each, rawPath: each.path, path: pathLabel(each.path) }))
    .map((each) => ({ ...each, role: roleOf(each.path, listed.has(each.path)) }))
    .filter(({ role }) => role !== 'product');
  if (!changed.some((each) => each.before || each.role === 'configuration')) return { findings: [] };
  const edits = changed.map((each) => ({ path: each.rawPath, to: each.before ?? null }));
  const candidate = await editCommit(git, after.commit, edits, "The change with the target's tests");
  return { findings: [], trial: { candidate, paths: changed.map(({ path }) => path) } };
}
