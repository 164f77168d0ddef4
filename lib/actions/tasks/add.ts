import { invalid, refused } from '../../errors.js';
import type { AddReply, AddStatement, Definition } from '../../generated/types.js';
import { readBranch } from '../../git/content.js';
import type { WriteOptions } from '../../ledger/admission.js';
import type { Proposal, Step } from '../../ledger/compose.js';
import type { Context } from '../../ledger/context.js';
import { transact } from '../../ledger/transaction.js';
import { LIMITS } from '../../limits.js';
import { annotate } from '../../model/annotation.js';
import type { Board } from '../../model/board.js';
import { nameFromTitle } from '../../model/task-name.js';
import { policyOrWarn } from '../../project/policy.js';
import { claimReply } from '../briefing.js';
import { claimStatement } from '../ownership/claim.js';
import { assertTtl, requireText, taskReply } from '../task-write.js';
import { BLANK_DEFINITION, checkFields, type DefinitionFields, resolveLinks } from './definition.js';
import { markStatements, type TaskMarks } from './marks.js';

export interface AddRequest extends WriteOptions, DefinitionFields, TaskMarks {
  title: string;
  /** The name that users will type. Without one, it is made from the title. */
  id?: string;
  /** Also claim it, in the same commit. */
  claim?: boolean;
  ttlMs?: number;
}

export async function add(context: Context, request: AddRequest): Promise<AddReply> {
  requireText('title', request.title, LIMITS.title);
  assertTtl(request.ttlMs);
  const fields = checkFields(context, request);
  const [branch, policy] = request.claim
    ? await Promise.all([readBranch(context.repository.git), policyOrWarn(context)])
    : [null, null];
  const written = await transact(context, {
    verb: 'add',
    request,
    ownership: request.claim,
    decide: ({ board, time }) => {
      const statement = addStatement(board, request.id, { ...fields, ...resolveLinks(board, request) });
      const steps: Step[] = [
        context.isSandboxed && fields.commands ? { ...statement, ...annotate({ sandboxed: {} }) } : statement,
      ];
      for (const note of markStatements(board, '', request))
        steps.push(([subject = '']) => ({ ...note, subject }) as Proposal);
      if (request.claim) steps.push(([uid = ''], next) => claimStatement(next.requireTask(uid), time, branch, request));
      return steps;
    },
  });
  return request.claim ? claimReply(context, written, policy) : taskReply(context, written);
}

/**
 * Refuses a name that is taken. The rules would add a suffix, but that is meant for clones that could not see each
 * other.
 */
export function addStatement(board: Board, name: string | undefined, fields: Partial<Definition>): AddStatement {
  if (name !== undefined && !/^[A-Za-z0-9][\w.-]{0,99}$/.test(name)) {
    throw invalid(
      'invalid-field',
      "id must be 1 to 100 letters, digits, '.', '_' or '-', and start with a letter or digit",
      { data: { field: 'id' } },
    );
  }
  if (name !== undefined && board.uidNamed(name)) {
    throw refused('task-exists', `a task is already named '${name}'`, {
      data: { task: name },
      hint: `choose another id, or run 'git handoff show ${name}'`,
    });
  }
  const derived = nameFromTitle(fields.title ?? '');
  return {
    type: 'add',
    subject: null,
    preconditions: {},
    body: {
      name: name ?? (derived ? unusedName(board, derived) : null),
      definition: { ...BLANK_DEFINITION, ...fields },
    },
  };
}

/** `wanted`, or else that with the first number that no task has. */
export function unusedName(board: Board, wanted: string): string {
  for (let number = 1; ; number++) {
    const name = number === 1 ? wanted : `${wanted}-${number}`;
    if (!board.uidNamed(name)) return name;
  }
}
