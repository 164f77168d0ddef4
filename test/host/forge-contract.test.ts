import { afterAll, beforeAll, expect, test } from 'vitest';
import { forgeOf, holdsContract, hostedClone } from '../support/forges/contract.js';
import { giteaHost } from '../support/forges/gitea.js';
import { startGitea } from './gitea.js';

let gitea;
beforeAll(async () => {
  gitea = await startGitea();
});
afterAll(() => gitea?.stop());

test('a real Gitea holds the contract, and tells any account who may write', async () => {
  const scene = await hostedClone(() => giteaHost(gitea, 'contract'));
  await holdsContract(scene);

  const { host, clone } = scene;
  const as = async (login) => forgeOf(clone.withEnv({ GITEA_TOKEN: await host.tokenOf(login) }));
  const rights = async (forge) => (await forge.feedback(1)).comments.map(({ author }) => author);
  const expected = [
    { login: 'stranger', canWrite: false },
    { login: 'tester', canWrite: true },
  ];
  expect(await rights(await as('reviewer'))).toEqual(expected);
  expect((await (await as('stranger')).access()).lacks).toEqual(['write access to the repository']);

  const byPassword = await forgeOf(clone.withEnv({ GITEA_TOKEN: '' }));
  expect(byPassword.tokenSource).toBe("the remote's address");
  expect(await rights(byPassword)).toEqual(expected);
});
