import { test } from 'vitest';
import { drainGraph } from '../../support/drain.js';

test('8 workers drain a graph of 40 tasks: each is granted once, and none before its dependencies', () =>
  drainGraph(40));
