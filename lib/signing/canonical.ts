import { createHash } from 'node:crypto';
import stringify from 'fast-json-stable-stringify';
import { invalid } from '../errors.js';

/** The RFC 8785 form of a JSON value. */
export function canonicalJson(value: unknown): string {
  assertRepresentable(value, '');
  return stringify(value);
}

export function sha256(data: string | Uint8Array): string {
  return createHash('sha256').update(data).digest('hex');
}

export function digestOf(value: unknown): string {
  return sha256(canonicalJson(value));
}

/** Refuses values that RFC 8785 cannot write, because the library would silently write something else for them. */
function assertRepresentable(value: unknown, field: string): void {
  if (typeof value === 'number' && !Number.isFinite(value)) {
    throw invalid('invalid-field', `'${field}' is not a finite number`, { data: { field } });
  }
  if (typeof value === 'string' && !value.isWellFormed()) {
    throw invalid('invalid-field', `'${field}' holds half of a Unicode surrogate pair`, { data: { field } });
  }
  if (typeof value !== 'object' || value === null) return;
  for (const key of Object.keys(value)) {
    assertRepresentable(key, field);
    assertRepresentable((value as Record<string, unknown>)[key], key);
  }
}
