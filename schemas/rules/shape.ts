export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Returns `value[name]`, or undefined if `value` is not an object. */
export function getProperty(value: unknown, name: string): unknown {
  return isObject(value) ? value[name] : undefined;
}

/** Whether `value` is nested more than `maxDepth` levels deep. Protects recursive code from a stack overflow. */
export function exceedsDepth(value: unknown, maxDepth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return maxDepth === 0 || Object.values(value).some((child) => exceedsDepth(child, maxDepth - 1));
}

/** Returns `value` if it is an array, else an empty array. */
export function toArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
