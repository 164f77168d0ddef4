import type { DelegateReply } from '../../generated/types.js';
import type { Step } from '../../ledger/compose.js';
import type { Context } from '../../ledger/context.js';
import { type DecisionInput, transact } from '../../ledger/transaction.js';
import { LIMITS } from '../../limits.js';
import type { Workspace } from '../../workspace/fingerprint.js';
import { observe } from '../../workspace/observe.js';
import { buildHandoff } from '../handoff/build.js';
import { asHolder, requireText } from '../task-write.js';
import { addStatement } from '../tasks/add.js';
import { checkFields, type DefinitionFields, resolveLinks } from '../tasks/definition.js';
import { checkOffer, type OfferRequest, offerReply, offerStatement } from './offer.js';
import { type Starter, startOnce } from './start.js';

/** `task` names the parent, which the caller must hold. The definition is the child's. */
export interface DelegateRequest extends OfferRequest, Omit<DefinitionFields, 'parent'> {
  title: string;
  /** The name that users will type for the child. */
  id?: string;
}

/** Creates a child task and its handoff in one commit. The parent stays claimed, and its worktree unguarded. */
export async function delegate(context: Context, request: DelegateRequest, starter?: Starter): Promise<DelegateReply> {
  requireText('title', request.title, LIMITS.title);
  const fields = checkFields(context, request);
  const semantic = checkOffer(request);

  const decide = (input: DecisionInput, workspace: Workspace): Step[] => {
    const { board, time } = input;
    const { uid: parent, definition } = asHolder(input, 'delegate from', request).task;
    const inherited = { priority: definition.priority };
    return [
      addStatement(board, request.id, { ...inherited, ...fields, ...resolveLinks(board, request), parent }),
      ([uid = ''], next) => {
        const child = next.requireTask(uid);
        const draft = { to: request.to ?? null, worktree: null, workspace, context: semantic, time };
        return offerStatement(child, request, { origin: 'delegate', handoff: buildHandoff(next, child, draft) });
      },
    ];
  };

  const written = await transact(context, {
    verb: 'delegate',
    request,
    ownership: true,
    prepare: () => {
      starter?.assertReady();
      return observe(context);
    },
    decide,
  });
  const { run, board } = await startOnce(context, written, starter);
  return { ...offerReply(context, { ...written, board }), run };
}
