const WORDS =
  'login cache redirect parser retry token layout export queue index timeout render upload schema worker'.split(' ');

/** The same made-up task for every tool that is measured. */
export function sampleTask(number) {
  const words = (count, seed) =>
    Array.from(
      { length: count },
      (_, index) => WORDS[(number * seed + index * index + (number >> (index % 8))) % WORDS.length],
    ).join(' ');
  return {
    name: `t${number}`,
    title: `Fix the ${words(5, 7)} (${number})`,
    body: words(30, 13),
    priority: number % 4,
    labels: [WORDS[number % 5]],
    open: number % 10 === 0,
  };
}
