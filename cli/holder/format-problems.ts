import type { ReportedProblem } from "../../schemas/json/generated/submit-reply.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { sanitizeText } from "../../schemas/rules/text.ts";

/** Formats problems as terminal lines. All text is sanitized, because it may come from a registry. */
export function formatProblems(label: "Problem" | "Warning", problems: ReportedProblem[]): string[] {
  return problems.flatMap(({ code, section, pointer, serverUrl, message, fix }) => [
    sanitizeText(`${label} ${code} (${section})${pointer ? ` at ${pointer}` : ""}`),
    ...(serverUrl ? [`  Server: ${sanitizeText(serverUrl, limits.urlLength)}`] : []),
    `  ${sanitizeText(message, limits.holderTextLength)}`,
    `  Fix: ${sanitizeText(fix, limits.holderTextLength)}`,
  ]);
}

export function formatServerStatus({ url, status }: { url: string; status: string }): string {
  return `${sanitizeText(status).padEnd("non-conformant".length)}  ${sanitizeText(url, limits.urlLength)}`;
}
