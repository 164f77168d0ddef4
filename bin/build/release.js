// Makes the package's tarball in the folder that is named, or else here, and its checksum as `sha256sum --check` reads it.
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const folder = resolve(process.argv[2] ?? '.');
mkdirSync(folder, { recursive: true });
const env = { ...process.env, npm_config_pack_destination: folder };
const name = execSync('npm pack --silent', { env, encoding: 'utf8' }).trim().split('\n').at(-1);
const line = `${createHash('sha256')
  .update(readFileSync(join(folder, name)))
  .digest('hex')}  ${name}\n`;
writeFileSync(join(folder, `${name}.sha256`), line);
process.stdout.write(line);
