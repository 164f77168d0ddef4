// What a project's files say about its pull requests.
import type { ForgeKind } from '../../forges/forge.js';
import type { Git } from '../../git/git.js';
import { readObjects } from '../../git/objects.js';

const TEMPLATES = [
  ...['.github/', '.forgejo/', '.gitea/', '', 'docs/'].flatMap((folder) => [
    `${folder}pull_request_template.md`,
    `${folder}PULL_REQUEST_TEMPLATE.md`,
  ]),
  '.gitlab/merge_request_templates/Default.md',
  '.gitlab/merge_request_templates/default.md',
];
const TEMPLATE_LENGTH = 20_000;
/** Gitea's templates may begin with settings, which are no part of the text. */
const FRONT_MATTER = /^---\r?\n[\s\S]*?\n---\r?\n/;

/** A project that has moved or is mirrored has the files of another host too, which start nothing here. */
const OWN_CI: Record<ForgeKind, string[]> = {
  github: ['.github/workflows'],
  gitlab: ['.gitlab-ci.yml'],
  gitea: ['.gitea/workflows', '.github/workflows'],
  forgejo: ['.forgejo/workflows', '.gitea/workflows', '.github/workflows'],
};
const OUTSIDE_CI = ['.circleci', '.woodpecker', '.woodpecker.yml', '.drone.yml', 'Jenkinsfile'];

/** The project's template for a description, or nothing. */
export async function templateAt(git: Git, commit: string): Promise<string> {
  const found = await readObjects(git, pathsAt(commit, TEMPLATES));
  const text = found.find((object) => object?.type === 'blob')?.bytes.toString() ?? '';
  return text.replace(FRONT_MATTER, '').slice(0, TEMPLATE_LENGTH).toWellFormed();
}

export async function hasCiAt(git: Git, commit: string, kind: ForgeKind): Promise<boolean> {
  return (await readObjects(git, pathsAt(commit, [...OWN_CI[kind], ...OUTSIDE_CI]))).some(Boolean);
}

function pathsAt(commit: string, paths: string[]): string[] {
  return paths.map((path) => `${commit}:${path}`);
}
