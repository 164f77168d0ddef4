// What the client makes of Gitea's answers.
import { expect, test } from 'vitest';
import { checksOf } from '../../lib/forges/gitea/look.js';

test.each([
  [['warning'], 'success', ['passed']],
  [['warning', 'pending'], 'pending', ['passed', 'pending']],
  [['warning', 'failure'], 'failure', ['passed', 'failed']],
  [['warning'], 'failure', ['failed']],
  [['warning'], 'warning', ['failed']],
])('the statuses %j, which the host sums up as %s, are %j', async (statuses, state, expected) => {
  const client = {
    list: async () =>
      statuses.map((status, id) => ({ id, context: `ci ${id}`, status, description: '', target_url: '' })),
    get: async () => ({ state }),
  };
  const checks = await checksOf(client, '/repos/shop/app', new URL('https://example.com/shop/app'), 'abc');
  expect(checks.map((check) => check.state)).toEqual(expected);
});
