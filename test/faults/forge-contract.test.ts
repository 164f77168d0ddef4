import { test } from 'vitest';
import { holdsContract, hostedClone } from '../support/forges/contract.js';
import { mockGitHub } from '../support/forges/github.js';
import { mockGitLab } from '../support/forges/gitlab.js';

test.each([
  ['GitHub', mockGitHub],
  ['GitLab', mockGitLab],
])('the mock of %s holds the contract, with one item on each page', async (_, start) => {
  const scene = await hostedClone(start);
  scene.host.pageSize = 1;
  await holdsContract(scene);
});
