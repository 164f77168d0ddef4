// Finds how much of a batch can land, in as few rounds of checks as it can. Pure.

/** One round of checks, on the target with the first `size` changes of the batch. */
export interface Probe {
  size: number;
  passed: boolean;
}

/** Either the next round to run, or how many changes land, and whether the one after them is at fault. */
export type Bisection = { test: number } | { lands: number; blamesNext: boolean };

/** It takes the target alone to be sound. A change is blamed only once it has failed twice, since a check may be flaky. */
export function bisect(batchSize: number, probes: Probe[]): Bisection {
  if (probes.length === 0) return { test: batchSize };
  const good = Math.max(0, ...probes.filter(({ passed }) => passed).map(({ size }) => size));
  const failures = probes.filter(({ passed }) => !passed).map(({ size }) => size);
  const bad = Math.min(...failures);
  if (failures.length === 0 || bad <= good) return { lands: good, blamesNext: false };
  if (bad - good > 1) return { test: Math.floor((good + bad) / 2) };
  return failures.filter((size) => size === bad).length < 2 ? { test: bad } : { lands: good, blamesNext: true };
}
