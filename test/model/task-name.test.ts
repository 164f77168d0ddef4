import { expect, test } from 'vitest';
import { nameFromTitle } from '../../lib/model/task-name.js';

test.each([
  ['Fix the login redirect', 'fix-login-redirect'],
  ['Add a cart to the shop, with totals and tax', 'add-cart-shop-totals'],
  ["Don't crash on `--json`", 'dont-crash-json'],
  ['Größe ändern', 'grosse-andern'],
  ['../../etc; rm -rf $HOME', 'etc-rm-rf-home'],
  ['Internationalization and localization everywhere', 'internationalization'],
  ['The', 'the'],
  ['買い物かご', undefined],
  ['2024', undefined],
])('%s is named %s', (title, name) => expect(nameFromTitle(title)).toBe(name));
