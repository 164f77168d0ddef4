// Who is an admin at a commit, from the envelopes about trust alone. No checkpoint has a say in it.
import { isFaultOfData } from '../../errors.js';
import type { Git } from '../../git/git.js';
import { requireObjects } from '../../git/objects.js';
import { Board, type Draft } from '../../model/board.js';
import { type SignedEnvelope, verifyEnvelope } from '../../model/envelope.js';
import { NO_RECORDS } from '../../model/records.js';
import { applyStatement } from '../../model/rules/apply.js';
import type { Entry, Store } from '../../model/state.js';

/**
 * A board that holds only the keys. It reads every envelope that any commit ever added, in the order of the chain, so a
 * later commit that deletes a revocation hides nothing. Undefined if the chain does not begin with a store's root.
 */
export async function keysAt(git: Git, tip: string): Promise<Board | undefined> {
  const flags = [
    '--first-parent',
    '--reverse',
    '--root',
    '--raw',
    '--no-abbrev',
    '--no-renames',
    '--no-show-signature',
  ];
  const log = await git.text(
    ['log', ...flags, '--diff-merges=first-parent', '--format=%x00%P', tip, '--', ':(top)store'],
    {
      env: { GIT_LITERAL_PATHSPECS: '0' },
    },
  );
  const [, root = '', ...later] = log.split('\0');
  const addedBy = (commit: string): string[] =>
    Array.from(
      commit.matchAll(/^:\d+ 100644 \w+ (\w+) [AM]\tstore\/[0-9a-f]{64}\.json$/gm),
      ([, blob]) => blob as string,
    );
  if (!root.startsWith('\n') || addedBy(root).length !== 1) return undefined;
  const board = new Board(NO_RECORDS).draft();
  for (const { bytes } of await requireObjects(git, [root, ...later].flatMap(addedBy))) {
    await verifyEnvelope(bytes)
      .then((envelope) => extend(board, envelope))
      .catch((error: unknown) => isFaultOfData(error) || Promise.reject(error));
    if (!board.read('store')) return undefined;
  }
  return board;
}

/** Throws the rules' refusal, and then has changed nothing. */
function extend(board: Draft, { id, payload }: SignedEnvelope): void {
  const store = board.read<Store>('store');
  const fits = store
    ? ['trust-add', 'trust-revoke', 'void'].includes(payload.type) &&
      payload.store === store.id &&
      board.trusts(payload.author.key)
    : payload.type === 'init';
  if (!fits) return;
  const draft = board.draft();
  // Only a whole replay knows which commits were rejected. Here a `void` is just a link of the chain.
  const body = payload.type === 'void' ? { commits: [] } : payload.body;
  applyStatement(draft, { ...payload, body, id } as unknown as Entry);
  board.absorb(draft);
}
