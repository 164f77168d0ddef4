// Property tests run a few cases from a fixed seed. FUZZ=N runs N times as many, from a new seed.
import fc from 'fast-check';
import { expect } from 'vitest';
import { HandoffError } from '../../lib/errors.js';

export function runs(count) {
  return process.env.FUZZ ? { numRuns: count * Number(process.env.FUZZ) } : { numRuns: count, seed: 1 };
}

/** The `value` that `work` gives, or the `code` that it refuses with. Any other error fails the test. */
export async function outcomeOf(work) {
  try {
    return { value: await work() };
  } catch (error) {
    expect(error instanceof HandoffError, error.stack).toBe(true);
    return { code: error.code };
  }
}

/** A place in something of a length that is not known yet. `fc.nat` alone would favour the start. */
const place = fc.noBias(fc.nat(2 ** 30));

/** Text made of these pieces. */
export function textOf(pieces, maxLength = 8) {
  return fc.string({ unit: fc.constantFrom(...pieces), maxLength, size: 'max' });
}

/** A function that gives other bytes: with a bit flipped, cut short, or with a few removed or put in. */
export const byteDamage = fc
  .tuple(fc.constantFrom('flip', 'cut', 'remove', 'insert'), place, fc.nat(7), fc.uint8Array({ minLength: 1 }))
  .map(([kind, where, amount, extra]) =>
    described([kind, where, amount, extra], (bytes) => {
      const at = where % bytes.length;
      const middle = { flip: Buffer.of(bytes[at] ^ (1 << amount)), insert: extra }[kind] ?? Buffer.alloc(0);
      const rest = { flip: at + 1, cut: bytes.length, remove: at + 1 + amount, insert: at }[kind];
      return Buffer.concat([bytes.subarray(0, at), middle, bytes.subarray(rest)]);
    }),
  );

const oddValue = fc.oneof(
  fc.constantFrom(undefined, null, '', '\ud83d', '\0', -1, 0.5, 2 ** 53, [], {}, [null], '__proto__', 'constructor'),
  fc.jsonValue({ maxDepth: 2 }),
);

/** A function that gives a copy of a JSON document, with one value somewhere in it replaced, removed or added. */
export const jsonDamage = fc
  .tuple(place, oddValue, fc.option(fc.constantFrom('extra', '__proto__', 'toJSON', '\ud83d'), { freq: 2 }))
  .map(([where, value, newKey]) =>
    described([where, value, newKey], (document) => {
      const copy = structuredClone(document);
      const slots = [...slotsOf(copy)];
      const [parent, key] = slots[where % slots.length];
      Object.defineProperty(parent, newKey ?? key, { value, enumerable: true });
      return JSON.parse(JSON.stringify(copy));
    }),
  );

function* slotsOf(value) {
  if (typeof value !== 'object' || value === null) return;
  for (const key of Object.keys(value)) {
    yield [value, key];
    yield* slotsOf(value[key]);
  }
}

/** So that a counterexample shows the choices, and not the function's source. */
function described(choices, damage) {
  return Object.assign(damage, { [fc.toStringMethod]: () => fc.stringify(choices) });
}
