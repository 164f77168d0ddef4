// Whether an agent's login can be taken into a sandbox. It is asked before a run starts anything.
import { type HandoffError, refused } from '../../../errors.js';
import type { Environment } from '../../../git/git.js';
import type { Login } from '../logins.js';
import { findLoginStore } from './login-store.js';
import type { Needs } from './needs.js';
import { readUserFiles, userFolder } from './user-settings.js';

/** `login` is how the agent is logged in outside. */
export function confinedObstacle(name: string, needs: Needs, login: Login, env: Environment): HandoffError | null {
  const problem = problemWith(needs, login, env);
  if (!problem) return null;
  return refused('agent-not-logged-in', `cannot start '${name}' in a sandbox: ${problem}`, {
    data: { agent: name },
    hint: needs.howToLogIn,
  });
}

function problemWith(needs: Needs, login: Login, env: Environment): string | undefined {
  const { folders, loginVariables = [], keychainSetting } = needs;
  const variable = loginVariables.find((name) => env[name]);
  if (variable) {
    const objection = needs.objectionTo?.(env[variable] as string, env);
    return objection && `${variable} ${objection}`;
  }
  if (login === 'api-key') return undefined;
  const folder = folders.find((each) => each.login);
  if (!folder?.login) return `${loginVariables.join(' or ')} is not set, and no other login is taken in`;
  if (login !== 'account' || findLoginStore(folder.login, userFolder(folder, env), env)) return undefined;
  const isInKeychain =
    process.platform === 'darwin' || readUserFiles(folder, env).some(({ text }) => keychainSetting?.test(text));
  return isInKeychain ? "its login is in the system's keychain, which a sandbox cannot reach" : undefined;
}
