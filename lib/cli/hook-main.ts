// `git handoff hook` starts here, and not in main.ts. It always exits 0, even when it fails: every agent takes status 2
// for a denial, and Copilot takes any other for one too.
import { writeSync } from 'node:fs';
import { flagValue } from '../agents/guard/plain-command.js';
import { runHook } from './run-hook.js';

const args = process.argv.slice(3);

async function main(): Promise<void> {
  if (args.includes('-h') || args.includes('--help')) {
    const { execFileSync } = await import('node:child_process');
    execFileSync(process.execPath, [process.argv[1] as string, 'help', 'hook'], { stdio: 'inherit' });
    return;
  }
  const reply = await runHook({
    agent: flagValue(args, '--agent'),
    as: flagValue(args, '--as'),
    session: flagValue(args, '--session'),
  });
  if (reply) writeSync(1, `${JSON.stringify(reply)}\n`);
}

main().catch((error: Error) => {
  writeSync(2, `git-handoff: the hook failed, and blocks nothing: ${error.message}\n`);
});
