// Which stems occur near each other in a file. There are too many such pairs to list, so this is a Bloom filter.
import type { TermId } from "./terms.ts";

export const NEARBY = 8;
const BITS_PER_PAIR = 3;

export function nearbyPairFilterOf(stems: readonly TermId[]): Uint8Array {
  const filter = new Uint8Array(2 ** Math.ceil(Math.log2(1 + (stems.length * NEARBY * BITS_PER_PAIR) / 8)));
  for (let second = 1; second < stems.length; second++) {
    for (let first = Math.max(0, second - NEARBY); first < second; first++) {
      const pair = (stems[first] ?? 0) ^ (stems[second] ?? 0);
      setBit(filter, pair);
      setBit(filter, rehash(pair));
    }
  }
  return filter;
}

/** Whether the filter has this pair. Now and then it is true of a pair that is not there. */
export function areNearby(filter: Uint8Array, pair: TermId): boolean {
  return hasBit(filter, pair) && hasBit(filter, rehash(pair));
}

function rehash(pair: TermId): number {
  return Math.imul(pair ^ (pair >>> 15), 0x2c1b3c6d) >>> 7;
}

function setBit(filter: Uint8Array, hash: number): void {
  const byte = (hash >>> 3) & (filter.length - 1);
  filter[byte] = (filter[byte] ?? 0) | (1 << (hash & 7));
}

function hasBit(filter: Uint8Array, hash: number): boolean {
  return ((filter[(hash >>> 3) & (filter.length - 1)] ?? 0) & (1 << (hash & 7))) !== 0;
}
