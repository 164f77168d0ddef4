// The refs that keep carried work. A handoff's envelope names the commit, so the ref itself needs no signature.
import { invalid, refused } from '../errors.js';
import type { Carry } from '../generated/types.js';
import type { Git } from '../git/git.js';
import { absentObjects, type ListedObject, listObjects } from '../git/listing.js';
import { requireObjects } from '../git/objects.js';
import { readRefs } from '../git/refs.js';
import type { RefPush } from '../git/transport.js';
import type { SizedFile, WorkSnapshot } from '../git/work-snapshot.js';
import { formatBytes, LIMITS } from '../limits.js';
import type { Board } from '../model/board.js';
import { WORK_REFS } from '../model/layout.js';
import type { HandoffEntry } from '../model/state.js';
import { oneLine, plural, shortId } from '../views/text.js';
import { SecretVariables } from '../workspace/secret-variables.js';
import { findSecretAmong } from '../workspace/secrets.js';
import type { Context } from './context.js';
import type { Home } from './sync/home.js';
import { findVariableIn } from './work-secrets.js';

const LARGEST_NAMED = 3;

export function workRef({ commit }: Pick<Carry, 'commit'>): string {
  return `${WORK_REFS}${commit}`;
}

/** As `git rev-list` reads it: all that `home` is known to have. */
export function knownAt(home: Home): string[] {
  return [`--remotes=${home.remote}`, `--glob=${home.fetchedRef('work/*')}`];
}

/** As `git rev-list` reads it: what carrying this work would add to `home`, or to this clone if there is none. */
export function unsharedRange({ commit, head }: WorkSnapshot, home: Home | null): string[] {
  return [commit, '--not', ...(home ? knownAt(home) : [head ?? []].flat())];
}

/** The work of waiting handoffs that this clone has and the home remote lacks. */
export async function outgoingWork(context: Context, home: Home, board: Board): Promise<RefPush[]> {
  const carried = [...board.queue('waiting')].flatMap(({ name, handoff }) => {
    const carry = handoff && (board.entry(handoff.id) as HandoffEntry).body.handoff.carry;
    return carry ? [{ name, carry }] : [];
  });
  if (carried.length === 0) return [];
  const refs = await readRefs(context.repository.git, WORK_REFS, home.fetchedRef('work/'));
  const pushes = new Map<string, RefPush>();
  for (const { name, carry } of carried) {
    const ref = `work/${carry.commit}`;
    if (refs.get(workRef(carry)) !== carry.commit || refs.get(home.fetchedRef(ref)) === carry.commit) continue;
    if (carry.shared)
      pushes.set(ref, { ref: home.remoteRef(ref), to: carry.commit, lease: refs.get(home.fetchedRef(ref)) ?? null });
    else {
      context.warn(
        `the work carried for '${name}' stays in this clone, as it was never listed for a remote; to send it, ` +
          `run 'git handoff resume ${name} --apply' and then 'git handoff yield ${name} --carry'`,
      );
    }
  }
  return [...pushes.values()];
}

/** Refuses changed files that are too large before any is stored. Those that git has already are left to `checkWork`. */
export async function checkFileSizes(git: Git, files: SizedFile[]): Promise<void> {
  if (totalSize(files) <= LIMITS.report) return;
  const absent = await absentObjects(
    git,
    files.map(({ oid }) => oid),
  );
  // Files with the same bytes are stored once.
  assertFits(files.filter(({ oid }) => absent.delete(oid)));
}

/**
 * Refuses work that is too large or holds a likely secret. That covers each file and message of each commit that `git`
 * finds in `work` and that `home` lacks. With no home, the commits that would land on `target` are searched for the values of
 * secret variables, as the target may be pushed later.
 */
export async function checkWork(
  context: Context,
  { git, work, home, target }: { git: Git; work: WorkSnapshot; home: Home | null; target?: string },
  { allowSecret = false },
): Promise<void> {
  const { present, absent } = await listObjects(git, unsharedRange(work, home));
  if (absent > 0 && home) await assertPromisor(git, home, absent);
  const listed = present.filter(({ type }) => type !== 'tree');
  assertFits(listed);
  const objects = await requireObjects(
    git,
    listed.map(({ oid }) => oid),
  );
  const texts = listed.map(({ oid, path }, index) => ({
    where: path ? `'${oneLine(path)}'` : `the message of commit ${shortId(oid)}`,
    path,
    text: objects[index]?.bytes.toString('latin1') as string,
  }));
  const withHome =
    context.home && context.home.length > 1 && texts.find(({ text }) => text.includes(`${context.home}/`));
  if (withHome) context.warn(`${withHome.where} names your home folder, and is carried as it is`);
  const published = async (): Promise<ListedObject[]> =>
    home || !target ? present : (await listObjects(git, [work.commit, `^${target}`])).present;
  const variables = new SecretVariables(context.repository.git.env);
  const searchesVariables = !variables.isEmpty && (!allowSecret || variables.areBinding);
  const variable = searchesVariables && (await findVariableIn(context, git, variables, await published()));
  const found = variable || (allowSecret ? undefined : await findSecretAmong(texts));
  if (!found) return;
  const wayRound = variable && variables.areBinding ? '' : "; if it is no secret, add '--allow-secret'";
  throw invalid('likely-secret', `cannot carry ${found.where}: it looks as if it holds ${found.kind}`, {
    data: { field: found.path || 'commit', kind: found.kind },
    hint: `take it out of the files, the index and any unpushed commit, or have git ignore the file${wayRound}`,
  });
}

function assertFits(objects: SizedFile[]): void {
  const size = totalSize(objects);
  if (size <= LIMITS.report) return;
  const largest = objects
    .filter(({ path }) => path !== '')
    .sort((one, other) => other.size - one.size)
    .slice(0, LARGEST_NAMED);
  const named = largest.map((file) => `'${oneLine(file.path)}' (${formatBytes(file.size)})`).join(', ');
  throw invalid(
    'too-large',
    `the carried work is over the limit of ${formatBytes(LIMITS.report)}: it has ${formatBytes(size)}; largest: ${named}`,
    {
      data: { field: 'the carried work', limit: LIMITS.report, size, paths: largest.map(({ path }) => path) },
      hint: 'have git ignore what need not travel, and unstage it; if it is committed, push the branch first',
    },
  );
}

function totalSize(objects: SizedFile[]): number {
  return objects.reduce((sum, { size }) => sum + size, 0);
}

/** What a partial clone lacks cannot be checked. That is harmless only if it came from the remote that the work goes to. */
async function assertPromisor(git: Git, { remote }: Home, absent: number): Promise<void> {
  if ((await git.textIfAny(['config', '--type=bool', `remote.${remote}.promisor`])) === 'true') return;
  const objects = plural(absent, 'object');
  throw refused(
    'work-incomplete',
    `cannot carry the work: it needs ${objects} that neither this clone nor '${remote}' is known to have`,
    {
      hint: `push the branch to '${remote}' first`,
    },
  );
}
