import { readdirSync, readFileSync } from 'node:fs';
import Ajv from 'ajv';
import { expect } from 'vitest';

const SCHEMAS = new URL('../../schemas/', import.meta.url);

export const ajv = new Ajv({ allowUnionTypes: true, discriminator: true, strictTypes: false });
for (const path of readdirSync(SCHEMAS, { recursive: true })) {
  if (path.endsWith('.json'))
    ajv.addSchema(JSON.parse(readFileSync(new URL(path, SCHEMAS))), `/${path.replaceAll('\\', '/')}`);
}

/** The reply of `trust add` must fit schemas/replies/trust-add.json, and so on for every command. */
export function assertReplyFitsSchema(args, reply) {
  assertFits(ajv.getSchema('/replies/reply.json'), reply);
  if (!reply.ok) return;
  const name = 'help' in reply.data ? 'help' : args[0];
  const family = /^[a-z]+$/.test(args[1]) && ajv.getSchema(`/replies/${name}-${args[1]}.json`);
  const validate = family || ajv.getSchema(`/replies/${name}.json`);
  expect(validate, `a schema for the reply of '${name}'`).toBeDefined();
  assertFits(validate, reply.data);
}

function assertFits(validate, value) {
  expect(validate(value) ? null : validate.errors).toBeNull();
}
