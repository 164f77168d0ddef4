import { ERROR_CODES } from '../../error-codes.js';

const INTRODUCTION = `# Error codes

<!-- Generated from lib/error-codes.ts by 'npm run docs'. -->

With \`--json\`, a failure has one of these in \`error.code\`. In [the library](library.md) it is the \`code\` of a \`HandoffError\`, of the
type \`ErrorCode\`. A code is stable, and a later release may add more. Its \`message\` and \`hint\` are for people, and may change.
A bug has the code \`internal-error\` and the exit status 70.`;

export function errorsPage(): string {
  const sections = Object.entries(ERROR_CODES).map(([subject, codes]) => {
    const rows = Object.entries(codes).map(([code, meaning]) => `| \`${code}\` | ${meaning} |`);
    return [`## ${subject}`, '', '| Code | Meaning |', '| --- | --- |', ...rows].join('\n');
  });
  return [INTRODUCTION, ...sections].join('\n\n');
}
