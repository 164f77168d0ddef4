// The test command that a project already has. `init` offers it as a first policy.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ignoring, readFileIfPresent } from '../files.js';
import { type Git, splitNul } from '../git/git.js';
import type { Repository } from '../git/repository.js';
import { POLICY_FILE } from './policy-file.js';

export interface Toolchain {
  /** The file that shows it, and what that must hold. */
  file: string;
  holds?: RegExp;
  /** Another file that must be there. */
  lock?: string;
  require: string;
  setup?: string;
}

const NPM_TEST = /"test"\s*:\s*"(?!echo \\"Error: no test specified)/;
const node = (lock: string | undefined, require: string, setup: string): Toolchain => ({
  file: 'package.json',
  holds: NPM_TEST,
  lock,
  require,
  setup,
});

/** The first that fits is taken. */
const TOOLCHAINS: Toolchain[] = [
  node('pnpm-lock.yaml', 'pnpm test', 'pnpm install --frozen-lockfile'),
  node('yarn.lock', 'yarn test', 'yarn install --frozen-lockfile'),
  node('bun.lock', 'bun run test', 'bun install --frozen-lockfile'),
  node('package-lock.json', 'npm test', 'npm ci'),
  node(undefined, 'npm test', 'npm install --no-package-lock'),
  { file: 'Cargo.toml', require: 'cargo test' },
  { file: 'go.mod', require: 'go test ./...' },
  { file: 'pyproject.toml', holds: /pytest/, lock: 'uv.lock', require: 'uv run pytest' },
  { file: 'pyproject.toml', holds: /pytest/, require: 'pytest' },
  { file: 'pytest.ini', require: 'pytest' },
  { file: 'tox.ini', require: 'tox' },
  { file: 'pom.xml', require: 'mvn test' },
  { file: 'gradlew', require: './gradlew test' },
  { file: 'mix.exs', require: 'mix test', setup: 'mix deps.get' },
  { file: '.rspec', require: 'bundle exec rspec', setup: 'bundle install' },
  { file: 'Makefile', holds: /^test\s*:/m, require: 'make test' },
  { file: 'Makefile', holds: /^check\s*:/m, require: 'make check' },
];

/** Null where the worktree has a policy already, or no test command that we know. */
export function suggestPolicy({ root }: Repository): string | null {
  if (root === null || existsSync(join(root, POLICY_FILE))) return null;
  const has = (file: string): boolean => existsSync(join(root, file));
  const found = TOOLCHAINS.filter((toolchain) => hasFilesOf(toolchain, has)).find(({ file, holds }) => {
    const text = ignoring([], () => readFileIfPresent(join(root, file)))?.toString();
    return text !== undefined && (holds?.test(text) ?? true);
  });
  return found ? policyText(found) : null;
}

export function policyText({ require, setup }: { require: string; setup?: string | null }): string {
  return `[handoff]\n\trequire = ${require}\n${setup ? `\tsetup = ${setup}\n` : ''}`;
}

/** What `suggestPolicy` would find in a checkout of the commit. */
export async function toolchainAt(git: Git, commit: string): Promise<Toolchain | undefined> {
  const names = splitNul(await git.bytes(['ls-tree', '--full-tree', '--name-only', '-z', commit])).map(String);
  const read = (file: string): Promise<Buffer> => git.bytes(['cat-file', '-p', `${commit}:${file}`], { network: true });
  for (const toolchain of TOOLCHAINS.filter((each) => hasFilesOf(each, (file) => names.includes(file)))) {
    if (!toolchain.holds || toolchain.holds.test((await read(toolchain.file)).toString())) return toolchain;
  }
  return undefined;
}

function hasFilesOf({ file, lock }: Toolchain, has: (file: string) => boolean): boolean {
  return has(file) && (!lock || has(lock));
}
