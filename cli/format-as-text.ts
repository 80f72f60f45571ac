import { limits } from "../schemas/rules/limits.ts";
import { sanitizeText } from "../schemas/rules/text.ts";

/** Formats `result` as indented lines. A single string value, such as a pin, has no label, so scripts can capture it. */
export function formatAsText(result: object): string {
  const values = Object.values(result);
  return values.length === 1 && typeof values[0] === "string" ? values[0] : formatLines(result).join("\n");
}

function formatLines(value: object): string[] {
  return Object.entries(value).flatMap(([key, child]) => {
    const label = Array.isArray(value) ? "-" : `${sanitizeText(key)}:`;
    if (isFlat(child)) return [`${label} ${sanitizeText([child].flat().join(", "), limits.urlLength) || "none"}`];
    const [firstLine, ...otherLines] = formatLines(child).map((line) => `  ${line}`);
    if (firstLine === undefined) return [`${label} none`];
    return label === "-" ? [`-${firstLine.slice(1)}`, ...otherLines] : [label, firstLine, ...otherLines];
  });
}

/** Whether `value` is a primitive or an array of primitives. */
function isFlat(value: unknown): boolean {
  return [value].flat().every((item) => typeof item !== "object" || item === null);
}
