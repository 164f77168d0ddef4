const SUCCESSES = ['ok', 'provisional', 'replayed'];

/** Counts, by group and name. Each verb is a group, whose names are its outcomes. */
export class Tally {
  counts = {};

  count(group, name, times = 1) {
    this.counts[group] ??= {};
    this.counts[group][name] = (this.counts[group][name] ?? 0) + times;
  }

  add(counts) {
    for (const [group, names] of Object.entries(counts)) {
      for (const [name, times] of Object.entries(names)) this.count(group, name, times);
    }
  }

  /** Each verb, the most frequent first. */
  verbs() {
    return Object.entries(this.counts)
      .filter(([group]) => group.startsWith('verb '))
      .map(([group, outcomes]) => ({
        verb: group.slice('verb '.length),
        outcomes,
        total: sum(Object.values(outcomes)),
        succeeded: sum(SUCCESSES.map((outcome) => outcomes[outcome] ?? 0)),
      }))
      .sort((one, other) => other.total - one.total);
  }

  toString() {
    const row = (times, text) => `${String(times).padStart(8)}  ${text}`;
    const ranked = (names = {}) => Object.entries(names).sort(([, one], [, other]) => other - one);
    const verbs = this.verbs();
    const [total, succeeded] = ['total', 'succeeded'].map((field) => sum(verbs.map((verb) => verb[field])));
    return [
      `operations: ${total}, of which ${total - succeeded} ended in an expected error`,
      ...verbs.map(({ verb, total, outcomes }) =>
        row(
          total,
          `${verb.padEnd(14)}${ranked(outcomes)
            .map(([name, times]) => `${name} ${times}`)
            .join(', ')}`,
        ),
      ),
      ...['faults', 'other events', 'checks'].flatMap((group) => [
        `${group}: ${sum(Object.values(this.counts[group] ?? {}))}`,
        ...ranked(this.counts[group]).map(([name, times]) => row(times, name)),
      ]),
    ].join('\n');
  }
}

function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}
