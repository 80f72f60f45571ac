/** Returns a uniformly distributed unsigned 32-bit integer. */
export type RandomSource = () => number;

const UINT32_RANGE = 2 ** 32;

const getCryptoRandom: RandomSource = () => crypto.getRandomValues(new Uint32Array(1))[0] as number;

/** Fisher–Yates: returns a copy of `items` in which every permutation is equally likely. */
export function toShuffled<Item>(items: readonly Item[], getRandom: RandomSource = getCryptoRandom): Item[] {
  const result = [...items];
  for (let index = result.length - 1; index > 0; index--) {
    const swapIndex = getRandomBelow(index + 1, getRandom);
    [result[index], result[swapIndex]] = [result[swapIndex] as Item, result[index] as Item];
  }
  return result;
}

function getRandomBelow(bound: number, getRandom: RandomSource): number {
  // Rejection sampling avoids modulo bias.
  const unbiasedRange = UINT32_RANGE - (UINT32_RANGE % bound);
  let value = getRandom();
  while (value >= unbiasedRange) value = getRandom();
  return value % bound;
}
