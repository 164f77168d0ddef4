// What a run might observe, with nothing going on unless a test says so.
import { NEVER } from '../../lib/dispatcher/plan.js';

export const NOW = 1_000_000;

export const agent = (name, fields = {}) => ({ name, slots: 1, restsUntil: 0, expectedUsd: null, ...fields });

export const running = (planned, fields = {}) => ({
  id: 1,
  planned,
  hasLostClaim: false,
  finishedAt: NEVER,
  isStopping: false,
  ...fields,
});

export const candidate = (task, fields = {}) => ({
  task,
  heldBy: null,
  onlyFor: null,
  lastAgent: null,
  notBefore: 0,
  stuck: null,
  isPutAside: false,
  isLastAttempt: false,
  ...fields,
});

export const observed = (fields = {}) => ({
  now: NOW,
  workers: [agent('bot')],
  reviewers: [agent('critic')],
  jobs: [],
  candidates: [],
  submitted: [],
  spent: [],
  started: new Set(),
  maxTasks: Infinity,
  isOverBudget: false,
  freeUsd: Infinity,
  escalation: null,
  rivals: { expiresAt: NEVER, areLanding: false, areAwaited: false },
  remote: 'current',
  renewAt: NEVER,
  retryAt: NEVER,
  waitsForMore: false,
  ...fields,
});
