// The safety checks of the hosts' client, in the form that removals.js describes.

const faults = (name) => ['test/faults/forge-faults.test.ts', name];

export const FORGES = {
  'lib/forges/client.ts': [
    [
      'forge: the token stays at its origin',
      'url.origin === this.origin && ownHeaders',
      'ownHeaders',
      faults('no other origin'),
    ],
  ],
  'lib/forges/safe-forge.ts': [
    ['forge: no merge past the rules', 'before.waitsFor.length > 0', 'false', faults('GitHub: rules')],
  ],
};
