import { limits } from "../../schemas/rules/limits.ts";

/** Returns the time at which fewer than `threshold` of `cosignatures` will be fresh, or undefined if there are fewer in all. */
export function getQuorumExpiry(cosignatures: { time: number }[], threshold: number): number | undefined {
  return cosignatures.map(({ time }) => time + limits.cosignatureTtlMs).sort((a, b) => b - a)[threshold - 1];
}
