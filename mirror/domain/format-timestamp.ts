/** Formats Unix milliseconds as ISO 8601. Returns undefined if `time` is absent. */
export function formatTimestamp(time: number | null | undefined): string | undefined {
  return typeof time === "number" ? new Date(time).toISOString() : undefined;
}
