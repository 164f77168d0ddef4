// To prepare `npm install --global GIT_URL`, npm runs `npm install` in a temporary clone, and that inherits --global.
// It leaves the package's global folder as a link to the clone, which npm then unpacks into and deletes.
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';

/** Puts a real folder in that link's place. A link that the user asked for, as with `npm link`, is left alone. */
export function undoGlobalLink() {
  const { npm_config_global_prefix: prefix, npm_package_name: name, _PACOTE_NO_PREPARE_: isInnerInstall } = process.env;
  const clone = realpathSync('.');
  if (!prefix || isInnerInstall || !basename(clone).startsWith('git-clone')) return;
  const installed = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', name);
  if (!existsSync(installed) || realpathSync(installed) !== clone) return;
  unlinkSync(installed);
  mkdirSync(installed);
}
