// Reads and changes a field of parsed settings by its path, which has dots between its keys.
import type { Fields } from '../../descriptor.js';

export function isTable(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function fieldAt(table: unknown, path: string): unknown {
  const inner = (value: unknown, key: string): unknown =>
    isTable(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  return path.split('.').reduce(inner, table);
}

/** A copy with that field set, or removed if `value` is undefined. Nothing changes if the table around it is missing. */
export function withField(table: Fields, path: string, value: unknown): Fields {
  const [key = '', ...rest] = path.split('.');
  const inner = table[key];
  if (rest.length > 0) return isTable(inner) ? { ...table, [key]: withField(inner, rest.join('.'), value) } : table;
  return value === undefined ? entriesWhere(table, (name) => name !== key) : { ...table, [key]: value };
}

export function entriesWhere(table: Fields, isKept: (name: string, value: unknown) => boolean): Fields {
  return Object.fromEntries(Object.entries(table).filter(([name, value]) => isKept(name, value)));
}
