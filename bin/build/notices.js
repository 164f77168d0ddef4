// The licence of every package that the bundle holds, also where it comes inside another package's own bundle.
import { readdirSync, readFileSync } from 'node:fs';

/** What no path in the bundle shows: ajv wrote the validators, and dagre holds graphlib. */
const UNSEEN = ['ajv', '@dagrejs/graphlib'];
/** How the MCP SDK's bundler marks what it took in. Each is a development dependency here, for its licence alone. */
const VENDORED = /^\/\/#region .*node_modules\/((?:@[^/]+\/)?[^/.][^/]*)\//gm;

/** `inputs` are the paths of the files that went into the bundle. */
export function noticesFor(inputs) {
  const fromPackages = [...new Set(inputs)].filter((path) => path.includes('node_modules/') && !path.includes(':'));
  const vendored = fromPackages.flatMap((path) =>
    Array.from(readFileSync(path, 'utf8').matchAll(VENDORED), ([, name]) => name),
  );
  const folders = new Set([
    ...fromPackages.map((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path)[0]),
    ...[...UNSEEN, ...vendored].map((name) => `node_modules/${name}`),
  ]);
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const texts = readdirSync(folder)
      .filter((file) => /^(licen[cs]e|notice)/i.test(file))
      .map((file) => readFileSync(`${folder}/${file}`, 'utf8'));
    return [`${name} ${version} (${license})`, ...texts].join('\n\n');
  });
  return notices.join('\n\n----\n\n');
}
