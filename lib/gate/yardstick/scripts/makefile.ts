// Reads the rules and variables of a makefile. Both branches of a conditional are read, each marked with its condition.

export interface Rule {
  path: string;
  targets: string[];
  prerequisites: string;
  recipe: string[];
  /** The conditionals around it. */
  condition: string;
}

export interface Assignment {
  path: string;
  name: string;
  /** Such as `:=`, after any condition, target, `export` or `override`. */
  how: string;
  value: string;
}

export interface Makefile {
  rules: Rule[];
  assignments: Assignment[];
  includes: string[];
}

const ASSIGNMENT = /^((?:[^:=]*: *)?(?:(?:export|override|private) +)*)([\w.-]+) *((?::{1,3}|[?+!])?=) *(.*)$/;
const RULE = /^((?:\$\([^)]*\)|[^:])+?) *::?([^;]*)(?:;(.*))?$/;

export function parseMakefile(path: string, text: string): Makefile {
  const makefile: Makefile = { rules: [], assignments: [], includes: [] };
  const conditions: string[] = [];
  const lines = text
    .replace(/\r/g, '')
    .replace(/[ \t]*\\\n[ \t]*/g, ' ')
    .replace(/^define +([\w.-]+).*\n([\s\S]*?)^endef/gm, (_, name, body) => `${name} = ${body.replaceAll('\n', ';')}`)
    .split('\n');
  for (const raw of lines) {
    const condition = conditions.join(' ');
    const rule = makefile.rules.at(-1);
    if (raw.startsWith('\t') && rule && !/^\s*[A-Z_]+ +[:?+]?= /.test(raw)) {
      const guard = condition === rule.condition ? '' : ` # ${condition}`;
      if (!/^[\s@]*(#|$)/.test(raw)) rule.recipe.push(raw.trim() + guard);
      continue;
    }
    const line = raw.replace(/(?<!\\)#.*/, '').trim();
    const [, prefix, name, operator, value = ''] = ASSIGNMENT.exec(line) ?? [];
    const [, targets, prerequisites = '', command] = RULE.exec(line) ?? [];
    if (/^ifn?(eq|def)\b/.test(line)) conditions.push(line);
    else if (/^else\b/.test(line)) conditions.push(`${conditions.pop()} ${line}`);
    else if (/^endif\b/.test(line)) conditions.pop();
    else if (/^[-s]?include /.test(line)) makefile.includes.push(...line.split(/\s+/).slice(1));
    else if (name) makefile.assignments.push({ path, name, how: `${condition} ${prefix}${operator}`, value });
    else if (targets) {
      const recipe = command ? [command.trim()] : [];
      makefile.rules.push({ path, targets: targets.split(/\s+/), prerequisites, recipe, condition });
    }
  }
  return makefile;
}

const REFERENCE = /(?<!\$)\$[({]([\w.-]+)(?::([^=)}]*)=([^)}]*))?[)}]/g;

export function variablesIn(text: string): string[] {
  return [...text.matchAll(REFERENCE)].map(([, name = '']) => name).concat(text.match(/(?<=\$\(call +)[\w.-]+/g) ?? []);
}

/** Puts in the values of variables. Functions are left as they are, and so is a variable inside its own value. */
export function expandVariables(text: string, makefile: Makefile, open: string[] = []): string {
  return text.replace(REFERENCE, (whole, name: string, from?: string, to = '') => {
    const assignments = makefile.assignments.filter((assignment) => assignment.name === name);
    if (name === 'MAKE') return 'make';
    if (assignments.length === 0 || open.includes(name)) return whole;
    const start = Math.max(
      0,
      assignments.findLastIndex(({ how }) => !how.endsWith('+=')),
    );
    const values = assignments.slice(start).map(({ value }) => value);
    const value = expandVariables(values.join(' '), makefile, [...open, name]);
    if (from === undefined) return value;
    const pattern = from.includes('%') ? from : `%${from}`;
    const replacement = from.includes('%') ? to : `%${to}`;
    return value.replace(/\S+/g, (word) => {
      const stem = stemOf(pattern, word);
      return stem === undefined ? word : replacement.replace('%', () => stem);
    });
  });
}

/** What `%` stands for when the pattern matches the name. Empty for a pattern without one. */
export function stemOf(pattern: string, name: string): string | undefined {
  const [prefix = '', suffix] = pattern.split('%');
  if (suffix === undefined) return pattern === name ? '' : undefined;
  const isMatch = name.length > prefix.length + suffix.length && name.startsWith(prefix) && name.endsWith(suffix);
  return isMatch ? name.slice(prefix.length, name.length - suffix.length) : undefined;
}
