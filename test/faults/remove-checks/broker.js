// The broker's safety checks, in the form that removals.js describes.

const decision = (name) => ['test/broker/decide.test.ts', name];
const channel = (name) => ['test/broker/channel.test.ts', name];
const serving = (name) => ['test/broker/serve.test.ts', name];

export const BROKER = {
  'lib/broker/decide.ts': [
    ['broker: one name', 'agent !== mandate.agent', 'false', decision('another name')],
    ['broker: a reviewer only reads', "mandate.role !== 'worker'", 'false', decision('a reviewer has none')],
    ['broker: only listed fields', 'if (extra)', 'if (false)', decision('allowSecret')],
    ['broker: one task', 'if (!isInReach)', 'if (false)', decision('reaches another task')],
    ['broker: one claim', 'fields.generation !== undefined && ', 'false && ', decision('"generation":2')],
    [
      'broker: no part for another',
      '!isFamily(parent, mandate, board)',
      'false',
      decision('edit with {"parent":"twin"}'),
    ],
    ['broker: submitted work stays', 'if (liveSubmission(task))', 'if (false)', serving('what the library gives')],
  ],
  'lib/broker/channel.ts': [
    ['broker: no link in the channel', ' && found.nlink === 1', '', channel('only a regular file')],
    ['broker: a limit on size', 'assertBytesWithin(name, opened.size, limit);', '', channel('only a regular file')],
    ['broker: its own folder', 'if (!this.isIntact()) return [];', '', channel('a link in place of the folder')],
  ],
  'lib/broker/serve.ts': [['broker: no file by name', 'readFile: async', 'unused: async', serving('opens no file')]],
  'lib/ledger/reports/reports.ts': [
    ['broker: private reports', 'isHidden ? OTHER_TASKS', 'false ? OTHER_TASKS', serving('private report')],
  ],
};
