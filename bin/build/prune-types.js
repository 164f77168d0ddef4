// tsc declares every file, but users of the library can reach only what index.d.ts leads to.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';

const RELATIVE_IMPORT = /(?:from |import ?\(?)['"](\.\.?\/[^'"]+)\.js['"]/g;

export function pruneTypes(folder) {
  const reached = new Set([join(folder, 'index.d.ts')]);
  for (const file of reached) {
    for (const [, path] of readFileSync(file, 'utf8').matchAll(RELATIVE_IMPORT)) {
      const imported = join(dirname(file), `${path}.d.ts`);
      if (existsSync(imported)) reached.add(imported);
    }
  }
  for (const name of readdirSync(folder, { recursive: true })) {
    const file = join(folder, name);
    if (name.endsWith('.d.ts') && !reached.has(file)) rmSync(file);
  }
}
