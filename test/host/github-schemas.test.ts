// Holds our requests, and the mock's replies, to the schemas that GitHub publishes. The mock gives only the fields that are
// read, so a reply may lack a required field, but each that it has must exist and be of the right type.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { buildClientSchema, graphql } from 'graphql';
import { expect, test } from 'vitest';
import { forgeOf, holdsContract, hostedClone } from '../support/forges/contract.js';
import { mockGitHub } from '../support/forges/github.js';

const PINNED = ['@octokit/openapi@24.0.0', '@octokit/graphql-schema@16.0.0'];

test("every request and reply fits GitHub's OpenAPI and GraphQL schemas", async () => {
  const scene = await hostedClone(mockGitHub);
  const { host, clone, push } = scene;
  const folder = clone.box.folder('schemas').path;
  execFileSync(
    'npm',
    ['install', '--prefix', folder, '--no-audit', '--no-fund', '--ignore-scripts', '--prefer-offline', ...PINNED],
    { stdio: 'pipe' },
  );
  const read = (path) => JSON.parse(readFileSync(join(folder, 'node_modules/@octokit', path), 'utf8'));

  host.pageSize = 1;
  await holdsContract(scene);
  const forge = await forgeOf(clone);
  await host.protect('main', { queue: true });
  const head = push('queued', 'more.js', 'more\n', 'origin/main');
  const { number } = await forge.openPullRequest({ branch: 'queued', base: 'main', title: 'More', body: '' });
  expect(await forge.merge(number, head)).toEqual({ outcome: 'queued' });

  const isGraphql = ({ path }) => path === '/api/graphql';
  const introspection = read('graphql-schema/schema.json');
  const schema = buildClientSchema(introspection.data ?? introspection, { assumeValid: true });
  for (const { body, reply } of host.requests.filter(isGraphql)) {
    // Answered from the mock's reply, a valid query gives that reply again only if each value has its field's type.
    const result = await graphql({
      schema,
      source: body.query,
      variableValues: body.variables,
      rootValue: reply.data,
      fieldResolver: (value, _args, _context, { path }) => value[path.key],
      typeResolver: (value) => value.__typename ?? 'PullRequestReviewThread',
    });
    expect(JSON.parse(JSON.stringify(result)), body.query).toEqual({ data: reply.data });
  }
  for (const product of ['api.github.com', 'ghes-3.17']) {
    const faultsOf = restChecker(read(`openapi/generated/${product}.json`));
    expect(host.requests.filter((call) => !isGraphql(call)).flatMap(faultsOf), product).toEqual([]);
    const wrong = {
      method: 'POST',
      path: '/api/v3/repos/o/r/pulls',
      query: { a: 1 },
      body: {},
      status: 201,
      reply: { b: 1 },
    };
    expect(faultsOf(wrong)).toHaveLength(3);
  }
});

function restChecker(spec) {
  const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false });
  const resolve = (node) =>
    node?.$ref
      ? resolve(
          node.$ref
            .split('/')
            .slice(1)
            .reduce((at, key) => at[key], spec),
        )
      : node;
  /** The part of a schema that `value` reaches, closed to other fields. */
  const narrowed = (node, value, isWhole) => {
    const { properties, items, required, oneOf, anyOf, allOf, nullable, type, enum: values } = resolve(node);
    if (value === null && nullable) return {};
    if (oneOf ?? anyOf) return { anyOf: (oneOf ?? anyOf).map((one) => narrowed(one, value, isWhole)) };
    if (allOf)
      return narrowed(
        { properties: Object.assign({}, ...allOf.map((part) => resolve(part).properties)) },
        value,
        isWhole,
      );
    if (items && Array.isArray(value) && value.length > 0)
      return { items: value.map((item) => narrowed(items, item, isWhole)) };
    if (!properties) return { type, enum: values };
    const known = Object.keys(value ?? {}).filter((key) => key in properties);
    const fields = Object.fromEntries(known.map((key) => [key, narrowed(properties[key], value[key], isWhole)]));
    return {
      type: 'object',
      properties: fields,
      additionalProperties: false,
      required: isWhole ? required : undefined,
    };
  };
  const misfit = (described, value, isWhole) =>
    value !== undefined &&
    !ajv.validate(narrowed(resolve(described).content['application/json'].schema, value, isWhole), value) &&
    ajv.errorsText();
  // Only the name of a branch or a ref may hold a slash.
  const patterns = Object.keys(spec.paths).map((path) => [
    new RegExp(`^/api/v3${path.replace(/(?<=(branches|refs)\/)\{\w+\}$/, '.+').replace(/\{[\w-]+\}/g, '[^/]+')}$`),
    spec.paths[path],
  ]);
  const seen = new Set();
  return ({ method, path, query, body, status, reply }) => {
    const key = JSON.stringify([method, path, query, body, reply]);
    if (seen.has(key) || status === 304) return [];
    seen.add(key);
    const operation = patterns.find(([pattern, item]) => pattern.test(path) && item[method.toLowerCase()])?.[1][
      method.toLowerCase()
    ];
    if (!operation) return [`${method} ${path} is no operation`];
    const parameters = operation.parameters.map((parameter) => resolve(parameter).name);
    const response = resolve(operation.responses[status]);
    return [
      ...Object.keys(query).map((name) => !parameters.includes(name) && `has no parameter ${name}`),
      misfit(operation.requestBody, body, true),
      response ? response.content && misfit(response, reply, false) : `never gives ${status}`,
    ].flatMap((fault) => (fault ? `${method} ${path}: ${fault}` : []));
  };
}
