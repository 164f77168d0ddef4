import { expect, test } from 'vitest';
import { checkContext } from '../../../lib/actions/handoff/context.js';

test.each([
  [{ changed_path_intents: { ok: 'fine', '../x': 'why' } }, `key "../x" of 'changed_path_intents' must be a relative`],
  [{ verification: [{ exit_status: '0' }] }, "'verification.0.exit_status' must be a whole number or null"],
  [{ risks: 'one' }, "'risks' must be a list"],
])('a bad context is refused with the place and the cause: %j', (context, message) => {
  expect(() => checkContext({ context })).toThrow(message);
});
