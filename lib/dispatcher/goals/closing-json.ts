// Reads the JSON block in which a planner's or a validator's reply ends. Only the end of a reply counts, so a block that
// the agent quotes from the project, or gives as an example, is none.
import type { AgentRun } from '../../agents/runners/run-agent.js';
import { invalid } from '../../errors.js';
import { admit } from '../../ledger/admission.js';
import type { Context } from '../../ledger/context.js';
import { assertBytesWithin, LIMITS } from '../../limits.js';
import { assertShape, parseJson, type Validator } from '../../shapes.js';
import { questionIn } from '../../views/last-words.js';

const OPENING_FENCE = /\n[ \t]*(`{3,}|~{3,})\w*$/;
const CLOSING_FENCE = /\s*(`{3,}|~{3,})$/;

/** The text of the block, which may still be malformed. It may be fenced or bare. */
export function closingBlock(reply: string): string | undefined {
  const whole = reply.trimEnd();
  const fence = CLOSING_FENCE.exec(whole.slice(-200))?.[0] ?? '';
  const text = whole.slice(0, whole.length - fence.length);
  if (!text.endsWith('}')) return undefined;
  const start = startOfLastObject(text);
  // An object that is a value inside another shows that the outer one was never closed.
  const isWhole = start !== undefined && !/(":|[,[])\s*$/.test(text.slice(Math.max(0, start - 200), start));
  return text.slice(isWhole ? start : text.lastIndexOf('\n{') + 1);
}

/** The question of a reply that ends in no block with this field. Its last option may well end in a brace. */
export function questionInsteadOf(field: string, reply: string): string | undefined {
  return closingBlock(reply)?.includes(`"${field}"`) ? undefined : questionIn(reply);
}

/** The question in the words before a reply's block. */
export function questionBeforeBlock(reply: string): string | undefined {
  const words = reply.slice(0, reply.lastIndexOf(closingBlock(reply) ?? '')).trimEnd();
  return questionIn(words.replace(OPENING_FENCE, ''));
}

/** Throws an `invalid` error that names the cause, and quotes no secret. `what` names the block in it. */
export async function readClosingJson<Shape>(
  context: Context,
  { text, message }: Pick<AgentRun, 'text' | 'message'>,
  validate: Validator<Shape>,
  what: string,
): Promise<Shape> {
  const block = closingBlock(text);
  if (block === undefined) throw invalid('malformed-json', 'the reply does not end in a JSON block');
  // Only the end of a very long reply is kept, after this mark.
  assertBytesWithin(what, block.startsWith('…') ? Number.POSITIVE_INFINITY : block, LIMITS.agentJson);
  // `text` is the agent's message with the values of secrets masked.
  if (block !== closingBlock(message))
    throw invalid('likely-secret', `${what} holds the value of a secret variable or of a login`);
  if (/(?<!\\)(\\\\)*\\u0000/.test(block)) throw invalid('invalid-field', `${what} holds a NUL character`);
  const value = parseJson(block, what, LIMITS.jsonValues);
  await admit(context, { [what]: value });
  return assertShape(validate, JSON.parse(JSON.stringify(value), wellFormed), what);
}

function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === 'string' ? value.toWellFormed().trim() : value;
}

/** Walks back from the last brace to the one that opens it. Undefined if the braces do not match. */
function startOfLastObject(text: string): number | undefined {
  let depth = 0;
  let isInString = false;
  for (let index = text.length - 1; index >= 0; index--) {
    const char = text[index];
    if (char === '"' && !isEscaped(text, index)) isInString = !isInString;
    else if (isInString) continue;
    else if (char === '}') depth++;
    else if (char === '{' && --depth === 0) return index;
  }
  return undefined;
}

function isEscaped(text: string, index: number): boolean {
  let backslashes = 0;
  while (text[index - backslashes - 1] === '\\') backslashes++;
  return backslashes % 2 === 1;
}
