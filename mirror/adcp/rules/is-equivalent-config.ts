import { isDeepStrictEqual } from "node:util";
import { isObject } from "../../../schemas/rules/shape.ts";

/** Deep equality that compares arrays as sets, except inside a vendor's `ext`. */
export function isEquivalentConfig(left: unknown, right: unknown): boolean {
  if (left === right) return true;
  if (Array.isArray(left) && Array.isArray(right)) {
    return left.length === right.length && left.every((item) => right.some((other) => isEquivalentConfig(item, other)));
  }
  if (!isObject(left) || !isObject(right)) return false;
  return Object.keys({ ...left, ...right }).every((key) =>
    (key === "ext" ? isDeepStrictEqual : isEquivalentConfig)(left[key], right[key]),
  );
}
