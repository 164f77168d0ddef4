// The safety checks of the logs and of the ACP runner, in the form that removals.js describes.

const log = (name) => ['test/ledger/logs.test.ts', name];

export const LOGS = {
  'lib/ledger/logs/passages.ts': [
    [
      'logs: secrets are masked',
      'mask(stripVTControlCharacters(text))',
      'stripVTControlCharacters(text)',
      log('a secret in two pieces'),
    ],
    ['logs: no control character', 'printable(cut(line, width))', 'cut(line, width)', log('other controls')],
  ],
  'lib/agents/runners/acp/permissions.ts': [
    [
      'acp: a reviewer may only read',
      "if (level === 'read') return false;",
      '',
      ['test/agents/acp-permissions.test.ts', 'a required command'],
    ],
  ],
};
