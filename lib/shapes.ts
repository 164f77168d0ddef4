import { invalid } from './errors.js';
import { PATTERN_OF } from './generated/patterns.js';
import { assertItemsWithin, LIMITS } from './limits.js';

interface SchemaError {
  instancePath: string;
  keyword: string;
  message?: string;
  params: Record<string, unknown>;
}

/** What the build generates from each file of schemas/stored and schemas/input. */
export interface Validator<Shape> {
  (value: unknown): value is Shape;
  errors?: SchemaError[] | null;
}

/** Parses JSON from outside. `source` names it in errors. Text that may be huge needs `mostValues`, to bound the memory. */
export function parseJson(text: string, source: string, mostValues: number = Number.POSITIVE_INFINITY): unknown {
  assertBounded(text, source, mostValues);
  try {
    return JSON.parse(text);
  } catch (cause) {
    // V8 quotes the text around some faults, and that text may be a secret.
    const detail = (cause as Error).message.replace(/, (\.\.\.)?".*is not valid JSON$/s, '');
    throw invalid('malformed-json', `${source} is not valid JSON: ${detail}`, { cause });
  }
}

/** Counts brackets and commas before anything is built, so that too many cost neither memory nor stack. */
function assertBounded(text: string, source: string, mostValues: number): void {
  let depth = 0;
  let values = 1;
  for (let index = 0; index < text.length; index++) {
    const char = text[index];
    if (char === '"') index = endOfString(text, index);
    else if (char === ',') assertItemsWithin(source, ++values, mostValues);
    else if (char === '}' || char === ']') depth--;
    else if ((char === '{' || char === '[') && ++depth > LIMITS.jsonDepth) {
      throw invalid('too-large', `${source} is nested deeper than the limit of ${LIMITS.jsonDepth} levels`, {
        data: { field: source, limit: LIMITS.jsonDepth },
      });
    }
  }
}

/** The first quote after `start` that has an even number of backslashes before it. */
function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote;
  }
  return text.length;
}

/** Returns `value` as its schema's type, or throws an error that names the first field at fault. */
export function assertShape<Shape>(validate: Validator<Shape>, value: unknown, source: string): Shape {
  if (validate(value)) return value;
  const [error, outer] = validate.errors as [SchemaError, SchemaError?];
  const key = error.params.additionalProperty ?? error.params.missingProperty;
  const steps = error.instancePath.split('/').slice(1);
  const field = [...steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~')), ...(key ? [key] : [])].join(
    '.',
  );
  // Where a key is at fault, the first error says why and the second says which.
  const badKey = outer?.keyword === 'propertyNames' ? `the key ${JSON.stringify(outer.params.propertyName)} of ` : '';
  const subject = field ? `${source}: ${badKey}'${field}'` : `${badKey}${source}`;
  throw invalid('invalid-field', `${subject} ${describe(error)}`, { data: { field } });
}

const PATTERNS: Record<string, string> = {
  [PATTERN_OF.relativePath]: 'must be a relative path that stays inside the worktree',
  [PATTERN_OF.taskName]: "must start with a letter or digit, and hold only letters, digits, '.', '_' and '-'",
  [PATTERN_OF.label]: 'must be one line of text',
};

const TYPES: Record<string, string> = {
  string: 'a string',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  null: 'null',
};

function describe({ keyword, params, message }: SchemaError): string {
  if (keyword === 'additionalProperties') return 'is not a known field';
  if (keyword === 'const') return `must be ${JSON.stringify(params.allowedValue)}`;
  if (keyword === 'type')
    return `must be ${[params.type]
      .flat()
      .map((type) => TYPES[String(type)])
      .join(' or ')}`;
  if (keyword === 'required') return 'is missing';
  if (keyword === 'minLength' && params.limit === 1) return 'must not be empty';
  if (keyword === 'maxLength') return `is over the limit of ${params.limit} characters`;
  if (keyword === 'enum') return `must be one of: ${(params.allowedValues as unknown[]).filter(Boolean).join(', ')}`;
  return (keyword === 'pattern' && PATTERNS[String(params.pattern)]) || (message ?? 'is not valid');
}
