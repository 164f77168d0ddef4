// Whether a change alters a script that a required command runs.
import { listOf } from '../../../views/text.js';
import type { Finding } from '../finding.js';
import { keyOf, type Script } from './walk.js';

/**
 * Only the target's scripts are compared. A script that the change adds is called by one that it alters, or is the very
 * file that a task's own command asks for.
 */
export function scriptsChanged(before: Map<string, Script>, after: Map<string, Script>, changed: string[]): Finding[] {
  const altered = [...before].filter(([key, old]) => isAltered(old, after.get(key))).map(([, old]) => old);
  if (altered.length === 0) return [];
  // A script that is no longer reached is only a result of the edit, so it is named only if nothing else can be.
  const edited = altered.filter((script) => changed.includes(script.path));
  const causes = edited.filter((script) => after.has(keyOf(script)));
  const shown = [causes, edited].find((scripts) => scripts.length > 0) ?? altered.slice(0, 1);
  const names = shown.map(({ path, piece }) => (piece ? `${piece} in ${path}` : path));
  const paths = [...new Set((edited.length > 0 ? edited : shown).map(({ path }) => path))];
  return [{ rule: 'script-changed', reason: `it changes what a required command runs: ${listOf(names)}`, paths }];
}

function isAltered(old: Script, now: Script | undefined): boolean {
  if (!now) return old.text !== '' && !old.mayGo;
  return old.text !== now.text || (old.tests ?? []).some((test) => !now.tests?.includes(test));
}
